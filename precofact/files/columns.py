"""Maps a file's own column names and label spellings onto a record's."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from precofact.errors import PrecofactError
from precofact.records import Row, label_named

# The first name that a file has is used. Its other columns are kept as they are.
USUAL_NAMES = {
    "id": ["id"],
    "claim": ["claim", "hypothesis", "sentence2", "statement"],
    "evidence": ["evidence", "premise", "sentence1", "documents", "document", "doc", "context"],
    "question": ["question", "questions"],
    "claim_answer": ["claim_answer", "claim_answers"],
    "evidence_answer": ["evidence_answer", "evidence_answers"],
    "label": ["label", "gold_label", "verdict"],
}


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


@dataclass(frozen=True)
class Dialect:
    """How the user's files differ from the usual."""

    columns: Mapping[str, str] = field(default_factory=dict)  # our field → their column
    labels: Mapping[str, str] = field(default_factory=dict)  # their value → our label
    encoding: str = "utf-8-sig"

    def __post_init__(self) -> None:
        for name in self.columns:
            if name not in USUAL_NAMES:
                raise PrecofactError(f"--column maps one of {', '.join(USUAL_NAMES)}, not {name}")
        for name in self.labels.values():
            if label_named(name) is None:
                raise PrecofactError(f"--label maps to Support, Neutral or Refute, not to {name}")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise PrecofactError(f"--encoding: {self.encoding} is not a text encoding") from None

    def find(self, columns: Iterable[str]) -> dict[str, str]:
        """Which field each of `columns` fills, for those that fill one."""
        by_plain_name = {_plain(column): column for column in sorted(columns)}
        asked_for = {_plain(column) for column in self.columns.values()}
        found = {}
        for name, usual in USUAL_NAMES.items():
            candidates = [plain for plain in map(_plain, usual) if plain not in asked_for]
            if name in self.columns:
                candidates = [_plain(self.columns[name])]
            for candidate in candidates:
                if candidate in by_plain_name:
                    found[by_plain_name[candidate]] = name
                    break
        return found

    def rename(self, row: Row) -> Row:
        fields = self.find(row)
        for name, column in self.columns.items():
            if name in ("claim", "evidence") and name not in fields.values():
                raise ValueError(f"field '{name}': there is no column named {column}")
        renamed = {
            # A column that `--column` passed over must not take the field's place.
            fields.get(column) or (f"input_{column}" if column in USUAL_NAMES else column): value
            for column, value in row.items()
        }
        if self.labels and renamed.get("label") is not None:
            spelling = _spelling(renamed["label"])
            known = {_spelling(theirs): ours for theirs, ours in self.labels.items()}
            renamed["label"] = known.get(spelling, renamed["label"])
        return renamed


def _spelling(value: object) -> str:
    return str(value).strip().lower().removesuffix(".0")
