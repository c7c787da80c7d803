"""A text as every way in takes it, with a limit that only splitting it can check."""

from typing import Self

from pydantic import model_validator

from precofact.language.claims import split_claims
from precofact.schema.texts import TextRecord

MAX_CLAIMS = 2_000


class Text(TextRecord):
    """A text and its sources. Any other field is carried to the output untouched."""

    @model_validator(mode="after")
    def _few_enough_claims(self) -> Self:
        may_exceed = len(self.text) > 2 * MAX_CLAIMS
        if may_exceed and (count := len(split_claims(self.text, self.prompt).claims)) > MAX_CLAIMS:
            raise ValueError(f"field 'text': has {count:,} claims; the limit is {MAX_CLAIMS:,}")
        return self
