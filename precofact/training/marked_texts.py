"""`check`'s rows with their gold: whether each is supported, and perhaps which words fail."""

from collections.abc import Iterator
from typing import Any, Literal, Self

from pydantic import BaseModel, Json, NonNegativeInt, model_validator

from precofact.io.rows.reading import RecordReader
from precofact.language.intake import Text
from precofact.schema.checked import Skipped
from precofact.schema.records import Row

_GOLD = ("supported", "spans")


class _Marked(BaseModel):
    start: NonNegativeInt
    end: NonNegativeInt
    kind: Literal["conflict", "baseless"] = "baseless"


class MarkedText(Text):
    supported: bool
    spans: list[_Marked] | Json[list[_Marked]] | None = None
    skipped: list[Skipped] | Json[list[Skipped]] | None = None

    @model_validator(mode="before")
    @classmethod
    def _gold_and_no_predictions(cls, row: Any) -> Any:
        if {"score", "claims", "skipped"} <= row.keys():  # our own output, with the gold kept
            if row.get("gold_supported") is None:
                raise ValueError("field 'gold_supported': is missing")
            row = row | {name: row.get(f"gold_{name}") for name in _GOLD} | {"skipped": None}
        return {name: value for name, value in row.items() if value != "" or name == "text"}

    @model_validator(mode="after")
    def _spans_fit(self) -> Self:
        for span in self.spans or ():
            if not span.start < span.end <= len(self.text):
                raise ValueError(
                    f"field 'spans': {span.start} to {span.end} is not a part of the text, "
                    f"which has {len(self.text):,} characters"
                )
        if self.spans and self.supported:
            raise ValueError("field 'spans': marks words that fail, but `supported` is true")
        return self

    @property
    def claim(self) -> str:
        """What rows are grouped by, so that none is both trained and scored on."""
        return self.text

    def to_row(self) -> Row:
        # Other columns have no bearing on training, so changing one must not restart it.
        kept = {"id", "text", "evidence", "prompt", "skipped", *_GOLD}
        return self.model_dump(mode="json", include=kept)


def marked_texts(source: str, files: RecordReader) -> Iterator[MarkedText]:
    return files.texts(source, MarkedText.model_validate)
