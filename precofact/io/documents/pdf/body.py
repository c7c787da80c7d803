"""A table's body: which lines make one row, which labels span rows, and how far each is set in."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from precofact.io.documents.pdf.prose import Mender
from precofact.io.documents.pdf.shapes import Line, Phrase, clusters
from precofact.io.documents.pdf.table_columns import Columns, Span
from precofact.language.tables import Cell


@dataclass
class _Entry:
    phrases: list[Phrase]
    row: int
    span: Span
    rows: int = 1


def body_cells(lines: Sequence[Line], columns: Columns, first: int, mend: Mender) -> list[Cell]:
    """Its rows are numbered from `first`."""
    rows = _Rows(lines, columns).rows()
    entries = [entry for at, row in enumerate(rows) for entry in _entries(row, at, columns)]
    entries = _with_row_spans(entries, rows, columns)
    indents = _indents([entry.phrases[0] for entry in entries if entry.span == (0, 0)])
    return [
        Cell(
            mend([phrase.text for phrase in entry.phrases]),
            first + entry.row,
            entry.span[0],
            entry.rows,
            entry.span[1] - entry.span[0] + 1,
            indents.get(entry.phrases[0], 0),
        )
        for entry in entries
    ]


class _Rows:
    """Tells a line that starts a row from one that a cell was wrapped onto."""

    def __init__(self, lines: Sequence[Line], columns: Columns) -> None:
        self.lines, self.columns = lines, columns
        self.stubs = [x.phrases[0] if columns.at(x.left + 1) == 0 else None for x in lines]
        self.rests = [x.phrases[bool(stub) :] for x, stub in zip(lines, self.stubs, strict=True)]
        self.of_figures = 4 * sum(line.is_data for line in lines) >= sum(map(bool, self.rests))
        self.steps = [b.base - a.base for a, b in pairwise(lines)]

    def rows(self) -> list[list[Line]]:
        bands = [[0]]
        for at in range(1, len(self.lines)):
            if self._is_ruled_above(at):
                bands.append([])
            bands[-1].append(at)
        counts = [self._count_rows(band) for band in bands]
        is_ruled = len(bands) > 1 or bool(self.columns.rules.upright)
        each_ruled = is_ruled and counts.count(1) >= 0.5 * sum(counts)
        rows: list[list[int]] = []
        for band, count in zip(bands, counts, strict=True):
            opens_group = self.lines[band[0]].text.endswith(":")
            if each_ruled and not opens_group and (count <= 1 or not self.of_figures):
                rows.append(band)
                continue
            rows.append([band[0]])
            for at in band[1:]:
                if self._goes_on(rows[-1], at):
                    rows[-1].append(at)
                else:
                    rows.append([at])
        return [[self.lines[at] for at in row] for row in rows]

    def _count_rows(self, band: list[int]) -> int:
        full = [at for at in band if self._is_full(at)]
        with_values = [at for at in full if any(phrase.is_value for phrase in self.rests[at])]
        return len((self.of_figures and with_values) or full)

    def _is_ruled_above(self, at: int) -> bool:
        above, line = self.lines[at - 1 : at + 1]
        between = self.columns.rules.between
        return any(
            rule.end - rule.start > phrase.right - phrase.left + 2  # it is no underlining
            for phrase in (above.phrases[-1], line.phrases[-1])
            for rule in between(above.middle, line.middle, phrase.centre)
        )

    def _is_full(self, at: int) -> bool:
        """It has what a row has once: its figures, or the start of its label and of a cell."""
        stub, rest = self.stubs[at], self.rests[at]
        if self.of_figures and any(phrase.is_value for phrase in rest):
            above = self.rests[at - 1] if at and not stub and len(rest) == 1 else []
            return not any(
                len(p.text) > 20 and p.overlaps(rest[0].left, rest[0].right) for p in above
            )
        return bool(stub and rest and not _is_rest(stub.text))

    def _goes_on(self, row: list[int], at: int) -> bool:
        line, stub, last = self.lines[at], self.stubs[at], self.lines[at - 1]
        step = self.steps[at - 1]
        if step < 0.75 * line.size:  # cells that are centred on each other's lines
            return not (self._is_full(at) and any(map(self._is_full, row)))
        if step > 1.7 * line.size or (last.text.endswith(":") and not self.rests[at - 1]):
            return False
        if not any(map(self._is_full, row)):
            return self._ends_label(at)
        if self._is_full(at):
            return False
        if not stub:
            return not (self.of_figures and self._names_part(line, last))
        label, following = self.stubs[at - 1], self._stub_after(at)
        if _is_rest(stub.text) or (label and self._hangs(label, stub, following)):
            return not (following and _is_rest(following.text) and self._is_full(at + 1))
        after = self.steps[at] if at < len(self.steps) else median(self.steps)
        return step < 0.85 * min(after, median(self.steps) * 1.1) and not line.text.endswith(":")

    def _stub_after(self, at: int) -> Phrase | None:
        return self.stubs[at + 1] if at + 1 < len(self.lines) else None

    def _names_part(self, line: Line, above: Line) -> bool:
        """A name in the middle of the table, which is no second line of the words above it."""
        [phrase, *others] = line.phrases
        over = [p for p in above.phrases if p.overlaps(phrase.left, phrase.right)]
        wraps = len(over) == 1 and (not over[0].is_value or phrase.text.islower())
        return not (others or wraps)

    def _ends_label(self, at: int) -> bool:
        """Whether the line before began this one's label, or named a group of rows."""
        above, stub = self.stubs[at - 1], self.stubs[at]
        if not above:
            return False
        if not stub or stub.text[0].islower():
            return True
        has_peer = _is_set_in(stub, above) and _is_level(self._stub_after(at), stub)
        wraps = _is_unfinished(above) or (self._is_too_long(above, stub) and not has_peer)
        return wraps and above.bold == stub.bold

    def _hangs(self, label: Phrase, rest: Phrase, following: Phrase | None) -> bool:
        """Whether a label goes on under the line that has its figures."""
        opens_group = following and following.left > rest.left - 1
        is_hung = _is_set_in(rest, label) and not opens_group and self._is_too_long(label, rest)
        return label.bold == rest.bold and (_is_unfinished(label) or is_hung)

    def _is_too_long(self, label: Phrase, rest: Phrase) -> bool:
        """The next word would not have fitted."""
        room = self.columns.extents[0][1] - label.right
        return len(label.words) > 2 and room < rest.words[0].right - rest.left


