"""Finding the words of one text in another that was made from the same document.

Either may have words that the other lacks, such as a list's numbers or a table of contents, and
parts such as footnotes may stand in another order.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz.distance import LCSseq

_EMPHASIS = re.compile(r"[*~`]+")  # Markdown's, which may begin in the middle of a word
_RAISED = "⁰¹²³⁴-⁹"
_KINDS = (r"\d+", f"[{_RAISED}]+", rf"[^\W\d_{_RAISED}]+")
_WORD = re.compile("|".join(f"{kind}(?:{_EMPHASIS.pattern}{kind})*" for kind in _KINDS))
_SHORTEST_RUNS = (8, 3, 1)  # long runs of words are paired first, since short ones match by chance
_PHRASE = 3  # words that are compared at a time, as long as that finds runs
_LONGEST_GAP = 8  # words that may interrupt a span before its halves count as two places

Range = tuple[int, int]


class Alignment:
    def __init__(self, text: str, target: str) -> None:
        self._text, self._target = text, target
        self._words, self._target_words = list(_WORD.finditer(text)), list(_WORD.finditer(target))
        line_starts = {0, len(self._target_words)} | {
            number
            for number, (last, word) in enumerate(pairwise(self._target_words), 1)
            if "\n" in target[last.end() : word.start()]
        }
        self._pairs = _paired(_spellings(self._words), _spellings(self._target_words), line_starts)

    def find(self, start: int, end: int) -> Range | None:
        """Where `text[start:end]` is in the target: its longest part, if it is in several."""
        inside = self._overlapping(start, end)
        parts: list[list[int]] = []
        for word in filter(self._pairs.__contains__, inside):
            part = next((part for part in parts if self._follows(word, part[-1])), None)
            if part is None:
                parts.append(part := [])
            part.append(word)
        longest = max(parts, key=len, default=[])
        if not longest:
            return None
        return self._start(longest[0], start), self._end(longest[-1], end)

    def near(self, start: int) -> Range | None:
        """The target's word that is nearest before `start`, or failing that after it."""
        before = [word for word in self._pairs if self._words[word].start() < start]
        word = max(before) if before else min(self._pairs, default=None)
        return None if word is None else self._target_words[self._pairs[word]].span()

    def _overlapping(self, start: int, end: int) -> range:
        first = bisect_right(self._words, start, key=lambda word: word.end())
        return range(first, bisect_left(self._words, end, key=lambda word: word.start()))

    def _follows(self, word: int, earlier: int) -> bool:
        return 0 < self._pairs[word] - self._pairs[earlier] <= _LONGEST_GAP

    def _start(self, word: int, start: int) -> int:
        """Takes in the signs before the word that both texts have, such as a currency's."""
        own, paired = self._words[word], self._target_words[self._pairs[word]]
        at = min(paired.start() + max(start - own.start(), 0), paired.end() - 1)
        for sign in reversed(self._text[start : own.start()]):
            at -= _is_sign(sign) and self._target[at - 1 : at] == sign
        return at

    def _end(self, word: int, end: int) -> int:
        own, paired = self._words[word], self._target_words[self._pairs[word]]
        at = max(paired.end() - max(own.end() - end, 0), paired.start() + 1)
        for sign in self._text[own.end() : end]:
            at += _is_sign(sign) and self._target[at : at + 1] == sign
        return at


def _is_sign(character: str) -> bool:
    return not character.isalnum() and character != "\n"


def _spellings(words: list[re.Match[str]]) -> list[str]:
    return [unicodedata.normalize("NFKC", _EMPHASIS.sub("", word[0])).casefold() for word in words]


def _paired(ours: list[str], theirs: list[str], line_starts: set[int]) -> dict[int, int]:
    """Pairs words in order, which tells repeated sentences apart, then again among those left."""
    our_free, their_free = dict(enumerate(ours)), dict(enumerate(theirs))
    pairs: dict[int, int] = {}
    for shortest in _SHORTEST_RUNS:
        while lines := [
            line
            for words, shift in _runs(our_free, their_free, min(shortest, _PHRASE))
            for line in _lines(words, shift, line_starts)
            if line[0] >= shortest
        ]:
            for _, words, shift in sorted(lines, key=lambda line: -line[0]):
                if all(word in our_free and word + shift in their_free for word in words):
                    for word in words:
                        pairs[word] = word + shift
                        del our_free[word], their_free[word + shift]
    return pairs


def _lines(run: range, shift: int, line_starts: set[int]) -> Iterator[tuple[int, range, int]]:
    """A run, cut at the target's lines. Each part comes after the length that vouches for it.

    A run often spills into a line by chance, so only whole lines get the credit for all of it.
    """
    cuts = [word for word in run[1:] if word + shift in line_starts]
    for start, end in pairwise([run.start, *cuts, run.stop]):
        is_whole = {start + shift, end + shift} <= line_starts
        yield len(run) if is_whole else end - start, range(start, end), shift


def _runs(ours: dict[int, str], theirs: dict[int, str], size: int) -> list[tuple[range, int]]:
    """The runs of a longest common subsequence, each with how far away its twin is.

    Each is grown as far as it goes, to win back words that were paired with a stray twin.
    """
    (our_places, our_phrases), (their_places, their_phrases) = (
        _phrases(words, size) for words in (ours, theirs)
    )
    blocks = LCSseq.editops(our_phrases, their_phrases).as_matching_blocks()
    runs = []
    reached: dict[int, int] = {}
    for block in blocks:
        for step in range(block.size):
            start = end = our_places[block.a + step]
            shift = their_places[block.b + step] - start
            if start < reached.get(shift, 0):
                continue
            while start - 1 in ours and ours[start - 1] == theirs.get(start - 1 + shift):
                start -= 1
            while end in ours and ours[end] == theirs.get(end + shift):
                end += 1
            reached[shift] = end
            runs.append((range(start, end), shift))
    return runs


def _phrases(words: dict[int, str], size: int) -> tuple[list[int], list[str]]:
    places = [at for at in words if all(at + step in words for step in range(size))]
    return places, [" ".join(words[at + step] for step in range(size)) for at in places]
