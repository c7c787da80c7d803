"""From words to phrases, and from phrases to lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from precofact.io.documents.pdf.shapes import Line, Phrase, Rule, Rules, Word

Placed = TypeVar("Placed", Word, Phrase)

MARKER = re.compile(r"[•◦▪‣■●○*–\uf000-\uf0ff-]|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)]|\[\w{1,3}\]")
_BULLET = re.compile(r"[•◦▪‣■●○☐☒\uf000-\uf0ff]")
_CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥]")
_NUMBER = re.compile(r"[-−+($€£¥]*\d*[.,]?\d+(?:[.,]\d+)*[%)*]*")
_LEADER = re.compile(r"\.{4,}|…{2,}\.*|^[.…]+$")


def phrases_of(words: Iterable[Word], rules: Rules) -> list[Phrase]:
    phrases: list[list[Word]] = []
    for row in _side_by_side(words):
        walls = [rule for rule in rules.upright if rule.start < row[0].middle < rule.end]
        row = list(_without_leaders(sorted(row, key=lambda word: word.left)))
        gaps = [0, *(b.left - a.right for a, b in pairwise(row)), 0]
        for at, word in enumerate(row):
            last = phrases[-1][-1] if at else None
            # A justified line has wide spaces, but they are all alike.
            is_space = at > 0 and min(abs(gaps[at] - gaps[at + by]) for by in (-1, 1)) < 0.6
            if last and word.text == last.text and word.left - last.left < 0.15 * word.size:
                last.bold = True  # by printing it twice
            elif last and _goes_on(last, word, walls, is_space):
                phrases[-1].append(word)
            else:
                phrases.append([word])
    return [Phrase(_with_signs(words)) for words in phrases]


def lines_of(phrases: Iterable[Phrase]) -> list[Line]:
    return [Line(row) for row in _side_by_side(phrases)]


def _side_by_side(items: Iterable[Placed]) -> list[list[Placed]]:
    rows: list[list[Placed]] = []
    for item in sorted(items, key=lambda item: item.base):
        if rows and item.base - rows[-1][-1].base < 0.05 * item.size:
            rows[-1].append(item)  # words of one line are never parted, whatever lies beside them
        elif rows and item.base - rows[-1][0].base < 0.4 * min(item.size, 1.5 * rows[-1][0].size):
            rows[-1].append(item)
        else:
            rows.append([item])
    return rows


def _without_leaders(row: Sequence[Word]) -> Iterator[Word]:
    """Dots that lead the eye to the next column are space."""
    dotted = sum(not word.text.strip(".…") for word in row) > 3
    for word in row:
        if not (dotted or "...." in word.text or "……" in word.text):
            yield word
            continue
        width, start = (word.right - word.left) / len(word.text), 0
        for end, after in [*(dots.span() for dots in _LEADER.finditer(word.text)), (None, 0)]:
            if text := word.text[start:end]:
                left = word.left + start * width
                yield replace(word, text=text, left=left, right=left + len(text) * width)
            start = after


def _goes_on(last: Word, word: Word, walls: Sequence[Rule], is_space: bool) -> bool:
    if any(last.right - 1.5 < wall.at < word.left + 1.5 for wall in walls):
        return False
    gap = (word.left - last.right) / max(last.size, word.size)
    if _CURRENCY.fullmatch(word.text) and not last.text[-1].isalpha():
        return False
    if _CURRENCY.fullmatch(last.text):  # accounts set it at the far side of its column
        return gap < 0.75 or (
            gap < 20 and not any(map(str.isalpha, word.text)) and not _CURRENCY.fullmatch(word.text)
        )
    if _BULLET.fullmatch(last.text) and word.text[0].isalpha():
        return gap < 4
    if word.text in ("%", ")", ")%") and last.text.rstrip(")")[-1:].isdigit():
        return gap < 1.5
    if _NUMBER.fullmatch(last.text) and _NUMBER.fullmatch(word.text):
        if all(re.search(r"\d[.,]\d+$", each.text) for each in (last, word)):
            return False  # two figures, however close
        return gap < (0.65 if re.match(r"\d{3}\b", word.text) and last.text[-1].isdigit() else 0.42)
    return gap < 0.75 or (
        is_space and gap < 1.5 and word.text[0].islower() and last.text[0].isalpha()
    )


def _with_signs(words: Sequence[Word]) -> list[Word]:
    """ "$   5" is "$5", and "5  %" is "5%"."""
    whole = [words[0]]
    for word in words[1:]:
        last = whole[-1]
        is_price = _CURRENCY.fullmatch(last.text) and _NUMBER.fullmatch(word.text)
        if is_price or (word.text in ("%", ")", ")%") and _NUMBER.fullmatch(last.text)):
            whole[-1] = replace(last, text=last.text + word.text, right=word.right)
        else:
            whole.append(word)
    return whole
