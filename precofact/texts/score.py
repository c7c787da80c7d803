"""How likely a text is to be supported, if a given claim is its weakest.

The weakest claim alone decides, so that a true text loses nothing by being long.
"""

import math
import re
from functools import cache

import numpy as np
from scipy.special import expit

from precofact import storage
from precofact.evidence.selection import evidence_of
from precofact.evidence.terms import terms
from precofact.records import Label
from precofact.values.comparison import find_telling_values

WEIGHTS_FILE = f"{storage.SHIPPED}text_score.json"
_LEAST_ODDS = 1e-3
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")


def new_words(words: str, documents: tuple[str, ...]) -> set[str]:
    """The terms that no source has."""
    index = evidence_of(documents).statement_index
    return {term for term in terms(words) if not index.has(term)}


def features(words: str, documents: tuple[str, ...], odds: dict[Label, float]) -> dict[str, float]:
    support, neutral, refute = (math.log(max(odds[label], _LEAST_ODDS)) for label in Label)
    new = new_words(words, documents)
    numbers = " ".join(words[value.start : value.end] for value in find_telling_values(words))
    return {
        "bias": 1.0,
        "support": support,
        "neutral": neutral,
        "refute": refute,
        "new_share": len(new) / max(1, len(set(terms(words)))),
        "new_words": math.log1p(len(new)),
        "new_number": float(bool(new & set(terms(numbers)))),
        "new_name": float(bool(new & set(terms(" ".join(_NAME.findall(words)))))),
    }


@cache
def _weights() -> dict[str, float]:
    return storage.read_json(WEIGHTS_FILE)


def claim_score(words: str, documents: tuple[str, ...], odds: dict[Label, float]) -> float:
    found = features(words, documents, odds)
    return float(expit(np.sum([found[name] * weight for name, weight in _weights().items()])))
