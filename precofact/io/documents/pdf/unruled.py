"""Finds the tables that only their alignment shows."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from precofact.io.documents.pdf.frames import Region
from precofact.io.documents.pdf.lines import MARKER
from precofact.io.documents.pdf.shapes import Line, Phrase, Rules

_FAR = 3.6  # font sizes from one line to the next, which no table leaves
_NEAR = 1.9
_CLAUSE = re.compile(r"\d\d?(?:\.\d+)*\.?")


def split_unruled(lines: Sequence[Line], rules: Rules) -> Iterator[list[Line] | Region]:
    done = at = 0
    while at < len(lines):
        if not _is_row(lines[at]):
            at += 1
            continue
        end = _end(lines, at)
        if not _is_table(lines[at:end]):
            at += 1
            continue
        start = _start(lines, done, at, end, rules)
        if start > done:
            yield list(lines[done:start])
        table = list(lines[start:end])
        left, right = min(line.left for line in table), max(line.right for line in table)
        size = table[0].size
        yield Region(
            table, rules.within(left, table[0].base - 2 * size, right, table[-1].base + size)
        )
        done = at = end
    if done < len(lines):
        yield list(lines[done:])


def _is_row(line: Line) -> bool:
    """Not a list's item, a form's answer, or prose that was stretched to fill its line."""
    first, *rest = line.phrases
    if not rest:
        return False
    if line.is_data:
        return not (len(rest) == 1 and first.text.endswith(":"))
    if len(rest) == 1:
        numbered = _CLAUSE.fullmatch(first.text) and (line.bold or len(rest[0].words) > 5)
        if MARKER.fullmatch(first.words[-1].text) or first.text.endswith(":") or numbered:
            return False
    widest = max(b.left - a.right for a, b in pairwise(line.phrases))
    flows = sum(word.text.islower() for phrase in line.phrases for word in phrase.words) > 5
    return widest > 1.6 * line.size or not flows


def _stub_end(rows: Sequence[Line]) -> float:
    """Where the second column starts."""
    left = min(row.left for row in rows)
    labelled = [row for row in rows if row.left - left < 4 * row.size]
    return min(row.phrases[1].left for row in [r for r in labelled if r.is_data] or labelled)


def _agree(a: Line, b: Line) -> bool:
    """Most gaps of the line that has fewer are gaps of the other too."""
    few, many = sorted([a, b], key=lambda line: len(line.phrases))
    gaps = [(p.right, q.left) for p, q in pairwise(few.phrases)]
    shut = sum(any(p.left < x0 + 1 and x1 - 1 < p.right for p in many.phrases) for x0, x1 in gaps)
    return 2 * shut < len(gaps)


def _end(lines: Sequence[Line], start: int) -> int:
    rows, end, has_data = [lines[start]], start + 1, lines[start].is_data
    for at in range(start + 1, len(lines)):
        line, step = lines[at], (lines[at].base - lines[at - 1].base) / lines[at].size
        to_data = next((n for n, x in enumerate(lines[at : at + 9]) if x.is_data), None)
        is_loose = not has_data and len(line.phrases) == 1 and to_data != 1
        reach = _NEAR + 0.5 if is_loose else _FAR + 1.5 * line.is_data
        if step > reach or at - end > 6:
            break
        stub_end = _stub_end(rows[-12:])
        if _is_row(line) or (len(line.phrases) > 1 and _is_aligned(line, rows[-1])):
            is_header = not any(phrase.is_value for phrase in line.phrases[1:])
            apart = line.base - lines[end - 1].base > 2.2 * line.size
            if has_data and is_header and apart and _heads_figures(lines[at + 1 : at + 5], line):
                break
            in_header = (
                not has_data and to_data is not None and (line.is_data or step < _NEAR + 0.5)
            )
            if not (in_header or any(_agree(line, row) for row in rows[-3:])):
                break
            rows.append(line)
            end, has_data = at + 1, has_data or line.is_data
        elif line.left < stub_end - line.size and line.right > stub_end + line.size:
            # A label may run under the figures of other rows; a sentence ends the table.
            is_label = not line.text.endswith(".") and len(line.text) < 90 and step < 2.4
            if not (
                is_label and to_data in (1, 2) and _is_same_table(lines[at + 1 : at + 3], rows)
            ):
                break
        elif end == at and step < 1.5 and _is_rest_of_cell(line, rows[-1], stub_end):
            end = at + 1
    return end


def _is_same_table(following: Sequence[Line], rows: Sequence[Line]) -> bool:
    row = next(line for line in following if len(line.phrases) > 1)
    return row.is_data and _agree(row, rows[-1])


def _is_aligned(line: Line, row: Line) -> bool:
    return len(line.phrases) == len(row.phrases) and all(
        min(abs(a.left - b.left), abs(a.right - b.right)) < 1
        for a, b in zip(line.phrases, row.phrases, strict=True)
    )


def _heads_figures(following: Sequence[Line], line: Line) -> bool:
    data = [row for row in following if row.is_data]
    return bool(data) and (
        line.bold or line.left > data[0].phrases[0].right or len(line.phrases) > 2
    )


def _is_rest_of_cell(line: Line, row: Line, stub_end: float) -> bool:
    same_type = abs(line.size - row.size) < 0.5
    return same_type and (
        line.left > stub_end - line.size or line.text[0].islower() or row.phrases[0].text[-1] == ","
    )


def _is_table(lines: Sequence[Line]) -> bool:
    rows = [line for line in lines if len(line.phrases) > 1]
    if len(rows) < 2:
        return False
    if any(row.is_data for row in rows):
        return True
    aligned = sum(_shares_edge(a.phrases[1:], b.phrases[1:]) for a, b in pairwise(rows))
    return aligned >= max(2 - (len(rows[0].phrases) > 2), (len(rows) - 1) / 2)


def _shares_edge(these: Sequence[Phrase], those: Sequence[Phrase]) -> bool:
    return any(
        min(abs(a.left - b.left), abs(a.centre - b.centre)) < 1 for a in these for b in those
    )


def _start(lines: Sequence[Line], floor: int, start: int, end: int, rules: Rules) -> int:
    """Takes in the headers above the first row that have a line to themselves."""
    rows = [line for line in lines[start:end] if len(line.phrases) > 1]
    left, right = min(row.left for row in rows), max(row.right for row in rows)
    data = [row for row in rows if row.is_data] or rows
    labels_end = sorted(row.phrases[0].right for row in data)[len(data) * 3 // 4]
    while start > floor:
        line, below = lines[start - 1], lines[start]
        under = rules.between(line.middle, below.middle, (line.left + line.right) / 2)
        underlined = any(rule.start > labels_end for rule in under)
        step = (below.base - line.base) / line.size
        is_title = abs(line.left + line.right - left - right) < 2 * line.size or bool(under)
        over_values = line.left > labels_end and line.right < right + 2 * line.size
        opens_group = below.is_data and line.text.endswith(":") and line.right < _stub_end(rows)
        ends_title = (
            start - 1 > floor and abs(lines[start - 2].left - line.left) < 1 and not underlined
        )
        if ends_title and line.text[0].islower() and not opens_group:
            break
        if step > (_FAR if underlined else _NEAR) or line.size > 1.2 * below.size:
            break
        if not (opens_group or (over_values and (underlined or not is_title))):
            break
        start -= 1
    return start
