"""What a reader takes from the look of text: raised digits, and a table's bold row."""

import re
from collections.abc import Iterable

from precofact.language.tables import Cell

_RAISED = str.maketrans("23", "²³")
_NOTE_MARK = re.compile(r"\(?(?:\d{1,3}|[a-z]|[*†‡§]+)\)?(?:[,–-] ?\(?\d{1,3}\)?)*")
_UNIT = re.compile(r"(?<![^\W\d])(?:[kcmd]?m|ft|in|yd|mi|s)$")
_BASE = re.compile(r"(?<![\w.,'’])(?:10|2|[b-zR])$")


def raised(before: str, text: str) -> str:
    """A superscript as plain text. A note's mark goes, or "1991" and its mark would be 19912."""
    mark, before = text.strip(), before[-8:]
    if mark in ("2", "3") and _UNIT.search(before):
        return text.translate(_RAISED)
    is_power = re.fullmatch(r"\d{1,3}|[a-z]", mark) and _BASE.search(before)
    if is_power or re.fullmatch(r"[-−–]\d+", mark):
        return f"^{text}"
    if before.strip() and _NOTE_MARK.fullmatch(mark):
        return " " * text[-1].isspace()
    return f"{text} " if mark.isdigit() else text  # the number that a note begins with


def header_rows_by_look(cells: Iterable[Cell], bold: set[tuple[int, int]]) -> int | None:
    """`bold` has the row and column of the cells that stand out. None if that does not tell."""
    rows: dict[int, list[bool]] = {}
    for cell in cells:
        if cell.text:
            rows.setdefault(cell.row, []).append((cell.row, cell.column) in bold)
    wide = {number: row for number, row in rows.items() if len(row) > 1}
    plain = next((number for number, row in wide.items() if not all(row)), None)
    if plain is None:
        return None
    if plain > min(wide):
        return min(wide) + 1
    are_keys = all(row[0] and not any(row[1::2]) for row in wide.values())
    return 0 if are_keys and len({len(row) for row in wide.values()}) == 1 else None
