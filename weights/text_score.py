"""Fits the weights that turn claims' verdicts into a text's score."""

import random
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.optimize import minimize

from precofact.pipeline.score import features
from precofact.schema.checked import CheckedText
from precofact.schema.records import Row
from precofact.schema.texts import documents_of
from weights.mixture import SEED, read

TEXTS = {"ragtruth": 120, "summedits": 80, "expertqa": 60}
_STIFFNESS = 1e-3
# More support never lowers a score, and nothing else raises it.
_BOUNDS = {"bias": (None, None), "support": (0, None)}


def text_rows() -> Iterator[Row]:
    for name, count in TEXTS.items():
        for record in random.Random(SEED).sample(read(name), count):
            yield {"text": record.claim, "evidence": record.evidence} | (record.model_extra or {})


def fit(checked: Iterable[CheckedText]) -> dict[str, float]:
    """Logistic regression, in which a text's logit is the least of its claims'."""
    texts = [text for text in checked if text.claims]
    found = [
        [features(c.claim, documents_of(text.evidence), c.probabilities or {}) for c in text.claims]
        for text in texts
    ]
    names = list(found[0][0])
    inputs = [np.array([list(claim.values()) for claim in claims]) for claims in found]
    signs = np.array([1 if text.gold_supported else -1 for text in texts])

    def loss(weights: np.ndarray) -> float:
        logits = np.array([(claims @ weights).min() for claims in inputs])
        return np.logaddexp(0, -signs * logits).mean() + _STIFFNESS * (weights[1:] ** 2).sum()

    bounds = [_BOUNDS.get(name, (None, 0)) for name in names]
    fitted = minimize(loss, np.zeros(len(names)), method="L-BFGS-B", bounds=bounds).x
    return dict(zip(names, fitted.round(4).tolist(), strict=True))
