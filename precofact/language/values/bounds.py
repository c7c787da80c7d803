"""What a stated value allows: "more than 30", "about 100", "before May"."""

import math
from dataclasses import dataclass

from precofact.schema.verdicts import Status

_WORDS = {
    "at most": "at most|no more than|not more than|up to",
    "at least": "at least|no less than|no fewer than|not less than",
    "above": "more than|greater than|higher than|larger than|in excess of|upwards of|over|above"
    "|exceeding|later than|after",
    "below": "less than|fewer than|lower than|smaller than|under|below"
    "|earlier than|prior to|before",
    "about": "about|around|approximately|roughly|nearly|almost",
}
BOUND = "|".join(_WORDS.values())
OF_TIME = "before|after|earlier than|later than|prior to"
LIMITS = ("at most", "at least")  # "up to 8" tells where a limit lies, not only what is within it


def bound_named(words: str | None) -> str | None:
    said = " ".join((words or "").lower().split())
    return next((name for name, known in _WORDS.items() if said in known.split("|")), None)


@dataclass(frozen=True)
class Range:
    low: float
    high: float

    def bounded(self, bound: str | None) -> "Range":
        return {
            "above": Range(math.nextafter(self.high, math.inf), math.inf),
            "at least": Range(self.low, math.inf),
            "below": Range(-math.inf, math.nextafter(self.low, -math.inf)),
            "at most": Range(-math.inf, self.high),
        }.get(bound or "", self)

    def widened(self, slack: float) -> "Range":
        return Range(round(self.low - slack, 9), round(self.high + slack, 9))

    def status_of(self, found: "Range") -> Status:
        """What evidence that allows `found` makes of a claim that allows this."""
        if self.low <= found.low and found.high <= self.high:
            return "agrees"
        if found.high < self.low or found.low > self.high:
            return "differs"
        return "unanswered"  # "more than 20" leaves "more than 30" open
