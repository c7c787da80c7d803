"""Finds given words in long sources, whatever their case, typography and hyphenation."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate, groupby, product
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

CODE = re.compile(r"[A-Za-z0-9]+(?:[-_/.‐‑][A-Za-z0-9]+)*")

# "can't" and "3.5" are each one word; "Apple's" is two, so that "Apple" is found in it.
_WORD = re.compile(r"[^\W_]+(?:(?:[\u0300-\u036f]|['’](?![sS]\b)|(?<=\d)[.,](?=\d))[^\W_]+)*|[&%]")
_UNSPOKEN = re.compile(r"['’,\u0300-\u036f]")
_SPOKEN = {"&": "and", "%": "percent"}
_PLACES = 8  # that are looked at closely
_SLACK = range(-4, 5)  # words by which either end of a near place may move
_NEAR_WORDS, _NEAR_CODE = 60, 70  # likeness of the letters, out of 100


class Word(NamedTuple):
    plain: str
    start: int
    end: int


Difference = tuple[list[Word], int, list[Word]]  # our words, a document, and its words


@lru_cache(maxsize=100_000)
def _plain(word: str) -> str:
    return _SPOKEN.get(word) or _UNSPOKEN.sub("", unicodedata.normalize("NFKD", word).casefold())


def words_of(text: str, start: int, end: int) -> list[Word]:
    return [Word(_plain(match[0]), *match.span()) for match in _WORD.finditer(text, start, end)]


def _letters(words: list[Word]) -> str:
    return "".join(word.plain for word in words)


class Wording:
    """The sources' words, run together: "co-operate" is then "cooperate", on one line or two."""

    def __init__(self, documents: tuple[str, ...]) -> None:
        self._documents = documents
        self._words: list[str] = []
        self._firsts = [0]  # each document's first word
        for document in documents:
            self._words += map(_plain, _WORD.findall(document))
            self._firsts.append(len(self._words))
        self._letters = "".join(self._words)
        self._edges = [0, *accumulate(map(len, self._words))]
        self._spans: dict[int, np.ndarray] = {}

    def has(self, pieces: list[list[Word]]) -> bool:
        """Whether one document has them all, in this order."""
        wanted = [_letters(piece) for piece in pieces]
        for document in range(len(self._documents)):
            at, end = (self._edges[first] for first in self._firsts[document : document + 2])
            if all((at := self._end_of(letters, at, end)) >= 0 for letters in wanted):
                return True
        return False

    def _end_of(self, letters: str, start: int, end: int) -> int:
        while (start := self._letters.find(letters, start, end)) >= 0:
            ends = (start, start + len(letters))
            if all(self._edges[bisect_left(self._edges, edge)] == edge for edge in ends):
                return ends[1]  # whole words: "legal" is not in "illegal"
            start += 1
        return -1

    def nearest(self, piece: list[Word]) -> list[Difference]:
        """How the place that is most like these words differs. Empty if none is near."""
        ours = [word.plain for word in piece]
        places = [self._aligned(ours, middle) for middle in self._likely_places(ours)]
        if not places:
            return []
        edits, _, document, first, last = min(places)
        likeness = fuzz.ratio("".join(ours), "".join(self._words[first:last]))
        if likeness < _NEAR_WORDS or edits > len(ours) / 2:
            return []
        theirs = self._located(document, first, last)
        return [(mine, document, other) for mine, other in _differing(piece, theirs)]

    @cached_property
    def _numbered(self) -> tuple[dict[str, int], np.ndarray, np.ndarray]:
        numbers = {word: number for number, word in enumerate(dict.fromkeys(self._words))}
        text = np.array([numbers[word] for word in self._words], dtype=np.int32)
        return numbers, text, np.bincount(text)

    def _likely_places(self, ours: list[str]) -> list[int]:
        """The words around which most of ours stand, rare ones counting for more."""
        numbers, text, counts = self._numbered
        known = [numbers[word] for word in ours if word in numbers]
        if not known:
            return []
        weights = np.zeros(len(numbers))
        weights[known] = np.log1p(len(text) / counts[known])
        each, size = weights[text], len(ours)
        scores = np.convolve(each, np.ones(2 * size - 1))[size - 1 :][: len(text)] * (each > 0)
        places: list[int] = []
        while len(places) < _PLACES and scores[best := int(scores.argmax())] > 0:
            places.append(best)
            scores[max(0, best - size) : best + size] = 0
        return places

    def _aligned(self, ours: list[str], middle: int) -> tuple[int, int, int, int, int]:
        """The run of words around `middle` that is fewest edits from ours, and those edits."""
        document = bisect_right(self._firsts, middle) - 1
        low = max(self._firsts[document], middle - 2 * len(ours))
        high = min(self._firsts[document + 1], middle + 2 * len(ours))
        rough = fuzz.partial_ratio_alignment(ours, self._words[low:high])
        assert rough
        firsts = {max(low, low + rough.dest_start + shift) for shift in _SLACK}
        lasts = {min(high, low + rough.dest_end + shift) for shift in _SLACK}
        # Of runs as few edits away, the longest shows what stands where our word does not.
        return min(
            (
                Levenshtein.distance(ours, self._words[first:last]),
                first - last,
                document,
                first,
                last,
            )
            for first, last in product(firsts, lasts)
        )

    def _located(self, document: int, first: int, last: int) -> list[Word]:
        if document not in self._spans:
            matches = _WORD.finditer(self._documents[document])
            self._spans[document] = np.fromiter(map(re.Match.span, matches), dtype=(np.int64, 2))
        origin = self._firsts[document]
        spans = self._spans[document][first - origin : last - origin].tolist()
        return [
            Word(word, *span) for word, span in zip(self._words[first:last], spans, strict=True)
        ]

    @cached_property
    def _codes(self) -> dict[str, tuple[int, int, int]]:
        codes: dict[str, tuple[int, int, int]] = {}
        for document, text in enumerate(self._documents):
            for code in CODE.finditer(text):
                if not code[0].isalpha() and re.search(r"\d", code[0]):
                    codes.setdefault(code[0].lower(), (document, *code.span()))
        return codes

    def nearest_code(self, code: str) -> tuple[int, int, int] | None:
        """The document, start and end of the identifier that is most like this one."""
        best = process.extractOne(
            code.lower(), self._codes.keys(), scorer=fuzz.ratio, score_cutoff=_NEAR_CODE
        )
        return self._codes[best[0]] if best else None


def _differing(ours: list[Word], theirs: list[Word]) -> list[tuple[list[Word], list[Word]]]:
    steps = Levenshtein.opcodes(*([word.plain for word in words] for words in (ours, theirs)))
    runs = [list(run) for same, run in groupby(steps, lambda s: s.tag == "equal") if not same]
    pairs = []
    for run in runs:
        spans = (run[0].src_start, run[-1].src_end), (run[0].dest_start, run[-1].dest_end)
        mine, other = ours[slice(*spans[0])], theirs[slice(*spans[1])]
        if _letters(mine) != _letters(other):
            # Words that were left out, or put in, are shown by those on either side of the gap.
            around = [slice(max(0, start - 1), end + 1) for start, end in spans]
            pairs.append((mine or ours[around[0]], other if mine and other else theirs[around[1]]))
    return pairs


@lru_cache(maxsize=4)
def wording_of(documents: tuple[str, ...]) -> Wording:
    """Kept, as each sentence of a draft is checked against the same sources."""
    return Wording(documents)
