"""Ranks sentences against a query, and packs the best into a token budget."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice

from cachetools import LRUCache, cached

from precofact.language.figures import Figure, figure_in
from precofact.language.sentences import cut_at_spaces, split_sentences
from precofact.language.statements import Statement, correction_in, split_statements
from precofact.language.tables import parse_cell
from precofact.language.terms import terms
from precofact.retrieval.ranking import WordIndex
from precofact.schema.verdicts import Span

CountTokens = Callable[[str], int]

MAX_CHARACTERS_PER_TOKEN = 24  # longer text cannot fit, and is not worth tokenising to see
RESTATES = 0.5  # of the query's words
_CANDIDATES = 16
_MISSES_BEFORE_FULL = 4
CACHE_BYTES = 2**27
_INDEX_BYTES_PER_CHARACTER = 64  # the most that ordinary prose takes, with both its indexes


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
    def sentence_index(self) -> WordIndex:
        return WordIndex(self.documents[at][start:end] for at, start, end in self.sentences)

    @cached_property
    def statements(self) -> list[tuple[int, int, Statement]]:
        """Each with its document, and the number of that document's first statement."""
        found: list[tuple[int, int, Statement]] = []
        for document, text in enumerate(self.documents):
            first = len(found)
            found += [(document, first, statement) for statement in split_statements(text)]
        return found

    @cached_property
    def statement_index(self) -> WordIndex:
        return WordIndex(statement.text for _, _, statement in self.statements)

    @cached_property
    def label_index(self) -> WordIndex:
        """The same without tables' captions, which every cell repeats."""
        texts = [statement.text for _, _, statement in self.statements]
        own = [t.partition("; ")[2] if t.count("; ") > 1 and parse_cell(t) else t for t in texts]
        return self.statement_index if own == texts else WordIndex(own)

    @cached_property
    def figures(self) -> list[Figure]:
        """The cells of its tables."""
        texts = dict.fromkeys(found.text for _, _, found in self.statements if "; " in found.text)
        return list(filter(None, map(figure_in, texts)))

    @cached_property
    def corrections(self) -> dict[int, set[str]]:
        """The words of each statement that is a notice of one."""
        texts = {
            number: self.statements[number][2].text
            for number in self.statement_index.holding_any("correct", "retract")
        }
        return {number: set(terms(correction_in(text))) for number, text in texts.items()}

    def span_of(self, statement: int) -> Span:
        document, _, found = self.statements[statement]
        return Span.of(self.documents, document, found.start, found.end)

    def statements_in(self, span: Span) -> list[tuple[int, int, Statement]]:
        """Those that overlap it."""
        found = self.statements
        first = bisect_right(found, (span.document, span.start), key=lambda s: (s[0], s[2].end))
        after = bisect_left(found, (span.document, span.end), key=lambda s: (s[0], s[2].start))
        return found[first:after]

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

    def select(self, query: str, budget: int, count: CountTokens, fill: bool = True) -> list[Span]:
        """The best sentences that fit `budget` tokens, in document order, neighbours joined.

        Without `fill`, room is left unused rather than given to a sentence that neither brings a
        new word of the query nor restates most of it. Such sentences distract a verdict model.
        """
        wanted = set(terms(query))
        unmet = set(wanted)
        chosen: dict[str, Span] = {}  # by text: a repeated sentence is read once
        room, misses = budget, 0
        for number in islice(self.sentence_index.ranked(query), budget if fill else _CANDIDATES):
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


def _bytes_of(evidence: Evidence) -> int:
    # The largest record must fit too, alone: each of its questions would index it again.
    characters = sum(map(len, evidence.documents)) + 100
    return min(characters * _INDEX_BYTES_PER_CHARACTER, CACHE_BYTES)


# A source is also read apart. In one cache, it and the whole evidence would evict each other.
CACHES: list[LRUCache] = [LRUCache(CACHE_BYTES, _bytes_of) for _ in range(2)]
_of_one, _of_several = (
    cached(cache, lock=threading.Lock())(lambda documents: Evidence(documents)) for cache in CACHES
)


def evidence_of(documents: tuple[str, ...]) -> Evidence:
    return (_of_one if len(documents) == 1 else _of_several)(documents)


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
