"""What comes out of a check of a whole text."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from precofact.schema.labels import Label
from precofact.schema.records import Row
from precofact.schema.texts import Document
from precofact.schema.verdicts import Aspect, Conflict, Reason, Span

SkipReason = Literal[
    "pleasantry",
    "question",
    "heading",
    "code",
    "no_answer",
    "lead_in",
    "citation",
    "opinion",
    "thinking",
]


class Skipped(BaseModel, frozen=True):
    """A part of the text that asserts nothing."""

    start: int
    end: int
    reason: SkipReason


class Fault(BaseModel):
    """Words of the text that fail."""

    start: int
    end: int
    kind: Literal["conflict", "baseless"]
    passage: Span | None = Field(description="The sentence that conflicts, or comes closest.")
    suggestion: str | None = Field(
        default=None, description="The source's value, written as the text would write it."
    )


class CheckedClaim(BaseModel):
    """`text` is the whole text's `[start:end]`. The aspects' spans point into `claim`."""

    start: int
    end: int
    text: str
    claim: str = Field(description="As the model read it, without markup or citations.")
    score: float = Field(description="On the scale of the whole text's.")
    label: Label | None
    probabilities: dict[Label, float] | None
    passages: list[Span]
    aspects: list[Aspect]
    conflict: Conflict | None
    working: str | None = Field(default=None, description="The arithmetic done for it, in words.")
    miscited: bool
    needs_review: bool
    review_reasons: list[Reason]
    warnings: list[str]

    @property
    def is_doubtful(self) -> bool:
        """In a way that its score does not show."""
        reasons = {
            "sources_conflict",
            "not_english",
            "member_warning",
            "miscited",
            "source_corrected",
        }
        return bool(reasons.intersection(self.review_reasons))


def _gold() -> Any:
    return Field(default=None, exclude_if=lambda value: value is None)


class CheckedText(BaseModel):
    """An output row. The input's other fields are kept."""

    model_config = ConfigDict(extra="allow")

    id: int | str
    text: str
    evidence: Document | list[Document]
    prompt: str
    score: float = Field(description="The probability that all of the text is supported.")
    supported: bool
    declined: bool = Field(default=False, description="It gives no answer to its prompt.")
    needs_review: bool = Field(description="The score is near even, or a claim has a warning.")
    spans: list[Fault]
    claims: list[CheckedClaim]
    skipped: list[Skipped]
    warnings: list[str]
    gold_supported: Any = _gold()
    gold_spans: Any = _gold()

    def to_row(self) -> Row:
        return self.model_dump(mode="json")
