"""What each row of a table is called: its labels, and the groups that it is in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from precofact.language.table_headers import SAMPLE_ROWS, Row, columns_of, kind_of, usual_kind
from precofact.language.tables import Cell

_MOST_LABEL_COLUMNS = 3
_MOST_GROUPS = 3  # that a statement names
_MOST_PARTS = 50
_NAME_CHARACTERS = 60
_ROUNDING = 0.02
_TOTAL = re.compile(r"(?:sub-?)?total\b", re.IGNORECASE)


@dataclass(frozen=True)
class LabelledRow:
    groups: tuple[str, ...]
    labels: tuple[Cell, ...]  # some may be from a row above
    values: Row  # none, if it only has words of its own to say
    number: int


@dataclass
class _Group:
    text: str
    indent: float
    is_indented: bool  # whether its members are
    has_values: bool = False
    is_outer: bool = False  # whether another group comes straight after it


def label_columns(body: Sequence[Row]) -> list[int]:
    """The first, and those after it that it takes to tell the rows apart or to name them."""
    rows = [row for row in body[:SAMPLE_ROWS] if len(row) > 1]
    columns = columns_of(rows)
    if not columns:
        return []
    chosen, *others = [min(columns)], *list(columns)[1:]
    for column in others[:-1][: _MOST_LABEL_COLUMNS - 1]:
        names = {tuple(cell.text for cell in row if cell.column in chosen) for row in rows}
        are_distinct = len(names - {()}) > 0.8 * len(rows)
        are_words = any(usual_kind(columns[at]) == "text" for at in chosen)
        kind = usual_kind(columns[column])
        if not ((kind == "text" and not are_words) or (kind != "amount" and not are_distinct)):
            break
        chosen.append(column)
    return chosen


def naming_column(body: Sequence[Row], labels: Sequence[int]) -> int | None:
    """One further on that has each row's name, if its labels are only numbers or dates."""
    columns = columns_of(body[:SAMPLE_ROWS])
    if any(usual_kind(columns.get(at, ())) == "text" for at in labels):
        return None
    for at, texts in columns.items():
        are_names = len(set(texts)) == len(texts) > 1 and max(map(len, texts)) <= _NAME_CHARACTERS
        if are_names and at not in labels and usual_kind(texts) == "text":
            return at
    return None


def labelled_rows(body: Sequence[Row], columns: Sequence[int]) -> Iterator[LabelledRow]:
    last_label = max(columns, default=-1)
    groups: list[_Group] = []
    labels: list[Cell] = []
    starts_grouped = bool(body) and _stands_alone(body[0], last_label)
    for at, row in enumerate(body):
        first, after = row[0], body[at + 1 : at + _MOST_PARTS]
        is_set_off = at > 0 and first.row > body[at - 1][0].row + 1
        if columns and _stands_alone(row, last_label) and not _is_spanned(labels, first):
            is_set_off |= at > 0 and bool(_TOTAL.match(body[at - 1][0].text))
            if after and (starts_grouped or is_set_off or _looks_like_group(first, after[0][0])):
                _open(groups, first, after[0], last_label)
                labels = []
                if not _is_remark(first, after[0], last_label):
                    continue
            yield LabelledRow((), (first,), [], first.row)
            continue
        own = [cell for cell in row if cell.column <= last_label]
        labels = _inherited(labels, own, first.row) + own
        is_total = bool(own and _TOTAL.match(own[0].text))
        while groups and own and _ends(groups[-1], own[0], is_total, is_set_off):
            groups.pop()
        names = tuple(group.text for group in groups[-_MOST_GROUPS:])
        yield LabelledRow(names, tuple(labels), row[len(own) :], first.row)
        if is_total:
            groups = groups[:-1] if groups and _closes(groups[-1], own[0]) else groups
        elif own and _has_parts(own[0], row, after):
            groups.append(_Group(own[0].text, own[0].indent, True, has_values=True))


def _stands_alone(row: Row, last_label: int) -> bool:
    is_wide = row[0].columns > 1 and kind_of(row[0].text) != "amount"
    return len(row) == 1 and (row[0].column <= last_label or is_wide)


def _is_spanned(labels: Sequence[Cell], cell: Cell) -> bool:
    return any(label.row + label.rows > cell.row for label in labels)


def _looks_like_group(cell: Cell, below: Cell) -> bool:
    """Rather than like a row whose values are missing."""
    is_capitals = cell.text.isupper() and not below.text.isupper()
    return cell.text.endswith(":") or cell.columns > 1 or below.indent > cell.indent or is_capitals


def _is_remark(cell: Cell, below: Row, last_label: int) -> bool:
    """No statement may come to name it, so it needs one of its own."""
    return len(cell.text) > 80 or _stands_alone(below, last_label)


def _open(groups: list[_Group], cell: Cell, below: Row, last_label: int) -> None:
    is_outer = _stands_alone(below, last_label)
    indent = min(cell.indent, below[0].indent)  # it may be centred
    if is_outer and below[0].indent == indent:
        groups.clear()
    while groups and groups[-1].indent >= indent:
        if groups[-1].is_outer and not groups[-1].is_indented:
            break
        groups.pop()
    groups.append(_Group(cell.text, indent, below[0].indent > indent, is_outer=is_outer))


def _ends(group: _Group, label: Cell, is_total: bool, is_set_off: bool) -> bool:
    if group.is_indented:
        return label.indent <= group.indent or (is_total and group.has_values)
    return label.indent < group.indent or (is_set_off and not group.is_outer and not is_total)


def _closes(group: _Group, total: Cell) -> bool:
    """A total of something else, under indented rows, is only a subtotal."""
    return not group.is_indented or group.text.strip(": ").lower() in total.text.lower()


def _has_parts(label: Cell, row: Row, after: Sequence[Row]) -> bool:
    """Whether the rows indented under it break it down: "of which", or figures that add up."""
    parts = list(
        takewhile(lambda r: r[0].column == label.column and r[0].indent > label.indent, after)
    )
    if not parts or parts[0][0].text[0].islower():
        return bool(parts)
    whole = _size(row, row[-1].column)
    added = sum(_size(r, row[-1].column) for r in parts if r[0].indent == parts[0][0].indent)
    return len(parts) > 1 and abs(added - whole) < _ROUNDING * whole


def _size(row: Row, column: int) -> float:
    text = next((cell.text for cell in row if cell.column == column), "")
    digits = re.search(r"\d{1,18}(?:\.\d+)?", re.sub("[, ]", "", text))
    return float(digits[0]) if digits else 0


def _inherited(labels: Sequence[Cell], own: Sequence[Cell], row: int) -> list[Cell]:
    """An outer label holds until the next one, whether it spans those rows or is left out."""
    if not own:
        return [label for label in labels if label.row + label.rows > row]
    return [label for label in labels if label.column < own[0].column]
