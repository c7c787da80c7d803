"""Scores for answers. A pair is (predicted, gold)."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from functools import cache

from sacrebleu.metrics import BLEU

_ARTICLES = re.compile(r"\b(?:a|an|the)\b")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


@cache
def _bleu(order: int) -> BLEU:
    return BLEU(tokenize="13a", smooth_method="none", max_ngram_order=order, force=True)


def corpus_bleu(pairs: Sequence[tuple[str, str]], order: int = 4) -> float:
    """As in the paper's Table 2: 13a tokens, no smoothing, from 0 to 1."""
    predicted, gold = zip(*pairs, strict=True)
    return _bleu(order).corpus_score(predicted, [gold]).score / 100


def token_f1(predicted: str, gold: str) -> float:
    """SQuAD's measure. Two empty answers match."""
    ours, theirs = (
        Counter(_ARTICLES.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split())
        for text in (predicted, gold)
    )
    if not ours or not theirs:
        return float(ours == theirs)
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())
