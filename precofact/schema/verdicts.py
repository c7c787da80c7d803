"""What comes out: a verdict, and its parts."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from precofact.schema.labels import Label
from precofact.schema.records import Row


class Span(BaseModel, frozen=True):
    """`text` is `documents[document][start:end]`, counted in Unicode code points."""

    document: int
    start: int
    end: int
    text: str
    source: str | None = Field(default=None, description="The document's name or id.")
    place: str | None = Field(default=None, description="Its page, heading, or sheet and row.")

    @classmethod
    def of(cls, documents: tuple[str, ...], document: int, start: int, end: int) -> "Span":
        return cls(document=document, start=start, end=end, text=documents[document][start:end])


Kind = Literal["who", "what", "when", "where", "why", "how many", "how"]
Status = Literal["agrees", "differs", "unanswered"]


class Aspect(BaseModel):
    """One question, asked of both the claim and the evidence."""

    kind: Kind
    question: str
    claim_answer: str
    evidence_answer: str
    claim_span: Span | None
    evidence_span: Span | None
    status: Status


class Conflict(BaseModel):
    """Parts of the evidence that disagree with each other about the claim."""

    supporting: list[Span]
    refuting: list[Span]


Reason = Literal[
    "unsure",
    "sources_conflict",
    "aspects_contradict",
    "not_english",
    "evidence_left_out",
    "member_warning",
    "miscited",
    "nothing_found",
    "source_corrected",
]


class Verdict(BaseModel):
    """An output row. The input's other fields are kept."""

    model_config = ConfigDict(extra="allow")

    id: int | str
    claim: str
    evidence: str | list[str]
    question: list[str]
    claim_answer: list[str]
    evidence_answer: list[str]
    label: Label | None = Field(description="Null only if no prompted reply could be parsed.")
    probabilities: dict[Label, float] | None
    gold_label: Annotated[Label | None, Field(exclude_if=lambda label: label is None)] = None
    passages: list[Span]
    aspects: list[Aspect]
    conflict: Conflict | None
    needs_review: bool
    review_reasons: list[Reason] = Field(default=[], description="Why; empty if it needs none.")
    warnings: list[str]

    def to_row(self) -> Row:
        return self.model_dump(mode="json")
