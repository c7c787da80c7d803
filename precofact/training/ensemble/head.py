"""Fits an ensemble's last step, and its review threshold, to a few labelled rows."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel
from scipy.optimize import minimize
from scipy.special import softmax

from precofact.models.formulas import Ensemble, Head, Probabilities, centred_logits, soften
from precofact.training.ensemble.bootstrap import bootstrap_interval
from precofact.training.ensemble.calibration import Confidence, log_loss, thresholds_out_of_fold

# How hard the weights and the bias are held to where they started, in rows' worth of loss.
# Overall sharpness is free of it, as that changes no label.
_STIFFNESS = np.array([8.0, 8.0, 8.0, 2.0])
_SHARPNESS_STIFFNESS = 1.0


class Scores(BaseModel):
    accuracy: float
    calibration_error: float
    cleared: float  # the share of rows at or above the threshold
    cleared_error: float | None

    @classmethod
    def of(cls, odds: np.ndarray, gold: np.ndarray, review_below: np.ndarray | float) -> "Scores":
        right = odds.argmax(1) == gold
        cleared = right[odds.max(1) >= review_below]
        return cls(
            accuracy=right.mean(),
            calibration_error=Confidence.of(odds, gold).calibration_error(),
            cleared=len(cleared) / len(gold),
            cleared_error=1 - cleared.mean() if len(cleared) else None,
        )


@dataclass(frozen=True)
class Calibration:
    ensemble: Ensemble
    before: Scores
    after: Scores  # out of fold
    gain_interval: tuple[float, float]  # of accuracy
    labels_kept: bool  # changing them did not help, so only the confidence was fitted


def fit_head(odds: np.ndarray, gold: np.ndarray, start: Head | None, keep_labels: bool) -> Head:
    """Logistic regression on the logits, drawn towards `start`."""
    inputs = np.column_stack([centred_logits(odds), np.ones(len(odds))])
    origin = np.column_stack([start.weights, start.bias]) if start else np.eye(3, 4)

    def matrix(point: np.ndarray) -> np.ndarray:
        return np.exp(point[0]) * (origin + (0 if keep_labels else point[1:].reshape(3, 4)))

    def loss(point: np.ndarray) -> float:
        held = (
            _SHARPNESS_STIFFNESS * point[0] ** 2 + (_STIFFNESS * point[1:].reshape(3, 4) ** 2).sum()
        )
        return float(log_loss(softmax(inputs @ matrix(point).T, 1), gold) + held / len(gold))

    fitted = matrix(minimize(loss, np.zeros(13), method="L-BFGS-B").x).round(6)
    return Head(weights=fitted[:, :3].tolist(), bias=fitted[:, 3].tolist())


def calibrate(
    ensemble: Ensemble,
    given: Probabilities,
    gold: np.ndarray,
    groups: np.ndarray,
    folds: np.ndarray,
    target_error: float,
) -> Calibration:
    odds, before = soften(ensemble.formula(given), ensemble.temperature), ensemble(given)

    def out_of_fold(keep_labels: bool) -> np.ndarray:
        predicted = np.empty_like(odds)
        for fold in np.unique(folds):
            head = fit_head(odds[folds != fold], gold[folds != fold], ensemble.head, keep_labels)
            predicted[folds == fold] = head(odds[folds == fold])
        return predicted

    def gains(predicted: np.ndarray) -> np.ndarray:
        return (predicted.argmax(1) == gold) * 1.0 - (before.argmax(1) == gold)

    predicted = out_of_fold(keep_labels=False)
    if labels_kept := bool(gains(predicted).sum() <= 0):
        predicted = out_of_fold(keep_labels=True)
    fitted = Ensemble(
        formula=ensemble.formula,
        temperature=ensemble.temperature,
        head=fit_head(odds, gold, ensemble.head, labels_kept),
        review_below=Confidence.of(predicted, gold).threshold(target_error),
    )
    return Calibration(
        fitted,
        Scores.of(before, gold, ensemble.review_below),
        Scores.of(predicted, gold, thresholds_out_of_fold(predicted, gold, folds, target_error)),
        bootstrap_interval(gains(predicted), groups),
        labels_kept,
    )
