"""What goes into a check of a whole text (`TextRecord`), and what comes out (`CheckedText`)."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from precofact.labels import Label
from precofact.outputs import Aspect, Conflict, Reason, Span
from precofact.records import (
    MAX_EVIDENCE_CHARACTERS,
    InputRow,
    Row,
    check_texts,
    check_writable,
    listed_documents,
)

MAX_TEXT_CHARACTERS = 100_000
MAX_PROMPT_CHARACTERS = 100_000
TEXT_KEYS = ("text", "page_content", "content")
_NAME_KEYS = ("source", "id", "_id", "doc_id", "url", "title")

Document = str | dict[str, Any]


def _text_of(document: Document) -> Any:
    if not isinstance(document, dict):
        return document
    return next((document[key] for key in TEXT_KEYS if document.get(key) is not None), None)


def documents_of(evidence: Document | list[Document]) -> tuple[str, ...]:
    return tuple(map(_text_of, listed_documents(evidence)))


def own_name(document: Document) -> str | None:
    keys = document if isinstance(document, dict) else {}
    if isinstance(keys.get("metadata"), dict):
        keys = keys["metadata"] | keys
    return next((str(keys[key]) for key in _NAME_KEYS if keys.get(key) not in (None, "")), None)


class TextRecord(InputRow):
    """A text and its sources. Any other field is carried to the output untouched."""

    text: str = Field(max_length=MAX_TEXT_CHARACTERS)
    evidence: Document | list[Document] = Field(
        default=[],
        description="One document, a list of them, or none. Each is a text, or an object with "
        "`text` or `page_content`.",
    )
    prompt: str = Field(default="", description="The question that the text answers.")

    @field_validator("text", mode="before")
    @classmethod
    def _text(cls, value: Any) -> Any:
        text = str(value) if type(value) in (int, float, bool) else value or ""  # an answer: 1991
        check_texts([text], MAX_TEXT_CHARACTERS, "text")
        if not text.strip():
            raise ValueError("is empty")
        return text

    @field_validator("evidence", mode="before")
    @classmethod
    def _evidence(cls, value: Any) -> Any:
        expected = "texts, or objects with a `text` or a `page_content`"
        check_texts(list(documents_of(value)), MAX_EVIDENCE_CHARACTERS, expected)
        check_writable("evidence", value)
        return [] if value is None else value

    @field_validator("prompt", mode="before")
    @classmethod
    def _prompt(cls, value: Any) -> Any:
        check_texts([value or ""], MAX_PROMPT_CHARACTERS, "text")
        return value or ""

    @property
    def documents(self) -> tuple[str, ...]:
        return documents_of(self.evidence)

    @property
    def is_checked(self) -> bool:
        """Whether this is one of our own output rows, whose `supported` is a prediction."""
        return {"score", "claims", "skipped"} <= set(self.model_extra or ())

    def to_row(self) -> Row:
        return self.model_dump(mode="json")


SkipReason = Literal[
    "pleasantry", "question", "heading", "code", "no_answer", "lead_in", "citation"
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


class CheckedClaim(BaseModel):
    """`text` is the whole text's `[start:end]`. The aspects' spans point into `claim`."""

    start: int
    end: int
    text: str
    claim: str = Field(description="As it was verified, with what it needs from before it.")
    score: float = Field(description="On the scale of the whole text's.")
    label: Label | None
    probabilities: dict[Label, float] | None
    passages: list[Span]
    aspects: list[Aspect]
    conflict: Conflict | None
    miscited: bool
    needs_review: bool
    review_reasons: list[Reason]
    warnings: list[str]

    @property
    def is_doubtful(self) -> bool:
        """In a way that its score does not show."""
        reasons = {"sources_conflict", "not_english", "member_warning", "miscited"}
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
    needs_review: bool = Field(description="The score is near even, or a claim has a warning.")
    spans: list[Fault]
    claims: list[CheckedClaim]
    skipped: list[Skipped]
    warnings: list[str]
    gold_supported: Any = _gold()
    gold_spans: Any = _gold()

    def to_row(self) -> Row:
        return self.model_dump(mode="json")
