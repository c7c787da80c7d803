"""Fits a text's score, and how sure it must be to need no review, to a few labelled texts."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from precofact.pipeline.score import TextScore, log_odds
from precofact.training.ensemble.calibration import Confidence, thresholds_out_of_fold

_STIFFNESS = 1.0  # in rows: what holds the fit near the score as it was


@dataclass(frozen=True)
class TextCalibration:
    score: TextScore
    before: dict[str, float]
    after: dict[str, float]  # out of sample


def calibrate_texts(
    start: TextScore,
    scores: list[float],
    supported: np.ndarray,
    folds: np.ndarray,
    target_error: float,
) -> TextCalibration:
    """A line in the log odds keeps sentences in order, so a text's weakest stays its weakest."""
    logits, gold = np.array(list(map(log_odds, scores))), (~supported).astype(int)
    unseen = np.empty(len(gold))
    for fold in np.unique(folds):
        scale, shift = _line(logits[folds != fold], supported[folds != fold])
        unseen[folds == fold] = scale * logits[folds == fold] + shift
    scale, shift = _line(logits, supported)
    before, after = (expit(np.c_[found, -found]) for found in (logits, unseen))
    fitted = {
        "scale": scale * start.scale,
        "shift": scale * start.shift + shift,
        "sure_from": Confidence.of(after, gold).threshold(target_error),
    }
    return TextCalibration(
        start.model_copy(update=fitted),
        _figures(before, gold, start.sure_from),
        _figures(after, gold, thresholds_out_of_fold(after, gold, folds, target_error)),
    )


def _line(logits: np.ndarray, supported: np.ndarray) -> tuple[float, float]:
    def loss(line: np.ndarray) -> float:
        margins = np.where(supported, 1, -1) * (line[0] * logits + line[1])
        return np.logaddexp(0, -margins).sum() + _STIFFNESS * ((line - [1, 0]) ** 2).sum() / 2

    scale, shift = minimize(loss, [1, 0], bounds=[(0.05, None), (None, None)]).x
    return float(scale), float(shift)


def _figures(odds: np.ndarray, gold: np.ndarray, sure_from: float | np.ndarray) -> dict[str, float]:
    right, cleared = odds.argmax(1) == gold, odds.max(1) >= sure_from
    return {
        "accuracy": float(right.mean()),
        "calibration_error": Confidence.of(odds, gold).calibration_error(),
        "cleared": float(cleared.mean()),
        "cleared_error": float((~right[cleared]).mean()) if cleared.any() else 0.0,
    }
