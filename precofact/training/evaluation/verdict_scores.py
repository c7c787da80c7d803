"""The scores that `precofact evaluate` prints."""

from statistics import fmean
from typing import Any

import numpy as np
from pydantic import BaseModel
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from precofact.schema.labels import LABELS, Label
from precofact.training.ensemble.bootstrap import bootstrap_interval
from precofact.training.ensemble.calibration import Confidence
from precofact.training.evaluation.joining import Joined, ScoredRow
from precofact.training.evaluation.overlap import corpus_bleu, token_f1

_SIDES = ("claim_answer", "evidence_answer")


class JointSettings(BaseModel):
    """The shared task published neither, so both are our assumptions."""

    threshold: float = 0.3
    order: int = 4


class LabelScores(BaseModel):
    precision: float
    recall: float  # the paper's per-label accuracy
    f1: float
    rows: int


class Scores(BaseModel):
    rows: int
    missing: list[str]
    unexpected: list[str]
    no_verdict: int  # counted as wrong
    accuracy: float
    accuracy_interval: tuple[float, float]
    macro_f1: float
    labels: dict[Label, LabelScores]
    confusion: list[list[int]]  # gold by row, predicted by column
    calibration_error: float | None = None
    cleared: float | None = None
    cleared_error: float | None = None
    bleu: dict[str, float] = {}
    token_f1: dict[str, float] = {}
    joint: float | None = None
    joint_settings: JointSettings


def _answer_pairs(gold: ScoredRow, predicted: ScoredRow, side: str) -> list[tuple[str, str]]:
    given = dict(enumerate(getattr(predicted, side)))
    answers = enumerate(getattr(gold, side))
    return [(given.get(i) or "", answer) for i, answer in answers if answer is not None]


def _answer_scores(joined: Joined, right: np.ndarray, joint: JointSettings) -> dict[str, Any]:
    by_row = [{side: _answer_pairs(*pair, side) for side in _SIDES} for pair in joined.pairs]
    by_side = {side: [pair for row in by_row for pair in row[side]] for side in _SIDES}
    by_side = {side: pairs for side, pairs in by_side.items() if pairs}
    if not by_side:
        return {}

    def answers_pass(row: dict[str, list[tuple[str, str]]]) -> bool:
        bleus = [corpus_bleu(pairs, joint.order) for pairs in row.values() if pairs]
        return not bleus or fmean(bleus) > joint.threshold

    return {
        "bleu": {side: corpus_bleu(pairs) for side, pairs in by_side.items()},
        "token_f1": {side: fmean(token_f1(*p) for p in pairs) for side, pairs in by_side.items()},
        "joint": fmean(ok and answers_pass(row) for ok, row in zip(right, by_row, strict=True)),
    }


def score(joined: Joined, joint: JointSettings) -> Scores:
    gold, predicted = joined.gold, joined.predicted
    right = gold == predicted
    columns = range(len(LABELS))
    precision, recall, f1, rows = precision_recall_fscore_support(
        gold, predicted, labels=columns, zero_division=0
    )
    optional = _answer_scores(joined, right, joint)
    if (probabilities := joined.probabilities) is not None:
        optional["calibration_error"] = Confidence.of(probabilities, gold).calibration_error()
    if all(row.needs_review is not None for _, row in joined.pairs):
        cleared = np.array([not row.needs_review for _, row in joined.pairs])
        optional["cleared"] = cleared.mean()
        optional["cleared_error"] = 1 - right[cleared].mean() if cleared.any() else None
    return Scores(
        rows=len(gold),
        missing=joined.missing,
        unexpected=joined.unexpected,
        no_verdict=(predicted < 0).sum(),
        accuracy=right.mean(),
        accuracy_interval=bootstrap_interval(right, joined.groups),
        macro_f1=fmean(f1[c] for c in columns if c in gold or c in predicted),
        labels={
            label: LabelScores(precision=precision[c], recall=recall[c], f1=f1[c], rows=rows[c])
            for c, label in enumerate(LABELS)
        },
        confusion=confusion_matrix(gold, predicted, labels=[*columns, -1])[:-1, :-1].tolist(),
        joint_settings=joint,
        **optional,
    )
