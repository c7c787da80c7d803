"""Maps a file's own column names and label spellings onto a record's."""

import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from precofact.io.rows.cells import as_documents, as_objects, split_at_bars
from precofact.schema.errors import PrecofactError
from precofact.schema.labels import label_named
from precofact.schema.records import Row

# A column with the field's own name is used. Between two of the others, the user must choose.
USUAL_NAMES = {
    "id": ["id"],
    "claim": ["claim", "hypothesis", "sentence2", "statement"],
    "evidence": [
        *("evidence", "premise", "sentence1", "documents", "document", "doc"),
        *("context", "contexts", "retrieval_context", "retrieved_contexts"),
    ],
    "question": ["question", "questions"],
    "claim_answer": ["claim_answer", "claim_answers"],
    "evidence_answer": ["evidence_answer", "evidence_answers"],
    "label": ["label", "gold_label", "verdict"],
}
# For whole texts. The others are what RAGAS and DeepEval write.
TEXT_NAMES = {
    "id": ["id"],
    "text": ["text", "answer", "response", "actual_output"],
    "evidence": USUAL_NAMES["evidence"],
    "prompt": ["prompt", "question", "input", "user_input", "query"],
    "messages": ["messages"],
    "supported": ["supported"],
    "spans": ["spans"],
}


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    return re.sub(r"[^\w#№%]+|_", "", name).lower()  # "Claim #" is a number, and no claim


def _matching(name: str, columns: list[str]) -> list[str]:
    """Those spelt just so; failing that, but for case; failing that, but for punctuation too."""
    for spelling in (str, lambda text: text.strip().lower(), _plain):
        if found := [column for column in columns if spelling(column) == spelling(name)]:
            return found
    return []


@lru_cache(maxsize=64)
def _candidates(
    columns: tuple[str, ...], mapped: tuple[tuple[str, str], ...], texts: bool
) -> dict[str, list[str]]:
    found = {name: _matching(column, list(columns)) for name, column in mapped}
    free = [column for column in columns if not any(column in taken for taken in found.values())]
    if texts and _matching("actual_output", free) and _matching("retrieval_context", free):
        # DeepEval's `context` is what should have been retrieved.
        free = [column for column in free if column not in _matching("context", free)]
    for name, (own, *others) in (TEXT_NAMES if texts else USUAL_NAMES).items():
        if name not in found:
            found[name] = _matching(own, free) or [c for n in others for c in _matching(n, free)]
    if texts and not found["text"] and "text" not in dict(mapped):
        found["text"] = _matching("claim", free)
    if texts:
        found |= _conversation(found, free, dict(mapped))
    return {name: columns for name, columns in found.items() if columns}


def _conversation(
    found: dict[str, list[str]], free: list[str], mapped: dict[str, str]
) -> dict[str, list[str]]:
    """What changes in `found` where a conversation stands in for the text."""
    if "text" in mapped:
        return {}
    if "messages" in mapped:
        return {"text": []}
    if found["text"] or found["messages"]:
        return {}
    if not found["evidence"] and (turns := _matching("user_input", free)):  # RAGAS's
        return {"messages": turns, "prompt": []}
    return {"messages": _matching("turns", free)}  # DeepEval's


def _joins_with_bars(row: Row, column: str) -> bool:
    """Whether the column is one of DeepEval's. Many other files have a `context` too."""
    is_export = any(_matching(name, list(row)) for name in ("actual_output", "turns"))
    return _plain(column) == "retrievalcontext" or (_plain(column) == "context" and is_export)


class AmbiguousColumns(PrecofactError):
    """A fault of the whole file, so no row is set aside for it."""


@dataclass(frozen=True)
class Dialect:
    """How the user's files differ from the usual."""

    columns: Mapping[str, str] = field(default_factory=dict)  # our field → their column
    labels: Mapping[str, str] = field(default_factory=dict)  # their value → our label
    encoding: str = "utf-8-sig"
    texts: bool = False  # whether a row holds a whole text, not a claim

    @property
    def fields(self) -> Mapping[str, list[str]]:
        return TEXT_NAMES if self.texts else USUAL_NAMES

    @property
    def subject(self) -> str:
        """The field that is checked against the evidence."""
        return "text" if self.texts else "claim"

    def __post_init__(self) -> None:
        for name in self.columns:
            if name not in self.fields:
                raise PrecofactError(f"--column maps one of {', '.join(self.fields)}, not {name}")
        for name in self.labels.values():
            if label_named(name) is None:
                raise PrecofactError(f"--label maps to Support, Neutral or Refute, not to {name}")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise PrecofactError(f"--encoding: {self.encoding} is not a text encoding") from None

    def candidates(self, columns: Iterable[str]) -> dict[str, list[str]]:
        """For each field, those of `columns` that could fill it."""
        return _candidates(tuple(columns), tuple(self.columns.items()), self.texts)

    def has_fields(self, required: Iterable[str], columns: Iterable[str]) -> bool:
        found = self.candidates(columns).keys()
        return set(required) <= found | ({"text", "evidence"} if "messages" in found else set())

    def rename(self, row: Row) -> Row:
        fields = {}
        for name, found in (candidates := self.candidates(row)).items():
            if len(found) > 1:
                raise AmbiguousColumns(
                    f"the columns {' and '.join(map(repr, found))} could each be the {name}. "
                    f"Choose one, as in --column {shlex.quote(f'{name}={found[0]}')}"
                )
            fields[found[0]] = name
        for name, column in self.columns.items():
            if name in (self.subject, "evidence") and name not in fields.values():
                raise ValueError(f"field '{name}': there is no column named {column}")
        renamed = {
            # A column that `--column` passed over must not take the field's place.
            fields.get(column) or (f"input_{column}" if column in self.fields else column): value
            for column, value in row.items()
        }
        if self.texts and "evidence" in renamed and fields.get("evidence") != "evidence":
            renamed["evidence"] = as_documents(renamed["evidence"])
            if _joins_with_bars(row, candidates["evidence"][0]):
                renamed["evidence"] = split_at_bars(renamed["evidence"])
        if "messages" in candidates and renamed.get("text") in (None, ""):
            renamed["messages"] = as_objects(renamed["messages"])
        if self.labels and renamed.get("label") is not None:
            spelling = _spelling(renamed["label"])
            known = {_spelling(theirs): ours for theirs, ours in self.labels.items()}
            renamed["label"] = known.get(spelling, renamed["label"])
        return renamed


def _spelling(value: object) -> str:
    return str(value).strip().lower().removesuffix(".0")
