"""How a run of checked texts came out, and how it differs from another."""

from typing import Literal

from pydantic import BaseModel, Field

Outcome = Literal["unsupported", "declined", "supported"]  # worst first


def outcome_of(supported: bool, declined: bool) -> Outcome:
    """A text that gives no answer says nothing false, but is no supported answer for that."""
    return "declined" if declined else "supported" if supported else "unsupported"


class Share(BaseModel):
    count: int
    rows: int
    share: float
    low: float = Field(description="With `high`, Wilson's 95% interval.")
    high: float

    def __str__(self) -> str:
        interval = f"95% interval {self.low:.1%} to {self.high:.1%}"
        return f"{self.count:,} of {self.rows:,} ({self.share:.1%}; {interval})"


class Answer(BaseModel):
    """What a comparison keeps of a checked text."""

    id: int | str
    prompt: str
    text: str
    score: float
    outcome: Outcome
    failing_words: list[str]


class Change(BaseModel):
    old: Answer
    new: Answer


class Shift(BaseModel):
    """One outcome's share of the matched rows, in each run."""

    old: Share
    new: Share
    entered: int = Field(description="Rows that have this outcome only in the new run.")
    left: int = Field(description="Rows that have it only in the old one.")
    p_value: float = Field(description="Of McNemar's exact test, two-sided.")


class Comparison(BaseModel):
    verdict: Literal["worse", "better", "within noise"]
    matched: int
    shares: dict[Outcome, Shift]
    worse: list[Change]
    better: list[Change]
    only_old: list[int | str]
    only_new: list[int | str]

    @property
    def conclusion(self) -> str:
        if self.verdict == "within noise":
            return "The runs differ by no more than noise would explain."
        return f"The new run is {self.verdict}, by more than noise would explain."
