"""The features that need no model: 55 counts, and three similarities of each pairing."""

import math
import re
import string
from collections import Counter

from rapidfuzz import fuzz, utils
from rouge_score.rouge_scorer import RougeScorer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from precofact.language.sentences import split_sentences
from precofact.models.features.names import COUNTS, is_blank, pairs_of, texts_of
from precofact.schema.cases import Case

_QUOTED = re.compile(r'"([^"]{0,1000})"|“([^“”]{0,1000})”')  # bounded, so the time is linear
_HASHTAG, _MENTION = re.compile(r"(?<!\w)#\w"), re.compile(r"(?<!\w)@\w")
_ROUGE = RougeScorer(["rouge1"])
_tfidf_terms = TfidfVectorizer().build_analyzer()
_IDF_OF_UNSHARED = 1 + math.log(3 / 2)  # scikit-learn's, for a term in one of two documents


def count(text: str) -> list[int]:
    """In the order of `COUNTS`."""
    words = text.split()
    return [
        len(text),
        len(words),
        sum(map(str.isupper, text)),
        sum(map(str.isupper, words)),
        sum(map(text.count, string.punctuation)),
        sum(len((straight + curly).split()) for straight, curly in _QUOTED.findall(text)),
        len(split_sentences(text)),
        len(set(words)),
        len(_HASHTAG.findall(text)),
        len(_MENTION.findall(text)),
        sum(word.lower().strip(string.punctuation) in ENGLISH_STOP_WORDS for word in words),
    ]


def tfidf_cosine(first: str, second: str) -> float:
    """What a TfidfVectorizer fitted on just these two gives, without a millisecond to fit one."""
    a, b = Counter(_tfidf_terms(first)), Counter(_tfidf_terms(second))

    def norm(own: Counter[str], other: Counter[str]) -> float:
        return math.hypot(*(n if t in other else n * _IDF_OF_UNSHARED for t, n in own.items()))

    shared = sum(n * b[term] for term, n in a.items())
    return shared / (norm(a, b) * norm(b, a)) if shared else 0.0


_SIMILARITIES = {
    "fuzz": lambda a, b: fuzz.token_sort_ratio(a, b, processor=utils.default_process) / 100,
    "tfidf": tfidf_cosine,
    "rouge": lambda a, b: _ROUGE.score(a, b)["rouge1"].recall,  # of the claim's words
}


def lexical_features(case: Case) -> dict[str, float]:
    features: dict[str, float] = {}
    for name, texts in texts_of(case).items():
        counts = [count(text) for text in texts]
        features |= {f"{name}_{kind}": sum(c[i] for c in counts) for i, kind in enumerate(COUNTS)}
    for pairing, pairs in pairs_of(case).items():
        for name, similarity in _SIMILARITIES.items():
            total = sum(similarity(*pair) for pair in pairs if not is_blank(pair))
            features[f"{pairing}_{name}"] = total / max(1, len(pairs))
    return features
