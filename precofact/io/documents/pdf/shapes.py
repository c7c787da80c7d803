"""What is on a page: words and rules. Lengths are in points, and y grows down the page."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

T = TypeVar("T")

_FIGURE = re.compile(
    r"[^\w]*(?:[A-Z]{0,2}[$€£¥]\W*)?\d[\d.,]*(?: \d{3}[\d.,]*)*"  # with its sign and currency
    r"(?:\s?[a-z]{1,2}\b)?[^\w]*(?:[(\[][^a-zA-Z]*|\[\w+\])?"  # a short unit, a margin, a note
    r"|[(\[]?[-−]?\d*\.\d+(?: ?[-–,]+ ?| to )[-−]?\d*\.\d+[)\]]?"  # an interval
)
_YEAR = re.compile(r"(?:19|20)\d\d(?:\W*| \[\w+\])")
_NIL = re.compile(r"[^\w]{1,4}|\(?(?:[nN][./]?[aA]\.?|[A-Zx])\)?")


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    base: float  # the line that it stands on
    size: float
    bold: bool = False

    @property
    def middle(self) -> float:
        return self.base - 0.3 * self.size


@dataclass(frozen=True, slots=True)
class Rule:
    at: float  # y if it is level, x if it is upright
    start: float
    end: float

    def covers(self, point: float) -> bool:
        return self.start - 1 <= point <= self.end + 1


@dataclass(frozen=True)
class Rules:
    level: Sequence[Rule] = ()
    upright: Sequence[Rule] = ()

    def within(self, left: float, top: float, right: float, bottom: float) -> "Rules":
        return Rules(
            [r for r in self.level if top <= r.at <= bottom and r.start < right and r.end > left],
            [r for r in self.upright if left <= r.at <= right and r.start < bottom and r.end > top],
        )

    def between(self, top: float, bottom: float, x: float) -> list[Rule]:
        """The level ones that are met on the way down at x."""
        return [rule for rule in self.level if top < rule.at < bottom and rule.covers(x)]


@dataclass
class Sheet:
    """The text of a page that runs one way, turned so that it reads from left to right."""

    words: list[Word]
    rules: Rules
    top: float
    bottom: float
    turned: list[Word] = field(default_factory=list)  # labels that stand on end


@dataclass(frozen=True)
class Page:
    number: int
    sheets: Sequence[Sheet]  # the main one first
    is_scan: bool = False  # with no text to speak of
    by_ocr: bool = False


class Phrase:
    """Words with only spaces between them: a line of a paragraph, or of one cell."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self.text = " ".join(word.text for word in words)
        self.left, self.right = min(w.left for w in words), max(w.right for w in words)
        self.centre = (self.left + self.right) / 2
        longest = max(words, key=lambda word: len(word.text))
        self.base, self.size, self.middle = longest.base, longest.size, longest.middle
        self.bold = all(word.bold for word in words if word.text[0].isalnum()) and longest.bold

    @cached_property
    def is_figure(self) -> bool:
        """Not a year, which more often names a column than fills one."""
        return bool(_FIGURE.fullmatch(self.text)) and not _YEAR.fullmatch(self.text)

    @property
    def is_value(self) -> bool:
        """A figure, or a sign that stands for one."""
        return self.is_figure or bool(_NIL.fullmatch(self.text))

    def overlaps(self, left: float, right: float) -> bool:
        return self.left < right and left < self.right


class Line:
    """Phrases that stand side by side."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self.phrases = sorted(phrases, key=lambda phrase: phrase.left)
        self.text = " ".join(phrase.text for phrase in self.phrases)
        self.left, self.right = self.phrases[0].left, self.phrases[-1].right
        longest = max(self.phrases, key=lambda phrase: len(phrase.text))
        self.base, self.size, self.middle = longest.base, longest.size, longest.middle
        self.bold = all(phrase.bold for phrase in self.phrases)

    @cached_property
    def is_data(self) -> bool:
        """What follows its first phrase is mostly figures."""
        rest = self.phrases[1:]
        return any(p.is_figure for p in rest) and 2 * sum(p.is_value for p in rest) >= len(rest)


def joined(rules: Iterable[Rule]) -> list[Rule]:
    """One rule for each that a reader sees, though it was drawn cell by cell."""
    whole: list[Rule] = []
    for group in clusters(rules, lambda rule: rule.at, 1.2):
        first = len(whole)
        for rule in sorted(group, key=lambda rule: rule.start):
            if len(whole) > first and rule.start <= whole[-1].end + 1.6:
                whole[-1] = Rule(whole[-1].at, whole[-1].start, max(whole[-1].end, rule.end))
            else:
                whole.append(rule)
    return [rule for rule in whole if rule.end - rule.start > 4]


def clusters(items: Iterable[T], key: Callable[[T], float], width: float) -> list[list[T]]:
    """In order of their keys, each no wider than `width`."""
    groups: list[list[T]] = []
    for item in sorted(items, key=key):
        if groups and key(item) - key(groups[-1][0]) <= width:
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups
