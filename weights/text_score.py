"""Fits the weights that turn claims' verdicts into a text's score."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from precofact.records import Row
from precofact.text_records import CheckedClaim, CheckedText, documents_of
from precofact.texts.score import features
from weights.mixture import SEED, read

TEXTS = {"ragtruth": 120, "summedits": 80, "expertqa": 60}
_CLAIM_WEIGHT = 1.0  # of the loss on single claims, where spans tell which ones fail
_STIFFNESS = 1e-3
# More support never lowers a score, and nothing else raises it.
_BOUNDS = {"bias": (None, None), "support": (0, None)}


def text_rows() -> Iterator[Row]:
    for name, count in TEXTS.items():
        for record in random.Random(SEED).sample(read(name), count):
            yield {"text": record.claim, "evidence": record.evidence} | (record.model_extra or {})


@dataclass(frozen=True)
class _Example:
    claims: np.ndarray  # a row of features for each; the weakest decides
    supported: bool


def _fails(claim: CheckedClaim, spans: list[Row]) -> bool:
    return any(span["start"] < claim.end and claim.start < span["end"] for span in spans)


def _log_loss(weights: np.ndarray, examples: list[_Example]) -> float:
    logits = np.array([(example.claims @ weights).min() for example in examples])
    signs = np.array([1 if example.supported else -1 for example in examples])
    return float(np.logaddexp(0, -signs * logits).mean())


def fit(checked: Iterable[CheckedText]) -> dict[str, float]:
    texts, claims, names = [], [], []
    for text in filter(lambda text: text.claims, checked):
        documents = documents_of(text.evidence)
        found = [features(c.claim, documents, c.probabilities or {}) for c in text.claims]
        names, rows = list(found[0]), np.array([list(each.values()) for each in found])
        texts.append(_Example(rows, text.gold_supported))
        if text.gold_spans is not None:
            for claim, row in zip(text.claims, rows, strict=True):
                claims.append(_Example(row[None], not _fails(claim, text.gold_spans)))

    def loss(weights: np.ndarray) -> float:
        held = _STIFFNESS * (weights[1:] ** 2).sum()
        return _log_loss(weights, texts) + _CLAIM_WEIGHT * _log_loss(weights, claims) + held

    bounds = [_BOUNDS.get(name, (None, 0)) for name in names]
    fitted = minimize(loss, np.zeros(len(names)), method="L-BFGS-B", bounds=bounds).x
    return dict(zip(names, fitted.round(4).tolist(), strict=True))
