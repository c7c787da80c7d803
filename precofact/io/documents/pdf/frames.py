"""Finds the tables that are drawn: rules that meet, with text in the cells between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.sparse.csgraph import connected_components

from precofact.io.documents.pdf.lines import lines_of
from precofact.io.documents.pdf.shapes import Line, Phrase, Rules

_TOUCHING = 2.5
_MAX_RULES = 2_000  # each way; more is a drawing


@dataclass
class Region:
    """The lines of one table."""

    lines: list[Line]
    rules: Rules
    framed: bool = False

    def __post_init__(self) -> None:
        self.left = min(line.left for line in self.lines)
        self.right = max(line.right for line in self.lines)
        self.base = self.lines[0].base


def split_frames(
    phrases: list[Phrase], turned: list[Phrase], rules: Rules
) -> tuple[list[Region], list[Phrase]]:
    """The framed tables, and the phrases that are outside them."""
    regions = []
    for frame in sorted(_frames(rules), key=_area):  # a page's border holds its tables
        left, top, right, bottom = _bounds(frame)
        inside = [
            p for p in phrases + turned if left < p.centre < right and top < p.middle < bottom
        ]
        lines = _walled(lines_of(inside), frame)
        if _is_table(lines, frame) and not _is_part(phrases, frame):
            near = rules.within(left - 1, top - 1, right + 1, bottom + 1)
            regions.append(Region(lines, near, framed=True))
            taken = {phrase for line in lines for phrase in line.phrases}
            phrases = [phrase for phrase in phrases if phrase not in taken]
    return regions, phrases


def _frames(rules: Rules) -> Iterator[Rules]:
    if not (0 < len(rules.level) <= _MAX_RULES and 0 < len(rules.upright) <= _MAX_RULES):
        return
    y, left, right = np.array([(r.at, r.start, r.end) for r in rules.level]).T[:, :, None]
    x, top, bottom = np.array([(r.at, r.start, r.end) for r in rules.upright]).T
    across = (left - _TOUCHING <= x) & (x <= right + _TOUCHING)
    meets = across & (top - _TOUCHING <= y) & (y <= bottom + _TOUCHING)
    count = len(rules.level)
    graph = np.zeros((count + len(x),) * 2, bool)
    graph[:count, count:] = meets
    _, group = connected_components(graph, directed=False)
    for number in np.intersect1d(group[:count], group[count:]):
        yield Rules(
            list(compress(rules.level, group[:count] == number)),
            list(compress(rules.upright, group[count:] == number)),
        )


def _bounds(frame: Rules) -> tuple[float, float, float, float]:
    return (
        min(rule.start for rule in frame.level),
        min(rule.start for rule in frame.upright),
        max(rule.end for rule in frame.level),
        max(rule.end for rule in frame.upright),
    )


def _area(frame: Rules) -> float:
    left, top, right, bottom = _bounds(frame)
    return (right - left) * (bottom - top)


def _walled(lines: list[Line], frame: Rules) -> list[Line]:
    """Without the title and the notes that a frame may hold, which no inner rule reaches."""
    if not lines:
        return []
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    inner = [rule for rule in frame.upright if left < rule.at < right]
    walled = [at for at, line in enumerate(lines) if any(r.covers(line.middle) for r in inner)]
    if not walled:
        return []
    last = max(at for at, line in enumerate(lines) if at == walled[-1] or line.is_data)
    return lines[walled[0] : last + 1]


def _is_part(phrases: list[Phrase], frame: Rules) -> bool:
    """Some tables have upright rules only in their header, or only in their body."""
    left, top, right, bottom = _bounds(frame)
    beside = [p for p in phrases if p.overlaps(left, right)]
    inside = lines_of(p for p in beside if top < p.middle < bottom)
    reach = 3.5 if inside and inside[0].is_data else 1.5  # with no header, it may be a second part
    above = lines_of(p for p in beside if 0 < top - p.middle < reach * p.size)
    below = lines_of(p for p in beside if 0 < p.middle - bottom < 3.5 * p.size)
    has_side = any(r.at < left + _TOUCHING and r.end > bottom - _TOUCHING for r in frame.upright)
    is_closed = has_side and any(line.is_data for line in inside)
    rows = [line for line in above if len(line.phrases) > 2 or line.is_data]
    return bool(rows) or (not is_closed and any(line.is_data for line in below))


def _is_table(lines: list[Line], frame: Rules) -> bool:
    """Not a box of prose with a rule between its columns."""
    if len(lines) < 2 or not any(len(line.phrases) > 1 for line in lines):
        return False
    ruled = any(lines[0].middle < rule.at < lines[-1].middle for rule in frame.level)
    return ruled or any(line.is_data for line in lines)
