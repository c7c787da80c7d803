"""The tables and the lines of text on a sheet, whether of a workbook or of a CSV file."""

import csv
import io
import re
import statistics
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

from precofact.io.documents.blocks import Block, Paragraph
from precofact.language.table_headers import (
    SAMPLE_ROWS,
    Row,
    columns_of,
    count_header_rows,
    fit,
    usual_kind,
)
from precofact.language.tables import Cell, Table

_CAPTION_CHARACTERS = 160


def read_csv(text: str) -> Iterator[Block]:
    hint = re.match(r"sep=(.)", text)  # which Excel follows, and does not show
    text = text[hint.end() :] if hint else text
    delimiter = hint[1] if hint else max("\t;,|", key=lambda mark: _evenness(text[: 2**14], mark))
    lines = csv.reader(io.StringIO(text), delimiter=delimiter)
    return sheet_blocks(Table.of(lines).cells, None)


def _evenness(text: str, delimiter: str) -> int:
    """How many lines it cuts into the same number of fields."""
    lines = islice(csv.reader(io.StringIO(text), delimiter=delimiter), 50)
    return max(Counter(len(line) for line in lines if len(line) > 1).values(), default=0)


def sheet_blocks(
    cells: Iterable[Cell], place: str | None, hidden_rows: Collection[int] = ()
) -> Iterator[Block]:
    """`cells` are in order, by rows. Hidden rows are counted from 1, and part nothing."""
    rows = [list(row) for _, row in groupby(cells, lambda cell: cell.row)]
    last = None
    for region in _regions(rows, hidden_rows):
        for block in (block for part in _side_by_side(region) for block in _blocks(part, place)):
            if isinstance(block, Table):
                if last and not block.caption and _top(block) & _top(last):
                    block = replace(block, caption=last.caption)
                last = block
            yield block


def _top(table: Table) -> set[tuple[str, ...]]:
    """Its first rows. A table that repeats the last one's header comes under the same title."""
    rows = islice(groupby(table.cells, lambda cell: cell.row), 3)
    return {tuple(cell.text for cell in row) for _, row in rows}


def _regions(rows: Sequence[Row], hidden: Collection[int]) -> Iterator[list[Row]]:
    """Blank rows part two tables only if the second has a header of its own."""
    bands: list[tuple[int, list[Row]]] = []  # each with the number of blank rows above it
    end = -1
    for row in rows:
        gap = sum(number + 1 not in hidden for number in range(end, row[0].row))
        if gap > 0:
            bands.append((gap, []))
        bands[-1][1].append(row)
        end = max(end, *(cell.row + cell.rows for cell in row))
    region: list[Row] = []
    lines: list[Row] = []  # of one cell each, which may be titles of what comes next
    for at, (gap, band) in enumerate(bands):
        if all(len(row) == 1 for row in band):
            lines += band
            continue
        ahead = [row for _, later in bands[at : at + 3] for row in later[:SAMPLE_ROWS]]
        if region and _starts_anew(
            region, ahead if len(band) == 1 else band, gap > 1 or bool(lines)
        ):
            yield region
            region = []
        region += lines + band
        lines = []
    yield from filter(None, [region, lines])


def _starts_anew(region: Sequence[Row], band: Sequence[Row], is_set_off: bool) -> bool:
    wide = [row for row in band[:SAMPLE_ROWS] if len(row) > 1]
    before = [row for row in region[-SAMPLE_ROWS:] if len(row) > 1] or [region[-1]]
    has_other_columns = columns_of(wide).keys() != columns_of(before).keys()
    if not count_header_rows(wide):
        return has_other_columns and len(wide) > 1 and len(before) > 1 and is_set_off
    alike, unlike = fit(wide[0], wide[1:] + before[1:])
    if len(before) == 1 and not has_other_columns:  # the header, with a blank row under it
        return False
    is_titled = is_set_off or len(band[0]) == 1
    return unlike > alike or has_other_columns or (is_titled and not alike)


def _side_by_side(rows: list[Row]) -> Iterator[list[Row]]:
    """A blank column parts two tables only if the second has labels of its own."""
    wide = [row for row in rows[:SAMPLE_ROWS] if len(row) > 1]
    columns = columns_of(wide)
    used = {at for row in wide for c in row for at in range(c.column, c.column + c.columns)}
    starts = [min(used, default=0)]
    for column, texts in columns.items():
        is_apart = column - 1 not in used and column + 1 in columns
        has_left = column > starts[-1] + 1 and starts[-1] + 1 in used
        if is_apart and has_left and usual_kind(texts[1:]) != "amount":
            starts.append(column)
    if len(starts) == 1:
        yield rows
        return
    for left, right in zip([0, *starts[1:]], [*starts[1:], 2**20], strict=True):
        yield [own for row in rows if (own := [c for c in row if left <= c.column < right])]


def _blocks(rows: list[Row], place: str | None) -> Iterator[Block]:
    top = _preamble(rows)
    lines = [": ".join(cell.text for cell in row).replace(":: ", ": ") for row in rows[:top]]
    caption: list[str] = []
    while lines and top < len(rows) and len(rows[len(lines) - 1]) == 1:
        if len(", ".join([lines[-1], *caption])) > _CAPTION_CHARACTERS:
            break
        caption.insert(0, lines.pop())
    yield from (Paragraph(line, place) for line in lines)
    if body := rows[top:]:
        first = body[0][0].row
        cells = [replace(c, row=c.row - first) if first else c for row in body for c in row]
        yield Table(cells, None, ", ".join(caption), place, range(first + 1, body[-1][0].row + 2))


def _preamble(rows: Sequence[Row]) -> int:
    """How many rows stand above the header: titles, and notes such as "Exported; 2024"."""
    wide = [row for row in rows[:SAMPLE_ROWS] if len(row) > 1]
    if len(wide) < 2:
        return len(rows) if not wide or len(wide[0]) == 2 else rows.index(wide[0])
    usual, left = statistics.median_high(map(len, wide)), min(columns_of(wide))
    for count, row in enumerate(rows):
        is_pair = len(row) == 2 and (row[0].column, row[1].column + row[1].columns) == (
            left,
            left + 2,
        )
        if is_pair and (usual > 3 or (usual == 3 and row[0].text.endswith(":"))):
            continue
        if len(row) > 1 or (row[0].column > left and rows[count + 1][0].row == row[0].row + 1):
            has_header = count_header_rows(rows[count:]) or all(len(r) > 1 for r in rows[count:])
            return count if has_header else 0
    return 0
