"""A table's header: where it ends, and which columns each of its labels stands over."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from precofact.io.documents.pdf.columns import Columns, Span
from precofact.io.documents.pdf.prose import Mender
from precofact.io.documents.pdf.shapes import Line, Phrase
from precofact.language.tables import Cell

_MAX_LINES = 14


@dataclass
class _Label:
    phrases: list[Phrase]  # from the top
    span: Span


def header_length(lines: Sequence[Line], columns: Columns) -> int | None:
    """In lines; None if neither figures, rules nor type show it."""

    def has_stub(line: Line) -> bool:
        return columns.at(line.phrases[0].centre) == 0

    def is_data(at: int) -> bool:
        labelled = has_stub(lines[at]) or (at > 0 and _is_stub(lines[at - 1], columns))
        return labelled and (
            lines[at].is_data or (lines[at].phrases[0].is_figure and not has_stub(lines[at]))
        )

    ruled = [at for at in range(1, len(lines)) if _is_ruled_above(lines, at, columns)]
    first = next((at for at in range(len(lines)) if is_data(at)), None)
    if first == 0:
        in_bold = lines[0].bold and not lines[1].bold
        return 1 if in_bold or (ruled[:1] == [1] and 2 not in ruled and len(lines) > 2) else None
    for at, following in zip(ruled, [*ruled[1:], len(lines)], strict=False):
        if at > min(_MAX_LINES, len(lines) if first is None else first):
            break
        named = {columns.at(p.centre) for line in lines[:at] for p in line.phrases} - {0}
        if len(named) >= 0.75 * (columns.count - 1) and any(map(has_stub, lines[at:following])):
            ruled_alike = first is None and len(ruled) > 1 and lines[0].bold == lines[at].bold
            return None if ruled_alike and at == 1 else at
    if first is None or first > _MAX_LINES:
        bold = next((at for at, line in enumerate(lines) if not line.bold), 0)
        return bold if 0 < bold <= 3 else None
    # Rows of words may come before the first figures, and so may the label of a group.
    full = [at for at in range(first) if has_stub(lines[at]) and len(lines[at].phrases) > 1]
    first = next((at for at in full[1:] if _is_row_of_words(lines[at], lines[first])), first)
    while first and _is_label(lines[first - 1], lines[: first - 1], columns):
        first -= 1
    return first or None


def _is_stub(line: Line, columns: Columns) -> bool:
    return len(line.phrases) == 1 and columns.at(line.left + 1) == 0


def _is_row_of_words(line: Line, data: Line) -> bool:
    return all(phrase.is_value for phrase in line.phrases[1:]) and line.bold == data.bold


def _is_label(line: Line, above: Sequence[Line], columns: Columns) -> bool:
    return _is_stub(line, columns) and not (above and line.text[0].islower())


def _is_ruled_above(lines: Sequence[Line], at: int, columns: Columns) -> bool:
    """Across nearly all the columns of values."""
    top, bottom = lines[at - 1].middle, lines[at].middle
    rules = [rule for rule in columns.rules.level if top < rule.at < bottom]
    ruled = [any(r.covers((a + b) / 2) for r in rules) for a, b in columns.extents[1:]]
    return sum(ruled) >= max(1, 0.85 * len(ruled))


def header_cells(lines: Sequence[Line], columns: Columns, mend: Mender) -> list[Cell]:
    labels: list[_Label] = []
    for at in reversed(range(len(lines))):  # upwards: a label is judged by those under it
        floor = lines[at + 1].middle if at + 1 < len(lines) else lines[at].base + lines[at].size
        line = lines[at]
        for phrase, span in zip(line.phrases, _spans(line, floor, labels, columns), strict=True):
            under = _tops(labels, span)
            if len(under) == 1 and under[0].span == span and _wraps(phrase, under[0], columns):
                first = under[0].phrases
                first.insert(sum(p.base == phrase.base or p in line.phrases for p in first), phrase)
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
    free = [at for at, span in enumerate(spans) if not drawn[at] and span[1] > 0]
    if not free:
        return spans
    leaves = _tops(below, (1, columns.count - 1))
    if groups := _repeats(leaves, len(free)):
        pairs = list(zip(free, groups, strict=True))
        if all(spans[at][0] <= last and first <= spans[at][1] for at, (first, last) in pairs):
            return [dict(pairs).get(at, span) for at, span in enumerate(spans)]
    wide = any(_straddles(line.phrases[at], spans[at], columns) for at in free)
    for at in free:
        phrase, under = line.phrases[at], _tops(below, spans[at])
        if (
            len(under) == 1
            and under[0].span[0] < under[0].span[1]
            and _wraps(phrase, under[0], columns)
        ):
            spans[at] = under[0].span
        elif wide or (under and _stands_apart(phrase, under[0], leaves, len(free), columns)):
            low = max(1, spans[at - 1][1] + 1 if at else 1)
            high = spans[at + 1][0] - 1 if at + 1 < len(spans) else columns.count - 1
            spans[at] = _centred(phrase, spans[at], (low, high), columns, bool(below))
    return spans


def _drawn_span(phrase: Phrase, line: Line, floor: float, columns: Columns) -> Span | None:
    """From the rules beside it or under it, if it has them to itself."""
    others = [other for other in line.phrases if other is not phrase]
    span = columns.walled(phrase)
    if span and not any(span[0] <= columns.at(other.centre) <= span[1] for other in others):
        return span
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
    texts = [" ".join(phrase.text for phrase in label.phrases) for label in labels]
    for period in range(len(texts) // times if times > 1 else 0, 1, -1):
        for start in range(len(texts) - period * times + 1):
            if texts[start : start + period * times] == texts[start : start + period] * times:
                firsts = range(start, start + period * times, period)
                return [(labels[at].span[0], labels[at + period - 1].span[1]) for at in firsts]
    return []


def _straddles(phrase: Phrase, span: Span, columns: Columns) -> bool:
    left, right = columns.extents[span[0]]
    return span[0] < span[1] or not phrase.overlaps(left, right)


def _stands_apart(
    phrase: Phrase, under: _Label, leaves: Sequence[_Label], count: int, columns: Columns
) -> bool:
    """Over the middle one of its columns, it is still not the first line of that column's label."""
    first = under.phrases[0]
    if 2 * count > len(leaves) or first.text[0].islower():
        return False
    texts = [" ".join(p.text for p in leaf.phrases) for leaf in leaves]
    is_far = first.base - phrase.base > 1.45 * phrase.size or not _wraps(phrase, under, columns)
    return is_far or (count > 1 and len(set(texts)) < len(texts))


def _centred(phrase: Phrase, own: Span, room: Span, columns: Columns, stacked: bool) -> Span:
    """The widest run of columns that it is in the middle of."""

    def error(span: Span) -> float:
        return abs((columns.extents[span[0]][0] + columns.extents[span[1]][1]) / 2 - phrase.centre)

    spans = [(a, b) for a in range(room[0], own[0] + 1) for b in range(own[1], room[1] + 1)]
    if not (spans and stacked):
        return own
    slack = min(map(error, spans)) + 1.2 * phrase.size
    return max(
        (span for span in spans if error(span) <= slack), key=lambda s: (s[1] - s[0], -error(s))
    )
