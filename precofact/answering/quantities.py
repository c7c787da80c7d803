"""Numbers with their bounds. Language models are poor at "more than 30" against "33"."""

import math
import re
from dataclasses import dataclass

from text_to_num import alpha2digit

from precofact.records import Status

_BOUNDS = {
    "at most": "at most|no more than|not more than|up to",
    "at least": "at least|no less than|no fewer than|not less than",
    "above": "more than|greater than|higher than|larger than|in excess of|upwards of|over|above"
    "|exceeding|later than|after",
    "below": "less than|fewer than|lower than|smaller than|under|below"
    "|earlier than|prior to|before",
    "about": "about|around|approximately|roughly|nearly|almost",
}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SCALES |= {"k": 1e3, "lakh": 1e5, "crore": 1e7, "bn": 1e9}
BOUND = "|".join(_BOUNDS.values())
NUMBER = rf"\d+(?:,\d{{3}})*(?:\.\d+)?(?:[^\w,.;]?(?:{'|'.join(_SCALES)})s?\b)?"
_CURRENCY = r"(?:US ?)?[$£€₹] ?"
QUANTITY = (
    rf"(?:\b(?P<bound>{BOUND})\s+(?:the\s+)?)?(?:{_CURRENCY})?"
    rf"(?<![\w.-])(?P<number>{NUMBER})(?:st|nd|rd|th)?"
)
_QUANTITY = re.compile(QUANTITY, re.IGNORECASE)
_BOUND_BEFORE = re.compile(rf"\b(?:{BOUND})\s+(?:the\s+)?(?:{_CURRENCY})?$", re.IGNORECASE)
_SCALE_AFTER = re.compile(rf"((?<=\d)\W?(?:{'|'.join(_SCALES)})s?\b|(?<=\d) ?%)", re.IGNORECASE)
_OF_TIME = ("after", "before")
_PERCENT = re.compile(r"%|\bper ?cent", re.IGNORECASE)
_ABOUT = 0.1  # "about 100" allows 90 to 110

MONTHS = "january february march april may june july august september october november december"
_MONTH = re.compile(rf"\b(?:{MONTHS.replace(' ', '|')})\b", re.IGNORECASE)


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    rounding: float = 0.0  # half of the last stated digit of "2.5 million"


def in_full(text: str, start: int, end: int) -> str:
    """`text[start:end]`, with the "more than" or the "million" that a reader often leaves out."""
    bound = _BOUND_BEFORE.search(text, max(0, start - 30), start)
    scale = _SCALE_AFTER.match(text, end)
    return text[bound.start() if bound else start : scale.end() if scale else end]


def _in_digits(text: str) -> str:
    # Scale words after digits are kept as words: "2 million" must not become "2 1000000".
    pieces = _SCALE_AFTER.split(text)
    return "".join(p if i % 2 else alpha2digit(p, "en", 0) for i, p in enumerate(pieces))


def parse(text: str) -> Range | None:
    """The values that `text` allows, if it states exactly one quantity."""
    found = list(_QUANTITY.finditer(_in_digits(text)))
    if len(found) != 1 or _MONTH.search(text):
        return None
    digits, word = re.match(r"([\d,.]+)\W?(.*)", found[0]["number"]).groups()  # type: ignore[union-attr]
    scale = _SCALES.get(word.lower().removesuffix("s"), 1)
    value = round(float(digits.replace(",", "")) * scale, 9)
    said = (found[0]["bound"] or "").lower()
    bound = next((name for name, words in _BOUNDS.items() if said in words.split("|")), None)
    if said in _OF_TIME and not (len(digits) == 4 or found[0][0][-1].isalpha()):
        bound = None  # "after 43 reviews" is 43; "after 1990" and "after the 18th" are bounds
    rounding = scale * 10.0 ** -len(digits.partition(".")[2]) / 2 if word else 0.0
    return {
        None: Range(value, value, rounding),
        "above": Range(math.nextafter(value, math.inf), math.inf),
        "at least": Range(value, math.inf),
        "below": Range(-math.inf, math.nextafter(value, -math.inf)),
        "at most": Range(-math.inf, value),
        "about": Range(value, value, value * _ABOUT),
    }[bound]


def compare_quantities(claimed: str, found: str) -> Status | None:
    """None where either text is not one quantity, or only one of them is a percentage."""
    claim, evidence = parse(claimed), parse(found)
    if (
        claim is None
        or evidence is None
        or bool(_PERCENT.search(claimed)) != bool(_PERCENT.search(found))
    ):
        return None
    low, high = claim.low - claim.rounding, claim.high + claim.rounding
    if low <= evidence.low and evidence.high <= high:
        return "agrees"
    if evidence.high < low or evidence.low > high:
        return "differs"
    return "unanswered"  # "more than 20" leaves "more than 30" open
