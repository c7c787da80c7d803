"""Tables in plain text: Markdown's, and those pasted from a spreadsheet."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from precofact.language.table_statements import StatedRow
from precofact.language.tables import Table

_ROW = r"[^\n|]*\|[^\n]*"
TABLE = re.compile(
    rf"^{_ROW}\n[ \t]*\|? *:?-+:? *(?:\| *:?-+:? *)+\|?[ \t\r]*(?:\n{_ROW})+"  # Markdown's
    r"|^[^\n\t]*\S\t[^\n]*(?:\n[^\n\t]*\S\t[^\n]*)+",  # as pasted from a spreadsheet
    re.MULTILINE,
)
_BOLD = re.compile(r"^(\*\*|__)(.+)\1$")
_WORD = re.compile(r"\S+")
_RULE = re.compile(r"[\s|:-]+")


def table_in(lines: list[str]) -> Table | None:
    """None if the lines do not have the same columns after all. Each line is a row."""
    if len(lines) > 2 and "|" in lines[1] and _RULE.fullmatch(lines[1]):
        header, _, *rows = map(_markdown_cells, lines)
        return Table.of([header, [], *rows], header_rows=int(any(header)))
    rows = [line.split("\t") for line in lines]
    return Table.of(rows) if len(set(map(len, rows))) == 1 < len(rows[0]) else None


def lines_above(text: str) -> list[str]:
    lines = [re.sub(r"^#+ ", "# ", line.strip()) for line in text.split("\n") if line.strip()]
    return [line for line in lines[:-2] if line.startswith("# ")][-1:] + lines[-2:]


def _markdown_cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))
    return [_BOLD.sub(r"\2", cell.strip()).replace(r"\|", "|") for cell in cells]


def cell_ends(line: str, row: StatedRow, is_markdown: bool) -> Iterator[int]:
    """Where in a row's line each of its statements ends."""
    edges = [mark.end() for mark in re.finditer(r"(?<!\\)\|" if is_markdown else "\t", line)]
    starts = edges if is_markdown and line.lstrip()[0] == "|" else [0, *edges]
    end = 0
    for (column, statement), (following, _) in pairwise(row.cells):
        if following > column:
            end = starts[column + 1]
        else:  # one of a long text's sentences
            end = max(end, starts[column])
            words = islice(_WORD.finditer(line, end), len(statement.value.split()))
            end = max((word.end() for word in words), default=end)
        yield end
    yield len(line)
