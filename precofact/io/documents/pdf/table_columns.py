"""A table's columns, from its upright rules and from the gaps that run down its body."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from precofact.io.documents.pdf.shapes import Line, Phrase, Rules

Span = tuple[int, int]  # the first column and the last


class Columns:
    def __init__(self, header: Sequence[Line], body: Sequence[Line], rules: Rules) -> None:
        self.rules, lines = rules, [*header, *body]
        borders = _borders(lines, [line for line in body if len(line.phrases) > 1], rules)
        self.borders = [
            x for at, x in enumerate(borders) if not _is_annex(at, borders, header, body)
        ]
        self.count = len(self.borders) + 1
        edges = [min(x.left for x in lines), *self.borders, max(x.right for x in lines)]
        held: list[list[Phrase]] = [[] for _ in range(self.count)]
        for phrase in (phrase for line in body for phrase in line.phrases):
            if (at := self.at(phrase.left + 1)) == self.at(phrase.right - 1):
                held[at].append(phrase)
        # Of the text in each.
        self.extents = [
            (min(p.left for p in phrases), max(p.right for p in phrases)) if phrases else bounds
            for phrases, bounds in zip(held, pairwise(edges), strict=True)
        ]

    def at(self, x: float) -> int:
        return bisect(self.borders, x)

    def under(self, phrase: Phrase) -> Span:
        """The columns whose text it overlaps, or else the nearest."""
        slack = min(0.5 * phrase.size, (phrase.right - phrase.left) / 3)
        over = [
            at for at, (a, b) in enumerate(self.extents) if phrase.overlaps(a + slack, b - slack)
        ]
        if over:
            return over[0], over[-1]
        return (self.at(phrase.centre),) * 2

    def between(self, left: float, right: float) -> Span | None:
        inside = [at for at, (a, b) in enumerate(self.extents) if left < (a + b) / 2 < right]
        return (inside[0], inside[-1]) if inside else None

    def walled(self, phrase: Phrase) -> Span | None:
        """The columns between the upright rules on each side of it, if the table has inner ones."""
        walls = [rule.at for rule in self.rules.upright if rule.start < phrase.middle < rule.end]
        if not any(self.extents[0][0] < x < self.extents[-1][1] for x in walls):
            return None
        left = max((x for x in walls if x < phrase.centre), default=-np.inf)
        return self.between(left, min((x for x in walls if x > phrase.centre), default=np.inf))

    def parted(self, line: Line, always: bool = False) -> Line:
        """Parts the phrases that are two cells set close together."""
        return Line(part for phrase in line.phrases for part in self._parts(phrase, always))

    def _parts(self, phrase: Phrase, always: bool) -> Iterator[Phrase]:
        start, words = 0, phrase.words
        space = min((b.left - a.right for a, b in pairwise(words)), default=0)
        for at, (a, b) in enumerate(pairwise(words), 1):
            column = self.at((b.left + b.right) / 2)
            if self.at((a.left + a.right) / 2) == column:
                continue
            gap, letter = b.left - a.right, (b.right - b.left) / len(b.text)
            is_typed_space = abs(gap - letter) < 0.05  # where all letters are of one width
            is_wide = gap > max(0.4 * a.size, min(1.4 * space, 0.5 * a.size)) and not is_typed_space
            is_aligned = abs(b.right - self.extents[column][1]) < 0.5 and Phrase([b]).is_figure
            if always or is_wide or is_aligned:
                yield Phrase(words[start:at])
                start = at
        yield Phrase(words[start:]) if start else phrase


def _borders(lines: Sequence[Line], rows: Sequence[Line], rules: Rules) -> list[float]:
    """Each parts more pairs of neighbours than it cuts phrases, the best first."""
    borders = _ruled(lines, rules)
    if not rows:
        return borders
    gaps = np.array([(a.right, b.left) for row in rows for a, b in pairwise(row.phrases)])
    spans = np.array([(p.left, p.right) for row in rows for p in row.phrases])
    edges = np.unique(spans.round(1))
    xs, widths = (edges[:-1] + edges[1:]) / 2, np.diff(edges)
    cuts = _count_over(spans, xs)
    needed = max(2, len(rows) / 3) if len(borders) > 1 else 1
    for _ in xs:
        walls = np.array(sorted(borders))
        gaps = gaps[walls.searchsorted(gaps[:, 0] - 1.5) == walls.searchsorted(gaps[:, 1] + 1.5)]
        gain = _count_over(gaps, xs) - 1.5 * cuts
        best = np.argmax(gain + widths / 1e4)
        if gain[best] < needed:
            break
        borders.append(float(xs[best]))
    return sorted(borders)


def _is_annex(at: int, borders: list[float], header: Sequence[Line], body: Sequence[Line]) -> bool:
    """Flags, or margins of error in brackets, with no label of their own, go with their figures."""
    texts = [p.text for line in body for p in line.phrases if bisect(borders, p.centre) == at + 1]
    annexed = sum(text[0] in "(±[*!†‡%" for text in texts)
    named = ({bisect(borders, p.centre) for p in line.phrases} for line in header)
    is_named = not header or any({at, at + 1} <= columns for columns in named)
    return at > 0 and annexed > 0.9 * len(texts) and not is_named


def _count_over(spans: np.ndarray, xs: np.ndarray) -> np.ndarray:
    return np.sort(spans[:, 0]).searchsorted(xs) - np.sort(spans[:, 1]).searchsorted(xs)


def _ruled(lines: Sequence[Line], rules: Rules) -> list[float]:
    """The rules that have a column of text on each side."""
    phrases = [phrase for line in lines for phrase in line.phrases]
    top, bottom = min(x.middle for x in lines), max(x.middle for x in lines)
    walls = sorted({r.at for r in rules.upright if r.start < bottom and r.end > top})
    borders: list[float] = []
    for x in walls:
        last = borders[-1] if borders else -np.inf
        if any(last < p.left + 1.5 and p.right - 1.5 < x for p in phrases):
            borders.append(x)
    return [x for x in borders if any(p.left + 1.5 > x for p in phrases)]
