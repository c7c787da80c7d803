"""Excel, with its numbers as they are shown. What is hidden is left out, and named."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from precofact.io.documents.blocks import Block, Note
from precofact.io.documents.number_formats import shown_moment, shown_number
from precofact.io.documents.office import opened, properties
from precofact.io.documents.spreadsheets import sheet_blocks
from precofact.language.tables import Cell

_UNCOMPUTED = re.compile(rb"(?:</f>|<f [^<>]*/>)(?:<v\s*/>|<v></v>)?</c>")
_EMPTY_TEXT = re.compile(rb't="str"[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:<v\s*/>|<v></v>)</c>')
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col) ([^<>]*\bhidden="(?:1|true)"[^<>]*)>')
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')
_WIDEST = 256
_LAST_COLUMN = 2**14


@dataclass
class _Layout:
    """What openpyxl does not tell of a sheet that it reads as a stream. Counted from 1."""

    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    spans: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)
    hides_text: bool = False


def read_excel(content: bytes) -> Iterator[Block]:
    archive = opened(content)
    with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it passes over
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    yield properties(archive)
    for sheet in book.worksheets:
        place = f"sheet {sheet.title}"
        if sheet.sheet_state != "visible":
            yield Note(f"{place} is hidden, and was not read")
            continue
        xml = archive.read(sheet._worksheet_path)
        if len(_UNCOMPUTED.findall(xml)) > len(_EMPTY_TEXT.findall(xml)):
            yield Note(
                f"{place}: formulas have no stored result; open and save it in a spreadsheet"
            )
        layout = _layout(xml)
        sheet.reset_dimensions()  # or one stray cell would pad every row out to it
        with warnings.catch_warnings(action="ignore"):
            cells = list(_cells(sheet, layout))
        if layout.hides_text:
            yield Note(f"{place}: hidden rows or columns were not read")
        yield from sheet_blocks(cells, place, layout.hidden_rows)


def _layout(xml: bytes) -> _Layout:
    layout = _Layout()
    for kind, settings in _HIDDEN.findall(xml):
        given = {key: int(value) for key, value in re.findall(rb'(\w+)="(\d{1,7})"', settings)}
        if kind == b"row":
            layout.hidden_rows.add(given.get(b"r", 0))
        elif (first := given.get(b"min", 1)) not in layout.hidden_columns:
            layout.hidden_columns.update(range(first, min(given.get(b"max", 0), _LAST_COLUMN) + 1))
    for merged in _MERGED.findall(xml):
        left, top, right, bottom = (edge or 1 for edge in range_boundaries(merged.decode()))
        layout.spans[top, left] = bottom - top + 1, min(right - left + 1, _WIDEST)
    return layout


def _cells(sheet: Any, layout: _Layout) -> Iterator[Cell]:
    for row in sheet.iter_rows():
        for cell in row:
            if cell.value is None or not (text := _shown(cell)).strip():
                continue
            if cell.row in layout.hidden_rows or cell.column in layout.hidden_columns:
                layout.hides_text = True
                continue
            if cell.has_style and cell.font.strike:
                continue
            indent = 0
            if cell.data_type == "s":
                indent = len(text) - len(text.lstrip()) + 2 * cell.alignment.indent
            rows, columns = layout.spans.get((cell.row, cell.column), (1, 1))
            yield Cell(text.strip(), cell.row - 1, cell.column - 1, rows, columns, indent)


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return shown_number(value, cell.number_format)
    if isinstance(value, datetime.datetime):
        return shown_moment(value, cell.number_format)
    if isinstance(value, datetime.time):
        return value.isoformat("seconds" if value.second else "minutes")
    return str(value)