def _is_set_in(phrase: Phrase, other: Phrase) -> bool:
    return phrase.left > other.left + 1


def _is_level(phrase: Phrase | None, other: Phrase) -> bool:
    return phrase is not None and abs(phrase.left - other.left) < 1


def _is_unfinished(label: Phrase) -> bool:
    return bool(re.search(r"\w[,/-]$| &$| [a-z]{2}$", label.text))


def _is_rest(text: str) -> bool:
    return text.split()[0].islower() or (text[0] == "(" and text[-1] == ")")


def _entries(row: Sequence[Line], number: int, columns: Columns) -> list[_Entry]:
    entries: dict[int, _Entry] = {}
    alone = all(len(line.phrases) == 1 for line in row)
    for line in row:
        for phrase in line.phrases:
            span = columns.under(phrase)
            if (
                columns.at(phrase.left + 1) == 0
                and phrase is line.phrases[0]
                and not phrase.is_value
            ):
                span = (0, 0)
            elif alone and not phrase.is_value and (span[0] < span[1] or columns.count > 3):
                span = (0, columns.count - 1)  # the name of a part of the table, in its middle
            elif phrase.is_figure:
                span = (columns.at(phrase.centre),) * 2
            entries.setdefault(span[0], _Entry([], number, span)).phrases.append(phrase)
    ordered = [entries[column] for column in sorted(entries)]
    for entry, following in pairwise(ordered):
        entry.span = entry.span[0], min(entry.span[1], following.span[0] - 1)
    return ordered


def _with_row_spans(
    entries: list[_Entry], rows: Sequence[Sequence[Line]], columns: Columns
) -> list[_Entry]:
    """An outer label holds for the rows beside it, each of which has an inner one."""
    inner = {e.row for e in entries if e.span[0] == 1 and not e.phrases[0].is_value}
    outer = [entry for entry in entries if entry.span == (0, 0) and entry.row in inner]
    if columns.count < 3 or len(inner) < 0.7 * len(rows) or len(outer) == len(inner):
        return entries
    x = sum(columns.extents[0]) / 2
    walls = sorted(rule.at for rule in columns.rules.level if rule.covers(x))
    boxes = [sum(wall < row[0].middle for wall in walls) for row in rows]
    labels: dict[int, list[_Entry]] = defaultdict(list)
    for entry in (entry for entry in entries if entry.span[0] == 0):
        box = labels[boxes[entry.row]]
        close = (
            box and entry.phrases[0].base - box[-1].phrases[-1].base < 1.7 * entry.phrases[0].size
        )
        if close and _is_rest(entry.phrases[0].text):
            box[-1].phrases += entry.phrases
        else:
            box.append(entry)
    for number, box in labels.items():
        top, bottom = boxes.index(number), boxes.index(number) + boxes.count(number)
        if len(box) == 1:
            box[0].row = top
        for entry, end in zip(box, [*(e.row for e in box[1:]), bottom], strict=True):
            entry.rows = (
                next((r for r in range(entry.row + 1, end) if r not in inner), end) - entry.row
            )
    spanning = [entry for box in labels.values() for entry in box]
    return [*spanning, *(entry for entry in entries if entry.span[0])]


def _indents(labels: Sequence[Phrase]) -> dict[Phrase, int]:
    """None, if the labels are centred or set against the right."""
    levels = clusters(labels, lambda label: label.left, 2)
    centres = clusters(labels, lambda label: label.centre, 2)
    ends = clusters(labels, lambda label: label.right, 1)
    if min(len(centres), len(ends)) < len(levels):
        return {}
    return {label: depth for depth, level in enumerate(levels) for label in level}
