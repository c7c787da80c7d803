"""Scores checked texts. What is to be found is the text that is not supported."""

from contextlib import suppress
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field, Json, NonNegativeInt, model_validator
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from precofact.io.rows.reading import RecordReader
from precofact.schema.errors import PrecofactError
from precofact.schema.records import Row
from precofact.schema.texts import MAX_TEXT_CHARACTERS
from precofact.training.evaluation.joining import Joinable, by_id, pair_up


class _Range(BaseModel):
    start: NonNegativeInt
    end: int = Field(le=MAX_TEXT_CHARACTERS)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end < self.start:
            raise ValueError("ends before it starts")
        return self


class ScoredText(Joinable):
    supported: bool
    score: Annotated[float, Field(ge=0, le=1)] | None = None
    spans: list[_Range] | Json[list[_Range]] | None = None

    @property
    def marked(self) -> set[int]:
        return {at for span in self.spans or () for at in range(span.start, span.end)}


class TextScores(BaseModel):
    rows: int
    missing: list[str]
    unexpected: list[str]
    precision: float
    recall: float
    f1: float
    balanced_accuracy: float
    auc: float | None  # it needs scores, and texts of both kinds
    span_f1: float | None  # over the characters of all the texts whose gold has spans


def holds_checked_texts(source: str, files: RecordReader) -> bool:
    with suppress(PrecofactError):  # if it cannot be read, reading it as verdicts will say why
        first = next(files.rows(source, dict, ["supported"]))
        return "supported" in first and not first.keys() & {"label", "probabilities"}
    return False


def _parse(row: Row) -> ScoredText:
    return ScoredText.model_validate(row | {"claim": str(row.get("text") or "")})


def _parse_gold(row: Row) -> ScoredText:
    if {"score", "claims"} <= row.keys():  # our own output, with the gold kept
        if row.get("gold_supported") is None:
            raise ValueError("field 'gold_supported': is missing")
        row = row | {"supported": row["gold_supported"], "spans": row.get("gold_spans")}
    return _parse(row | {"score": None})


def read_texts(source: str, files: RecordReader, gold: bool) -> dict[str, ScoredText]:
    return by_id(files.rows(source, _parse_gold if gold else _parse, ["supported"]), source)


def score_texts(
    gold: dict[str, ScoredText], predicted: dict[str, ScoredText], name: str
) -> TextScores:
    pairs, missing, unexpected = pair_up(gold, predicted, name)
    fails, flagged = np.array([(not known.supported, not row.supported) for known, row in pairs]).T
    precision, recall, f1, _ = precision_recall_fscore_support(
        fails, flagged, average="binary", zero_division=0
    )
    scores = [row.score for _, row in pairs]
    return TextScores(
        rows=len(pairs),
        missing=missing,
        unexpected=unexpected,
        precision=precision,
        recall=recall,
        f1=f1,
        balanced_accuracy=np.mean([(flagged[fails == kind] == kind).mean() for kind in set(fails)]),
        auc=roc_auc_score(~fails, scores) if None not in scores and len(set(fails)) > 1 else None,
        span_f1=_span_f1([(known, row) for known, row in pairs if known.spans is not None]),
    )


def _span_f1(pairs: list[tuple[ScoredText, ScoredText]]) -> float | None:
    total = sum(len(known.marked) + len(row.marked) for known, row in pairs)
    return (
        2 * sum(len(known.marked & row.marked) for known, row in pairs) / total if total else None
    )
