"""Where a table's header ends."""

from collections.abc import Sequence

from precofact.io.documents.pdf.shapes import Line
from precofact.io.documents.pdf.table_columns import Columns

_MAX_LINES = 14


def header_length(lines: Sequence[Line], columns: Columns) -> int:
    """In lines; 0 if neither figures, rules nor type show that there is one."""
    ruled = [at for at in range(1, len(lines)) if _is_ruled_above(lines, at, columns)]
    first = _first_figures(lines, columns)
    length = _by_rules(lines, ruled, first, columns)
    if length is None and first is None:
        plain = next((at for at, line in enumerate(lines) if not line.bold), 0)
        length = plain if plain <= 3 else 0
    elif length is None:
        assert first is not None
        length = _by_figures(lines, ruled, first, columns)
    # A name in the middle of the table, such as "Percent", heads only its part if others follow.
    has_parts = any(_is_centred(line, columns) for line in lines[length:])
    if length > 1 and has_parts and _is_centred(lines[length - 1], columns):
        return length - 1
    return length


def _first_figures(lines: Sequence[Line], columns: Columns) -> int | None:
    """The first line of them that has a label; with none, they may be the columns' names."""
    data = [line for line in lines if line.is_data]
    has_inner = sum(not line.phrases[1].is_value for line in data) > len(data) / 5
    for at, line in enumerate(lines[: _MAX_LINES + 1]):
        if _has_stub(line, columns):
            if line.is_data:
                return at
        elif at and _is_stub(lines[at - 1], columns):
            if line.is_data or line.phrases[0].is_figure:
                return at
        elif line.is_data and has_inner and not line.phrases[0].is_value:
            return at
    return None


def _by_rules(
    lines: Sequence[Line], ruled: list[int], first: int | None, columns: Columns
) -> int | None:
    """The first rule across the table that has the columns named above it and a row under it."""
    for at, following in zip(ruled, [*ruled[1:], len(lines)], strict=False):
        if at > (_MAX_LINES if first is None else first):
            break
        has_row = any(_has_stub(line, columns) for line in lines[at:following])
        if has_row and _named(lines[:at], columns) >= 0.75:
            like_the_rest = first is None and len(ruled) > 1 and lines[0].bold == lines[at].bold
            return 0 if like_the_rest and at == 1 else at
    return None


def _by_figures(lines: Sequence[Line], ruled: list[int], first: int, columns: Columns) -> int:
    if first + 2 < len(lines) and _named(lines[:first], columns) < 0.5:
        in_bold = lines[first].bold and not lines[first + 1].bold
        if in_bold or (first + 1 in ruled and first + 2 not in ruled):
            return first + 1  # the columns are named by figures
    # A row with no figures yet may come first, and so may the label of a group.
    while first > 1 and all(phrase.is_value for phrase in lines[first - 1].phrases[1:]):
        line = lines[first - 1]
        if not _has_stub(line, columns) or line.text[0].islower():
            break
        first -= 1
    return 0 if first == 1 and _is_stub(lines[0], columns) else first


def _named(lines: Sequence[Line], columns: Columns) -> float:
    """The share of the columns of values."""
    named = {columns.at(phrase.centre) for line in lines for phrase in line.phrases} - {0}
    return len(named) / max(1, columns.count - 1)


def _has_stub(line: Line, columns: Columns) -> bool:
    return columns.at(line.phrases[0].centre) == 0


def _is_stub(line: Line, columns: Columns) -> bool:
    return len(line.phrases) == 1 and columns.at(line.left + 1) == 0


def _is_centred(line: Line, columns: Columns) -> bool:
    [phrase, *others] = line.phrases
    return not (others or phrase.is_value or phrase.text[0].islower() or _is_stub(line, columns))


def _is_ruled_above(lines: Sequence[Line], at: int, columns: Columns) -> bool:
    """Across nearly all the columns of values."""
    top, bottom = lines[at - 1].middle, lines[at].middle
    rules = [rule for rule in columns.rules.level if top < rule.at < bottom]
    ruled = [any(r.covers((a + b) / 2) for r in rules) for a, b in columns.extents[1:]]
    return sum(ruled) >= max(1, 0.85 * len(ruled))
