"""Which of some texts hold which words of a query."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from precofact.language.terms import terms

COVERED_DISCOUNT = 0.5  # what a query term is still worth once a chosen text has it
PHRASE_WEIGHT = 0.7  # of two query terms side by side, against the rarer of the two
CONTEXT_WEIGHT = 0.2  # of a term in the next text or the last, which a pronoun may stand for
LENGTH_PENALTY = 0.15


class WordIndex:
    """Its work is in proportion to the words that match, not to terms times texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        postings = defaultdict(list)
        lengths = []
        for number, text in enumerate(texts):
            words = terms(text)
            lengths.append(len(words))
            for term in {*words, *map(" ".join, pairwise(words))}:
                postings[term].append(number)
        self._postings = dict(postings)
        self._numbers = [term for term in postings if term[0].isdigit() and " " not in term]
        self._lengths = np.array(lengths)

    def has(self, term: str) -> bool:
        return term in self._postings

    def _rarity(self, word: str) -> float:
        return math.log(1 + len(self._lengths) / len(self._postings[word]))

    def _weights(self, query: str) -> dict[str, float]:
        words = terms(query)
        weights = {word: self._rarity(word) for word in words if word in self._postings}
        for first, second in pairwise(words):
            if (phrase := f"{first} {second}") in self._postings:
                weights[phrase] = PHRASE_WEIGHT * min(weights[first], weights[second])
        return weights

    def coverage(self, query: str) -> np.ndarray:
        """For each text, the share of the query's content words that it holds."""
        words = set(terms(query))
        shares = np.zeros(len(self._lengths))
        for word in words:
            shares[self._postings.get(word, [])] += 1
        return shares / max(1, len(words))

    def weighted_coverage(self, query: str) -> np.ndarray:
        """The same, with rare words and pairs of words counting for most."""
        weights, shares = self._weights(query), np.zeros(len(self._lengths))
        for term, weight in weights.items():
            shares[self._postings[term]] += weight
        return shares / (sum(weights.values()) or 1)

    def holding_any(self, *wanted: str) -> list[int]:
        return sorted({at for term in wanted for at in self._postings.get(term, ())})

    def holding(self, number: re.Pattern[str]) -> list[int]:
        """The texts with a term that matches."""
        return self.holding_any(*filter(number.fullmatch, self._numbers))

    def _credit(self, term: str) -> tuple[np.ndarray, np.ndarray]:
        """The texts that get credit for a term, and how much."""
        held = np.array(self._postings[term])
        beside = np.setdiff1d(np.r_[held - 1, held + 1], np.r_[held, -1, len(self._lengths)])
        return np.r_[held, beside], np.r_[np.ones(len(held)), np.full(len(beside), CONTEXT_WEIGHT)]

    def ranked(self, query: str) -> Iterator[int]:
        """Texts, best first. Each next one is judged by what it adds to those before it."""
        found, total = self._weights(query), len(self._lengths)
        weights = np.array(list(found.values()))
        credits = [self._credit(term) for term in found]
        texts = np.concatenate([[], *(texts for texts, _ in credits)]).astype(int)
        shares = np.concatenate([[], *(shares for _, shares in credits)])
        term_of = np.repeat(np.arange(len(found)), [len(texts) for texts, _ in credits])
        # The opening names the subject, so ties, and queries that match nothing, go to it.
        scale = (1 + self._lengths) ** -LENGTH_PENALTY
        unchosen = np.ones(total, dtype=bool)
        for _ in range(total):
            scores = np.bincount(texts, weights[term_of] * shares, total) * scale
            best = int(np.where(unchosen, scores, -1).argmax())
            yield best
            unchosen[best] = False
            weights[term_of[(texts == best) & (shares == 1)]] *= COVERED_DISCOUNT
