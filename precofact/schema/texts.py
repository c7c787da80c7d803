"""What goes into a check of a whole text."""

from typing import Any

from pydantic import ConfigDict, Field, field_validator, model_validator

from precofact.schema.conversation import read_conversation
from precofact.schema.foreign import plain_document, plain_objects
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
_NAME_KEYS = ("source", "id", "_id", "doc_id", "url", "title", "file_name", "filename", "id_")
_PAGE_KEYS = ("page_label", "page_number", "page")  # the last may count from 0

Document = str | dict[str, Any]


def _text_of(document: Document) -> Any:
    if not isinstance(document, dict):
        return document
    return next((document[key] for key in TEXT_KEYS if document.get(key) is not None), None)


def documents_of(evidence: Document | list[Document]) -> tuple[str, ...]:
    return tuple(map(_text_of, listed_documents(evidence)))


def _first_of(document: Document, keys: tuple[str, ...]) -> str | None:
    own = document if isinstance(document, dict) else {}
    holders = [own, own["metadata"]] if isinstance(own.get("metadata"), dict) else [own]
    values = (holder.get(key) for key in keys for holder in holders)
    return next((str(value) for value in values if value not in (None, "")), None)


def own_name(document: Document) -> str | None:
    return _first_of(document, _NAME_KEYS)


def own_place(document: Document) -> str | None:
    page = _first_of(document, _PAGE_KEYS)
    return page and f"page {page}"


def _text_or_messages(schema: dict[str, Any]) -> None:
    """`messages` is no field of the model: once read, it is carried like any other column."""
    schema["properties"]["messages"] = {
        "description": "A conversation in OpenAI's or Anthropic's shape, in place of `text` and "
        "`prompt`. The assistant's last message is checked.",
        "type": "array",
        "items": {"type": "object"},
    }
    del schema["required"]
    schema["anyOf"] = [{"required": ["text"]}, {"required": ["messages"]}]


class TextRecord(InputRow):
    """A text and its sources. Any other field is carried to the output untouched."""

    model_config = ConfigDict(json_schema_extra=_text_or_messages)

    text: str = Field(max_length=MAX_TEXT_CHARACTERS)
    evidence: Document | list[Document] = Field(
        default=[],
        description="One document, a list of them, or none. Each is a text, or an object with "
        "`text` or `page_content`.",
    )
    prompt: str = Field(default="", description="The question that the text answers.")

    @model_validator(mode="before")
    @classmethod
    def _from_messages(cls, row: Any) -> Any:
        """A row that has a text is left alone, so reading an output row again changes nothing."""
        if not isinstance(row, dict) or row.get("messages") is None:
            return row
        if row.get("text") not in (None, ""):
            return row
        try:
            messages = plain_objects(row["messages"])
            said = read_conversation(messages, MAX_TEXT_CHARACTERS)
        except RecursionError:
            raise ValueError("field 'messages': nests too deep") from None
        except ValueError as error:
            raise ValueError(f"field 'messages': {error}") from None
        return row | {
            "messages": messages,
            "text": said.text,
            # Those that were listed come first, where a citation's number will look for them.
            "evidence": [*listed_documents(row.get("evidence")), *said.evidence],
            "prompt": row.get("prompt") or said.prompt[-MAX_PROMPT_CHARACTERS:],
        }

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
        if isinstance(value, list | tuple):
            value = list(map(plain_document, listed_documents(value)))
        else:
            value = plain_document(value)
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
