"""How likely a text is to be supported, if a given claim is its weakest.

The weakest claim alone decides, so that a true text loses nothing by being long.
"""

import re
from functools import cache

import numpy as np
from scipy.special import expit, logit

from precofact.io import storage
from precofact.language.terms import terms
from precofact.language.values.comparing import find_telling_values
from precofact.retrieval.evidence import evidence_of
from precofact.schema.labels import Label

WEIGHTS_FILE = f"{storage.SHIPPED}text_score.json"
_LEAST_ODDS = 1e-3
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")


def features(words: str, documents: tuple[str, ...], odds: dict[Label, float]) -> dict[str, float]:
    """Only Support counts: given Refute as well, a fit learns to pass what is merely baseless."""
    index = evidence_of(documents).statement_index

    def any_new(parts: list[str]) -> float:
        return float(not all(map(index.has, terms(" ".join(parts)))))

    return {
        "bias": 1.0,
        "support": float(logit(np.clip(odds[Label.SUPPORT], _LEAST_ODDS, 1 - _LEAST_ODDS))),
        "new_number": any_new([words[v.start : v.end] for v in find_telling_values(words)]),
        "new_name": any_new(_NAME.findall(words)),
    }


@cache
def _weights() -> dict[str, float]:
    return storage.read_json(WEIGHTS_FILE)


def claim_score(words: str, documents: tuple[str, ...], odds: dict[Label, float]) -> float:
    found = features(words, documents, odds)
    return float(expit(np.sum([found[name] * weight for name, weight in _weights().items()])))
