"""Makes probabilities mean what they say, and finds how sure a verdict must be to act on."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar

from precofact.models.formulas import soften

REVIEW_EVERYTHING = 1.01
_BINS = 10
_FEWEST_CLEARED = 10  # a shorter run of right answers is luck


def log_loss(probabilities: np.ndarray, gold: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(probabilities[..., np.arange(len(gold)), gold], 1e-12)).mean(-1)


def fit_temperature(probabilities: np.ndarray, gold: np.ndarray) -> float:
    def loss(log_temperature: float) -> float:
        return float(log_loss(soften(probabilities, np.exp(log_temperature)), gold))

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 3), method="bounded").x))


@dataclass(frozen=True)
class Confidence:
    """How sure each verdict was, and whether it was right, surest first."""

    sure: np.ndarray
    right: np.ndarray

    @classmethod
    def of(cls, probabilities: np.ndarray, gold: np.ndarray) -> "Confidence":
        order = np.argsort(-probabilities.max(1), kind="stable")
        return cls(probabilities.max(1)[order], (probabilities.argmax(1) == gold)[order])

    def reliability(self) -> list[tuple[float, float, int]]:
        """Mean confidence, accuracy and rows, for each tenth of the scale that has rows."""
        bins = np.minimum(self.sure * _BINS, _BINS - 1).astype(int)
        masks = [bins == number for number in np.unique(bins)]
        return [(self.sure[m].mean(), self.right[m].mean(), int(m.sum())) for m in masks]

    def calibration_error(self) -> float:
        gaps = (abs(sure - right) * rows for sure, right, rows in self.reliability())
        return float(sum(gaps) / len(self.sure))

    def running_error(self) -> np.ndarray:
        """The error rate among the surest 1, 2, 3… rows."""
        return np.cumsum(~self.right) / np.arange(1, len(self.right) + 1)

    def threshold(self, target_error: float) -> float:
        """The lowest confidence at or above which the error rate meets the target."""
        meets = self.running_error() <= target_error
        meets[:-1] &= self.sure[:-1] > self.sure[1:]  # a threshold cannot split a tie
        meets[: _FEWEST_CLEARED - 1] = False
        return float(self.sure[meets][-1]) if meets.any() else REVIEW_EVERYTHING


def assign_folds(groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Rows with the same number in `groups` share a fold."""
    return np.random.default_rng(seed).permutation(groups.max() + 1)[groups] % folds


def thresholds_out_of_fold(
    probabilities: np.ndarray, gold: np.ndarray, folds: np.ndarray, target_error: float
) -> np.ndarray:
    """Each row's, set on the other folds. On its own rows, one meets the target by construction."""
    below = np.empty(len(gold))
    for fold in np.unique(folds):
        others = Confidence.of(probabilities[folds != fold], gold[folds != fold])
        below[folds == fold] = others.threshold(target_error)
    return below
