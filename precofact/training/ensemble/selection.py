"""Decides whether an ensemble is worth having, by cross-validating the whole search."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from precofact.models.formulas import Ensemble, Formula
from precofact.schema import spec
from precofact.schema.errors import PrecofactError
from precofact.training.ensemble.bootstrap import bootstrap_interval
from precofact.training.ensemble.calibration import (
    Confidence,
    assign_folds,
    fit_temperature,
    thresholds_out_of_fold,
)
from precofact.training.ensemble.trials import Problem, Search, Trial


class Findings(BaseModel):
    """What the search found. All but `members` and `trials` are out of fold."""

    rows: int
    members: dict[str, float]  # accuracy
    trials: list[float]  # accuracy of each trial on all rows, which flatters it
    best_formula: Formula | None
    gain: float  # of the search over choosing the best single member
    gain_interval: tuple[float, float]
    fell_back: bool
    accuracy: float
    calibration_error: float
    target_error: float
    cleared: float  # the share of rows that need no review
    cleared_error: float | None


class TunedEnsemble(Ensemble, frozen=True):
    findings: Findings

    def summary(self) -> str:
        found, (low, high) = self.findings, self.findings.gain_interval
        gain = f"{found.gain:+.3f} out of fold (95% interval {low:+.3f} to {high:+.3f})"
        members = ", ".join(self.formula.members)
        if len(found.members) == 1:
            choice = f"There is one member, {members}, so nothing to search."
        elif found.fell_back:
            choice = f"No ensemble is clearly better: {gain}. Using {members} alone."
        else:
            choice = f"The ensemble of {members} gains {gain} over the best single member."
        return (
            f"{choice}\nAt a target error of {found.target_error:.0%}, {found.cleared:.0%} of rows "
            f"need no review. Calibration error is {found.calibration_error:.3f}."
        )


@dataclass(frozen=True)
class Selection:
    ensemble: TunedEnsemble
    out_of_fold: np.ndarray  # calibrated probabilities
    review_below: list[float]  # for each row, as the other folds would have set it


def _best_single(problem: Problem) -> Formula:
    singles = [Formula.mean([name]) for name in problem.probabilities]
    return max(singles, key=lambda formula: problem.right(formula).sum())


def _calibrated(formula: Formula, problem: Problem) -> Ensemble:
    temperature = fit_temperature(formula(problem.probabilities), problem.gold)
    return Ensemble(formula=formula, temperature=temperature)


def _out_of_fold(problem: Problem, folds: np.ndarray, chosen: Iterable[Formula]) -> np.ndarray:
    predicted = np.empty((len(folds), 3))
    for fold, formula in zip(np.unique(folds), chosen, strict=True):
        seen, held_out = problem.subset(folds != fold), problem.subset(folds == fold)
        predicted[folds == fold] = _calibrated(formula, seen)(held_out.probabilities)
    return predicted


def _best(trials: list[Trial]) -> Formula:
    return max(trials, key=lambda trial: trial.accuracy).formula


def check_enough_claims(claims: int, settings: spec.Search) -> None:
    if claims < settings.folds:
        raise PrecofactError(
            f"{settings.folds}-fold cross-validation needs as many different claims in the "
            f"validation rows, and there are {claims}"
        )


def select_ensemble(
    problem: Problem, groups: np.ndarray, search: Search, settings: spec.Search, seed: int
) -> Selection:
    """Rows with the same number in `groups` stay in one fold."""
    check_enough_claims(groups.max() + 1, settings)
    folds = assign_folds(groups, settings.folds, seed)
    seen = [problem.subset(folds != fold) for fold in np.unique(folds)]
    alone = combined = _out_of_fold(problem, folds, map(_best_single, seen))
    trials: list[Trial] = []
    best_formula = None
    if len(problem.probabilities) > 1:
        *by_fold, trials = search([*seen, problem])
        combined, best_formula = _out_of_fold(problem, folds, map(_best, by_fold)), _best(trials)
    gains = (combined.argmax(1) == problem.gold) * 1.0 - (alone.argmax(1) == problem.gold)
    interval = bootstrap_interval(gains, groups)

    formula, predicted = _best_single(problem), alone
    if best_formula and interval[0] > 0:
        formula, predicted = best_formula, combined
    confidence = Confidence.of(predicted, problem.gold)
    threshold = confidence.threshold(settings.target_error)
    below = thresholds_out_of_fold(predicted, problem.gold, folds, settings.target_error)
    cleared = (predicted.argmax(1) == problem.gold)[predicted.max(1) >= below]
    findings = Findings(
        rows=len(groups),
        members={n: problem.right(Formula.mean([n])).mean() for n in problem.probabilities},
        trials=[trial.accuracy for trial in trials],
        best_formula=best_formula,
        gain=gains.mean(),
        gain_interval=interval,
        fell_back=formula is not best_formula,
        accuracy=confidence.right.mean(),
        calibration_error=confidence.calibration_error(),
        target_error=settings.target_error,
        cleared=len(cleared) / len(groups),
        cleared_error=1 - cleared.mean() if len(cleared) else None,
    )
    temperature = _calibrated(formula, problem).temperature
    tuned = TunedEnsemble(
        formula=formula, temperature=temperature, review_below=threshold, findings=findings
    )
    return Selection(tuned, predicted, below.tolist())
