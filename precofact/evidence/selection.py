"""Ranks sentences against a query, and packs the best into a token budget."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice, pairwise

import numpy as np

from precofact.evidence.sentences import cut_at_spaces, split_sentences
from precofact.evidence.terms import terms
from precofact.records import Span

CountTokens = Callable[[str], int]

COVERED_DISCOUNT = 0.5  # what a query term is still worth once a chosen sentence has it
PHRASE_WEIGHT = 0.7  # of two query terms side by side, against the rarer of the two
CONTEXT_WEIGHT = 0.2  # of a term in the next sentence or the last, which a pronoun may stand for
LENGTH_PENALTY = 0.15
MAX_CHARACTERS_PER_TOKEN = 24  # longer text cannot fit, and is not worth tokenising to see
RESTATES = 0.5  # of the query's words
_CANDIDATES = 16
_MISSES_BEFORE_FULL = 4


class Evidence:
    """A record's documents, split and indexed at most once for all its questions."""

    def __init__(self, documents: tuple[str, ...]) -> None:
        self.documents = documents

    @cached_property
    def sentences(self) -> list[tuple[int, int, int]]:
        return [
            (document, start, end)
            for document, text in enumerate(self.documents)
            for start, end in split_sentences(text)
        ]

    @cached_property
    def _index(self) -> tuple[dict[str, list[int]], np.ndarray]:
        """The sentences that hold each term or pair of terms, and each sentence's length."""
        postings = defaultdict(list)
        lengths = []
        for number, (document, start, end) in enumerate(self.sentences):
            words = terms(self.documents[document][start:end])
            lengths.append(len(words))
            for term in {*words, *map(" ".join, pairwise(words))}:
                postings[term].append(number)
        return dict(postings), np.array(lengths)

    def span(self, sentence: int) -> Span:
        return Span.of(self.documents, *self.sentences[sentence])

    def whole(self) -> list[Span]:
        return [
            Span.of(self.documents, document, start, end)
            for document, text in enumerate(self.documents)
            for start, end in cut_at_spaces(text, 0, len(text), len(text))
        ]

    def fits(self, budget: int, count: CountTokens) -> bool:
        if sum(map(len, self.documents)) > budget * MAX_CHARACTERS_PER_TOKEN:
            return False
        return count(join_passages(self.whole())) <= budget

    def _matches(self, query: str) -> tuple[np.ndarray, np.ndarray]:
        """Which sentence holds which query term, as (terms, sentences), and each term's weight."""
        postings, _ = self._index
        words, total = terms(query), len(self.sentences)
        weights = {w: math.log(1 + total / len(postings[w])) for w in words if w in postings}
        for first, second in pairwise(words):
            if (phrase := f"{first} {second}") in postings:
                weights[phrase] = PHRASE_WEIGHT * min(weights[first], weights[second])
        held = np.zeros((len(weights), total), dtype=np.float32)
        for row, term in zip(held, weights, strict=True):
            row[postings[term]] = 1
        return held, np.array(list(weights.values()), dtype=np.float32)

    def coverage(self, query: str) -> np.ndarray:
        """For each sentence, the share of the query's content words that it holds."""
        postings, _ = self._index
        words = set(terms(query))
        shares = np.zeros(len(self.sentences))
        for word in words:
            shares[postings.get(word, [])] += 1 / len(words)
        return shares

    def ranked(self, query: str) -> Iterator[int]:
        """Sentences, best first. Each next one is judged by what it adds to those before it."""
        held, weights = self._matches(query)
        beside = np.zeros_like(held)
        beside[:, 1:] = held[:, :-1]
        beside[:, :-1] += held[:, 1:]
        credit = np.maximum(held, CONTEXT_WEIGHT * np.minimum(beside, 1))
        lengths = self._index[1]
        # The opening names the subject, so ties, and queries that match nothing, go to it.
        scale = (1 + lengths) ** -LENGTH_PENALTY
        open_sentences = np.ones(len(lengths), dtype=bool)
        for _ in lengths:
            best = int(np.where(open_sentences, (weights @ credit) * scale, -1).argmax())
            yield best
            open_sentences[best] = False
            weights = np.where(held[:, best] > 0, weights * COVERED_DISCOUNT, weights)

    def select(self, query: str, budget: int, count: CountTokens, fill: bool = True) -> list[Span]:
        """The best sentences that fit `budget` tokens, in document order, neighbours joined.

        Without `fill`, room is left unused rather than given to a sentence that neither brings a
        new word of the query nor restates most of it. Such sentences distract a verdict model.
        """
        wanted = set(terms(query))
        unmet = set(wanted)
        chosen: dict[str, Span] = {}  # by text: a repeated sentence is read once
        room, misses = budget, 0
        for number in islice(self.ranked(query), budget if fill else _CANDIDATES):
            sentence = self.span(number)
            held = wanted.intersection(terms(sentence.text))
            adds = fill or not chosen or held & unmet or len(held) >= RESTATES * len(wanted)
            if sentence.text in chosen or not adds:
                continue
            cost = count(" " + sentence.text)
            if cost <= room or not chosen:  # the best one is read even if it must be cut
                chosen[sentence.text] = sentence
                room -= cost
                unmet -= held
            elif (misses := misses + 1) == _MISSES_BEFORE_FULL:
                break
        return merge_passages(self.documents, chosen.values())


@lru_cache(maxsize=64)
def evidence_of(documents: tuple[str, ...]) -> Evidence:
    return Evidence(documents)


def merge_passages(documents: tuple[str, ...], spans: Iterable[Span]) -> list[Span]:
    """In document order, with spans that overlap or touch across white space made one."""
    merged: list[tuple[int, int, int]] = []
    for document, start, end in sorted((s.document, s.start, s.end) for s in spans):
        if merged and merged[-1][0] == document:
            _, last_start, last_end = merged[-1]
            if not documents[document][last_end:start].strip():
                merged[-1] = (document, last_start, max(last_end, end))
                continue
        merged.append((document, start, end))
    return [Span.of(documents, *span) for span in merged]


def join_passages(passages: Iterable[Span]) -> str:
    """The text that a model reads. Each passage starts one character after the last one's end."""
    return " ".join(passage.text for passage in passages)


def first_characters(passages: Iterable[Span], limit: int) -> list[Span]:
    """The passages that make up `join_passages(passages)[:limit]`."""
    kept = []
    for passage in passages:
        if limit <= 0:
            break
        text = passage.text[:limit]
        kept.append(passage.model_copy(update={"end": passage.start + len(text), "text": text}))
        limit -= len(text) + 1
    return kept
