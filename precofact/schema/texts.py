"""What goes into a check of a whole text."""

from typing import Any

from pydantic import Field, field_validator

from precofact.schema.records import (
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
