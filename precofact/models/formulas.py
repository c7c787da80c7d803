"""Equations 5 to 8, and the calibrated ensemble that a bundle stores."""

from collections.abc import Mapping, Sequence
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field, NonNegativeFloat, PositiveFloat, model_validator

Probabilities = Mapping[str, np.ndarray]  # by member: (rows, 3)
Equation = Literal["label_weighted", "label_power", "power"]  # Eq. 5, Eq. 6, Eq. 7 and 8

UNTUNED_REVIEW_BELOW = 0.8
_TINY = 1e-30
_LEAST_ODDS = 1e-6  # a prompted model may say 0%


def scores(
    equation: Equation, stacked: np.ndarray, weights: np.ndarray, exponents: np.ndarray
) -> np.ndarray:
    """Unnormalised (..., rows, 3) from (members, rows, 3), for any batch of parameters (..., n)."""
    if equation == "power":
        return (weights[..., None, None] * stacked ** exponents[..., None, None]).sum(-3)
    weights, exponents = weights[..., None, :], exponents[..., None, :]
    return weights * stacked[0] ** exponents + (1 - weights) * stacked[1] ** (1 / exponents)


def normalise(values: np.ndarray) -> np.ndarray:
    values = np.maximum(values, _TINY)
    return values / values.sum(-1, keepdims=True)


def soften(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    """Temperature scaling. It never changes which label wins."""
    logits = np.log(np.maximum(probabilities, _TINY)) / temperature
    return normalise(np.exp(logits - logits.max(-1, keepdims=True)))


class Formula(BaseModel, frozen=True, extra="forbid"):
    """Weights and exponents go by member for `power`, and by label for the other two."""

    equation: Equation
    members: list[str] = Field(min_length=1)
    weights: list[NonNegativeFloat]
    exponents: list[PositiveFloat]

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        size = len(self.members) if self.equation == "power" else 3
        if len(self.weights) != size or len(self.exponents) != size:
            raise ValueError(f"{self.equation} takes {size} weights and {size} exponents here")
        if self.equation != "power" and len(self.members) != 2:
            raise ValueError(f"{self.equation} combines exactly two members")
        return self

    @classmethod
    def mean(cls, members: Sequence[str]) -> "Formula":
        ones = [1.0] * len(members)
        return cls(equation="power", members=list(members), weights=ones, exponents=ones)

    def __call__(self, probabilities: Probabilities) -> np.ndarray:
        stacked = np.stack([probabilities[name] for name in self.members])
        weights, exponents = np.array(self.weights), np.array(self.exponents)
        return normalise(scores(self.equation, stacked, weights, exponents))


def centred_logits(probabilities: np.ndarray) -> np.ndarray:
    logits = np.log(np.maximum(probabilities, _LEAST_ODDS))
    return logits - logits.mean(-1, keepdims=True)


Triple = tuple[float, float, float]


class Head(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """A last linear step over the logits. Unlike a temperature, it can change a label."""

    weights: tuple[Triple, Triple, Triple]  # a row for each label that comes out
    bias: Triple

    def __call__(self, probabilities: np.ndarray) -> np.ndarray:
        logits = centred_logits(probabilities) @ np.array(self.weights).T + self.bias
        return normalise(np.exp(logits - logits.max(-1, keepdims=True)))


class Cascade(BaseModel, frozen=True, extra="forbid"):
    """A small model that was fitted to stand in for this ensemble, where it is sure."""

    model: str
    adapter: str | None
    head: Head
    settles_from: float  # its winning label's probability
    review_below: float


class Ensemble(BaseModel, frozen=True):
    formula: Formula
    temperature: PositiveFloat = 1.0
    head: Head | None = Field(default=None, exclude_if=lambda head: head is None)
    review_below: float = UNTUNED_REVIEW_BELOW  # the winning label's probability
    cascade: Cascade | None = Field(default=None, exclude_if=lambda cascade: cascade is None)

    def __call__(self, probabilities: Probabilities) -> np.ndarray:
        softened = soften(self.formula(probabilities), self.temperature)
        return self.head(softened) if self.head else softened
