"""Reads gold and predicted rows, and joins them by id."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, Json, field_validator
from rapidfuzz import fuzz, utils

from precofact.io.rows.cells import as_texts
from precofact.io.rows.reading import RecordReader
from precofact.schema.errors import PrecofactError
from precofact.schema.labels import LABELS, Label, label_named
from precofact.schema.records import Answers, AnyId, AnyLabel, Row

_SAME_CLAIM = 80  # per cent alike; a trip through a spreadsheet may cost a few characters
_Probability = Annotated[float, Field(ge=0, le=1.001)]
_Texts = Annotated[Answers, BeforeValidator(as_texts)]


class Joinable(BaseModel):
    id: AnyId
    claim: str | None = None


Each = TypeVar("Each", bound=Joinable)


class ScoredRow(Joinable):
    """Only an id and a label are needed: a person's answers have nothing else."""

    label: AnyLabel = None
    evidence: _Texts = []
    question: _Texts = []
    claim_answer: _Texts = []
    evidence_answer: _Texts = []
    probabilities: dict[str, _Probability] | Json[dict[str, _Probability]] | None = None
    aspects: list[dict[str, Any]] | Json[list[dict[str, Any]]] | None = None
    needs_review: bool | None = None

    @field_validator("probabilities")
    @classmethod
    def _one_for_each_label(cls, given: dict[str, float] | None) -> dict[Label, float] | None:
        if given is None:
            return None
        named = {label_named(name): value for name, value in given.items()}
        if set(named) != set(LABELS) or abs(sum(named.values()) - 1) > 0.02:
            raise ValueError("must give Support, Neutral and Refute, summing to 1")
        return {label: named[label] / sum(named.values()) for label in LABELS}

    @property
    def confidence(self) -> float:
        return max(self.probabilities.values()) if self.probabilities else 0.0


def _parse_prediction(row: Row) -> ScoredRow:
    if "label" not in row and "probabilities" not in row:
        raise ValueError("field 'label': is missing")
    parsed = ScoredRow.model_validate(row)
    if parsed.label is None and parsed.probabilities:
        parsed.label = LABELS[int(np.argmax(list(parsed.probabilities.values())))]
    return parsed


def _parse_gold(row: Row) -> ScoredRow:
    if "probabilities" in row and row.get("gold_label"):  # our own output, with the gold label kept
        row = row | {"label": row["gold_label"], "claim_answer": [], "evidence_answer": []}
    parsed = ScoredRow.model_validate(row)
    if parsed.label is None:
        raise ValueError("field 'label': is missing")
    return parsed


def read_by_id(source: str, files: RecordReader, gold: bool) -> dict[str, ScoredRow]:
    return by_id(files.rows(source, _parse_gold if gold else _parse_prediction, ["label"]), source)


def by_id(read: Iterable[Each], source: str) -> dict[str, Each]:
    rows: dict[str, Each] = {}
    for row in read:
        # As text, since a CSV file has no numbers; and pandas may have made 12 into 12.0.
        key = re.sub(r"^(\d+)\.0$", r"\1", str(row.id).strip())
        if key in rows:
            raise PrecofactError(f"{source}: two rows have the id {key}, so it cannot be joined")
        rows[key] = row
    return rows


@dataclass(frozen=True)
class Joined:
    pairs: list[tuple[ScoredRow, ScoredRow]]  # gold, predicted
    missing: list[str]  # gold ids with no prediction
    unexpected: list[str]  # predicted ids with no gold row

    @property
    def gold(self) -> np.ndarray:
        return np.array([LABELS.index(gold.label) for gold, _ in self.pairs if gold.label])

    @property
    def predicted(self) -> np.ndarray:
        """Label columns; -1 where there is no verdict."""
        return np.array([LABELS.index(row.label) if row.label else -1 for _, row in self.pairs])

    @property
    def probabilities(self) -> np.ndarray | None:
        """Even where a row has none; None if no row has any."""
        if not any(row.probabilities for _, row in self.pairs):
            return None
        even = dict.fromkeys(LABELS, 1 / 3)
        return np.array([list((row.probabilities or even).values()) for _, row in self.pairs])

    @property
    def groups(self) -> np.ndarray:
        """A number for each row; rows of one claim share it."""
        claims = [gold.claim or row.claim or f"\0{gold.id}" for gold, row in self.pairs]
        numbers = {claim: number for number, claim in enumerate(dict.fromkeys(claims))}
        return np.array([numbers[claim] for claim in claims])


def join(gold: dict[str, ScoredRow], predicted: dict[str, ScoredRow], name: str) -> Joined:
    return Joined(*pair_up(gold, predicted, name))


def pair_up(
    gold: dict[str, Each], predicted: dict[str, Each], name: str
) -> tuple[list[tuple[Each, Each]], list[str], list[str]]:
    """The pairs, the gold ids with no prediction, and the predicted ids with no gold row."""
    pairs = [(row, predicted[key]) for key, row in gold.items() if key in predicted]
    if not pairs:
        raise PrecofactError(f"{name} has no id in common with the gold rows")
    for ours, theirs in pairs:
        # Rows without ids are numbered, so two unrelated files would join without a miss.
        if ours.claim and theirs.claim and not _alike(ours.claim, theirs.claim):
            raise PrecofactError(f"{name}: id {ours.id} has another claim than in the gold rows")
    missing = [key for key in gold if key not in predicted]
    return pairs, missing, [key for key in predicted if key not in gold]


def _alike(first: str, second: str) -> bool:
    return fuzz.ratio(first, second, processor=utils.default_process) >= _SAME_CLAIM
