"""One trial of the ensemble search: take a suggested formula, and climb from it.

Scoring a formula takes microseconds and scheduling a trial takes far longer. So each trial
scores hundreds of formulas around its suggestion, in a few array operations.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from precofact.models.formulas import Formula, Probabilities, scores

EXPONENT_RANGE = (0.25, 4.0)  # the authors' own
_WEIGHT_STEPS = np.linspace(0, 1, 21)
_EXPONENT_STEPS = np.geomspace(*EXPONENT_RANGE, 17)
_ROUNDS = 3
_MOST_VALUES = 2**22  # held at once


@dataclass(frozen=True)
class Problem:
    """Rows to choose a formula on."""

    probabilities: Probabilities
    gold: np.ndarray

    def subset(self, rows: np.ndarray) -> "Problem":
        return Problem({name: p[rows] for name, p in self.probabilities.items()}, self.gold[rows])

    def right(self, formula: Formula) -> np.ndarray:
        return formula(self.probabilities).argmax(1) == self.gold


@dataclass(frozen=True)
class Trial:
    formula: Formula
    accuracy: float


Search = Callable[[Sequence[Problem]], list[list[Trial]]]


def shapes(members: Sequence[str]) -> dict[str, tuple[Any, list[str]]]:
    """Each equation with the members that it can combine, by a name for Optuna to choose."""
    found: dict[str, tuple[Any, list[str]]] = {"power": ("power", list(members))}
    for pair in combinations(members, 2):
        for equation in ("label_weighted", "label_power"):
            found[f"{equation} {' '.join(pair)}"] = (equation, list(pair))
    return found


def parameter_count(members: Sequence[str]) -> int:
    return max(3, len(members))


def starting_points(members: Sequence[str]) -> list[dict[str, Any]]:
    """Each member alone, then their plain mean."""
    size = parameter_count(members)
    return [
        {"shape": "power"}
        | {f"weight_{i}": float(weights[i]) for i in range(size)}
        | {f"exponent_{i}": 1.0 for i in range(size)}
        for weights in (*np.eye(size)[: len(members)], np.ones(size))
    ]


def run_trial(problem: Problem, suggestion: dict[str, Any]) -> Trial:
    equation, members = shapes(list(problem.probabilities))[suggestion["shape"]]
    size = len(members) if equation == "power" else 3
    point = np.array(
        [[suggestion[f"{n}_{i}"] for i in range(size)] for n in ("weight", "exponent")]
    )
    axes = [(0, _WEIGHT_STEPS), (1, _EXPONENT_STEPS)]
    if equation == "label_weighted":  # Equation 5 is Equation 6 without exponents
        point[1], axes = 1.0, axes[:1]

    stacked = np.stack([problem.probabilities[name] for name in members])
    # Where every member agrees, a formula seldom overrules them, so climb on the other rows.
    votes = stacked.argmax(-1)
    disputed = (votes != votes[0]).any(0) | (stacked.max(-1).min(0) < 0.9)
    stacked, gold = stacked[:, disputed], problem.gold[disputed]

    def rows_right(points: np.ndarray) -> np.ndarray:
        parts = np.array_split(
            points, min(len(points), 1 + len(points) * stacked.size // _MOST_VALUES)
        )
        labels = [scores(equation, stacked, p[:, 0], p[:, 1]).argmax(-1) for p in parts]
        return (np.concatenate(labels) == gold).sum(-1)

    for _ in range(_ROUNDS):
        before = point
        for column in range(size):
            for row, steps in axes:
                points = np.repeat(point[None], len(steps) + 1, axis=0)
                points[1:, row, column] = steps
                point = points[rows_right(points).argmax()]  # the first is where we stand
        if (point == before).all():
            break

    weights, exponents = point.tolist()
    if equation == "power" and any(weights):  # a member with no weight need never be loaded
        used = [i for i, weight in enumerate(weights) if weight]
        members, weights, exponents = ([v[i] for i in used] for v in (members, weights, exponents))
    formula = Formula(equation=equation, members=members, weights=weights, exponents=exponents)
    return Trial(formula, float(problem.right(formula).mean()))
