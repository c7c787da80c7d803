"""The labels in a table's header, and the columns that each stands over."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from precofact.io.documents.pdf.prose import Mender
from precofact.io.documents.pdf.shapes import Line, Phrase
from precofact.io.documents.pdf.table_columns import Columns, Span
from precofact.language.tables import Cell


@dataclass
class _Label:
    phrases: list[Phrase]  # from the top
    span: Span

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)


def header_cells(lines: Sequence[Line], columns: Columns, mend: Mender) -> list[Cell]:
    if lines and _is_run_together(lines, columns):
        lines = [*lines[:-1], columns.parted(lines[-1], always=True)]
    labels: list[_Label] = []
    for at in reversed(range(len(lines))):  # upwards: a label is judged by those under it
        floor = lines[at + 1].middle if at + 1 < len(lines) else lines[at].base + lines[at].size
        line = lines[at]
        spans = _spans(line, floor, labels, columns)
        if not labels and at and len(line.phrases) == 1:
            spans = [_under_labels(line.phrases[0], spans[0], lines[at - 1], columns)]
        for phrase, span in zip(line.phrases, spans, strict=True):
            under = _tops(labels, span)
            if len(under) == 1 and under[0].span == span and _wraps(phrase, under[0], columns):
                under[0].phrases.insert(sum(p in line.phrases for p in under[0].phrases), phrase)
            else:
                labels.append(_Label([phrase], span))
    cells, depths = [], [0] * columns.count
    for label in reversed(labels):
        first_column, last = label.span
        row = max(depths[first_column : last + 1])
        depths[first_column : last + 1] = [row + 1] * (width := last + 1 - first_column)
        cells.append(Cell(mend([p.text for p in label.phrases]), row, first_column, 1, width))
    return [
        replace(cell, rows=max(depths) - cell.row)
        if max(depths[cell.column : cell.column + cell.columns]) == cell.row + 1
        else cell
        for cell in cells
    ]


def _is_run_together(lines: Sequence[Line], columns: Columns) -> bool:
    """One phrase of its last line is all that names three columns or more."""
    spans = [columns.under(phrase) for line in lines for phrase in line.phrases]
    named = {first for first, last in spans if first == last}
    return any(
        last - first >= 2 and not named & set(range(first, last + 1)) and not columns.walled(phrase)
        for phrase in lines[-1].phrases
        for first, last in [columns.under(phrase)]
    )


def _under_labels(phrase: Phrase, span: Span, above: Line, columns: Columns) -> Span:
    """A last line with one phrase ends a label, or else says something of several: a unit."""
    is_ruled_off = columns.rules.between(above.middle, phrase.middle, phrase.centre)
    ends_label = not is_ruled_off and any(
        _are_aligned(phrase, p.left, p.right) for p in above.phrases
    )
    if ends_label and len(above.phrases) > 1 and span[1] - span[0] > 0:
        return columns.under(phrase)
    if ends_label or not span[0] or columns.walled(phrase):
        return span
    return _centred(phrase, span, (1, columns.count - 1), columns)


def _are_aligned(phrase: Phrase, left: float, right: float) -> bool:
    shifts = phrase.left - left, phrase.right - right, phrase.centre - (left + right) / 2
    return min(map(abs, shifts)) < 0.6 * phrase.size


def _tops(labels: Sequence[_Label], span: Span) -> list[_Label]:
    """The highest label so far in each of those columns."""
    tops: list[_Label] = []
    for column in range(span[0], span[1] + 1):
        top = next((x for x in reversed(labels) if x.span[0] <= column <= x.span[1]), None)
        if top and not (tops and tops[-1] is top):
            tops.append(top)
    return tops


def _wraps(phrase: Phrase, label: _Label, columns: Columns) -> bool:
    return not columns.rules.between(phrase.middle, label.phrases[0].middle, phrase.centre)


def _spans(line: Line, floor: float, below: Sequence[_Label], columns: Columns) -> list[Span]:
    spans = [columns.under(phrase) for phrase in line.phrases]
    drawn = [_drawn_span(phrase, line, floor, columns) for phrase in line.phrases]
    spans = [found or span for found, span in zip(drawn, spans, strict=True)]
    for at in range(len(spans) - 1):  # one may overhang the column of the next
        if spans[at][0] < spans[at + 1][0] <= spans[at][1]:
            spans[at] = spans[at][0], spans[at + 1][0] - 1
    free = [at for at, span in enumerate(spans) if not drawn[at] and span[0] > 0]
    if not (free and below):
        return spans
    leaves = _tops(below, (1, columns.count - 1))
    if groups := _repeats(leaves, len(free)):
        pairs = list(zip(free, groups, strict=True))
        if all(_heads(line.phrases[at], group, columns) for at, group in pairs):
            return [dict(pairs).get(at, span) for at, span in enumerate(spans)]
    wide = {at for at in free if _straddles(line.phrases[at], spans[at], below, columns)}
    for at in free:
        phrase, under = line.phrases[at], _tops(below, spans[at])
        low = max(1, spans[at - 1][1] + 1 if at else 1)
        high = spans[at + 1][0] - 1 if at + 1 < len(spans) else columns.count - 1
        if len(under) == 1 and under[0].span[0] < under[0].span[1]:
            if (
                low <= under[0].span[0]
                and under[0].span[1] <= high
                and _wraps(phrase, under[0], columns)
            ):
                spans[at] = under[0].span
        elif at in wide or (under and _stands_apart(phrase, line, under[0], leaves, columns)):
            spans[at] = _centred(phrase, spans[at], (low, high), columns)
    return spans


def _drawn_span(phrase: Phrase, line: Line, floor: float, columns: Columns) -> Span | None:
    """From the rules beside it or under it, if it has them to itself."""
    others = [other for other in line.phrases if other is not phrase]
    span = columns.walled(phrase)
    if span and not any(span[0] <= columns.at(other.centre) <= span[1] for other in others):
        is_inside = span[0] == span[1] or _heads(phrase, span, columns)
        return span if is_inside else None
    for rule in columns.rules.between(phrase.middle, floor + phrase.size / 2, phrase.centre):
        span = columns.between(rule.start, rule.end)
        if (
            span
            and 0 < span[0] < span[1]
            and not any(rule.covers(other.centre) for other in others)
        ):
            is_centred = (
                abs((rule.start + rule.end) / 2 - phrase.centre) < (rule.end - rule.start) / 4
            )
            if is_centred or phrase.left - rule.start < phrase.size:
                return span
    return None


def _repeats(labels: Sequence[_Label], times: int) -> list[Span]:
    """The groups of columns, if the same labels come that many times over."""
    texts = [label.text for label in labels]
    for period in range(len(texts) // times if times > 1 else 0, 1, -1):
        for start in range(len(texts) - period * times + 1):
            if texts[start : start + period * times] == texts[start : start + period] * times:
                firsts = range(start, start + period * times, period)
                return [(labels[at].span[0], labels[at + period - 1].span[1]) for at in firsts]
    return []


def _heads(phrase: Phrase, group: Span, columns: Columns) -> bool:
    """It is in the middle of the group, or starts where that does."""
    left, right = columns.extents[group[0]][0], columns.extents[group[1]][1]
    is_central = abs((left + right) / 2 - phrase.centre) < (right - left) / 4
    return is_central or columns.at(phrase.left + 1) == group[0]


def _straddles(phrase: Phrase, span: Span, below: Sequence[_Label], columns: Columns) -> bool:
    edges = [(x.phrases[0].left, x.phrases[0].right) for x in _tops(below, span)]
    is_aligned = any(_are_aligned(phrase, *each) for each in [*edges, columns.extents[span[0]]])
    return span[0] < span[1] or bool(edges and not is_aligned)


def _stands_apart(
    phrase: Phrase, line: Line, under: _Label, leaves: Sequence[_Label], columns: Columns
) -> bool:
    """Over the middle one of its columns, it is still not the first line of that column's label."""
    first, names = under.phrases[0], [p.text for p in line.phrases if columns.at(p.centre)]
    if 2 * len(names) > len(leaves):
        return False
    if not _wraps(phrase, under, columns):
        return True
    tells_apart = len(set(names)) == len(names) > 1 and len({x.text for x in leaves}) < len(leaves)
    is_far = first.base - phrase.base > 1.45 * phrase.size
    return (is_far or tells_apart) and not first.text[0].islower()


def _centred(phrase: Phrase, own: Span, room: Span, columns: Columns) -> Span:
    """The widest run of columns that it is in the middle of."""

    def error(span: Span) -> float:
        return abs((columns.extents[span[0]][0] + columns.extents[span[1]][1]) / 2 - phrase.centre)

    spans = [(a, b) for a in range(room[0], own[0] + 1) for b in range(own[1], room[1] + 1)]
    if not spans:
        return own
    slack = min(map(error, spans)) + 1.2 * phrase.size
    return max(
        (span for span in spans if error(span) <= slack), key=lambda s: (s[1] - s[0], -error(s))
    )
