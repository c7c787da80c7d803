"""Reads two files of checked texts, and finds which rows answer the same question."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from pydantic import BaseModel, Field, Json

from precofact.io.rows.cells import as_documents
from precofact.io.rows.reading import RecordReader
from precofact.schema.comparison import Answer, Change, outcome_of
from precofact.schema.records import AnyId, Row


class _Words(BaseModel):
    start: int
    end: int


class _Checked(BaseModel, coerce_numbers_to_str=True):
    id: AnyId
    text: str
    prompt: str | None = None
    score: float = Field(ge=0, le=1)
    supported: bool
    declined: bool | None = None
    spans: list[_Words] | Json[list[_Words]]


@dataclass(frozen=True, eq=False)
class Entry:
    answer: Answer
    evidence: int  # its hash

    @property
    def id(self) -> str:
        return str(self.answer.id)  # a CSV file has no numbers

    @property
    def prompt(self) -> str:
        return " ".join(self.answer.prompt.split())


Key = Callable[[Entry], Hashable]  # None matches nothing


def read_run(source: str, files: RecordReader) -> list[Entry]:
    return list(files.rows(source, _entry, required=["text"]))


def _entry(row: Row) -> Entry:
    for name in ("text", "score", "supported", "spans"):
        if row.get(name) is None:
            raise ValueError(f"field '{name}': is not there; give the output of `precofact check`")
    checked = _Checked.model_validate(row)
    answer = Answer(
        id=row["id"] if checked.id is None else checked.id,
        prompt=checked.prompt or "",
        text=checked.text,
        score=checked.score,
        outcome=outcome_of(checked.supported, bool(checked.declined)),
        failing_words=[checked.text[span.start : span.end] for span in checked.spans],
    )
    return Entry(answer, hash(repr(as_documents(row.get("evidence")))))


def match(old: list[Entry], new: list[Entry]) -> tuple[list[Change], list[Entry], list[Entry]]:
    """The pairs, in the new run's order, and the rows that only one run has."""
    partners: dict[Entry, Entry] = {}

    def pair_by(key: Key) -> None:
        taken, waiting = set(partners.values()), defaultdict[Hashable, deque[Entry]](deque)
        for entry in old:
            if entry not in taken and key(entry) is not None:
                waiting[key(entry)].append(entry)
        for entry in new:
            if entry not in partners and waiting[key(entry)]:
                partners[entry] = waiting[key(entry)].popleft()

    # `check` numbers rows that have no id, and such numbers shift when a row is added or moved.
    numbered = _is_numbered(old) or _is_numbered(new)
    if numbered:
        pair_by(lambda entry: (entry.id, entry.prompt, entry.evidence))
        pair_by(lambda entry: (entry.prompt, entry.evidence))
    pair_by(lambda entry: (entry.id, entry.prompt))
    if not numbered:
        pair_by(lambda entry: entry.id)
    pair_by(lambda entry: entry.prompt or None)
    pair_by(lambda entry: (entry.id, entry.evidence))
    if sum(one.id == other.id for one, other in partners.items()) > len(new) / 2:
        pair_by(lambda entry: entry.id)  # the numbers have not shifted, so a prompt was reworded

    taken = set(partners.values())
    return (
        [Change(old=partners[e].answer, new=e.answer) for e in new if e in partners],
        [entry for entry in old if entry not in taken],
        [entry for entry in new if entry not in partners],
    )


def _is_numbered(run: list[Entry]) -> bool:
    return all(entry.id == str(number) for number, entry in enumerate(run, 1))
