"""All the features in one process, for serving. On Ray Data the two halves run apart."""

from collections.abc import Sequence

import numpy as np

from precofact.features.lexical import lexical_features
from precofact.features.names import NAMES
from precofact.features.semantic import SemanticFeatures
from precofact.recipes import schema
from precofact.records import Case


class FeatureExtractor:
    def __init__(self, settings: schema.Features) -> None:
        self._semantic = SemanticFeatures(settings)

    def __call__(self, cases: Sequence[Case]) -> np.ndarray:
        rows = [
            lexical_features(case) | semantic
            for case, semantic in zip(cases, self._semantic(cases), strict=True)
        ]
        return np.array([[row[name] for name in NAMES] for row in rows], dtype=np.float64)
