"""Scales features by the training data's range, so that one record can be served alone."""

from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import BaseModel

from precofact.schema.spec import Scaling


class Scaler(BaseModel):
    scaling: Scaling = "none"
    low: list[float] = []
    high: list[float] = []

    @classmethod
    def fit(cls, scaling: Scaling, rows: Iterable[Sequence[float]]) -> "Scaler":
        low, high = np.array(np.inf), np.array(-np.inf)
        for row in rows:
            low, high = np.minimum(low, row), np.maximum(high, row)
        return cls(scaling=scaling, low=low.tolist(), high=high.tolist())

    def __call__(self, features: np.ndarray) -> np.ndarray:
        if self.scaling == "none":
            return features
        low, high = np.array(self.low), np.array(self.high)
        unit = (features.clip(low, high) - low) / np.where(high > low, high - low, 1)
        return unit if self.scaling == "0..1" else 2 * unit - 1
