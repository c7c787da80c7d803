"""Word and Excel, and spreadsheets saved as CSV."""

import csv
import datetime
import io
import re
import statistics
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

from precofact.io.documents.blocks import Block, Note, Paragraph, unpacks_too_far
from precofact.io.documents.html import read_html
from precofact.language.tables import Table

MAX_UNPACKED_BYTES = 2**27  # of XML; a long book has a tenth of that
_LOCKED = bytes.fromhex("d0cf11e0")  # Office wraps an encrypted file in its older container
_TITLES = "p[style-name='Title'] => h1:fresh"
_BACK_LINKS = "a[href^='#footnote-ref'], a[href^='#endnote-ref']"
_UNCOMPUTED = re.compile(rb"</f>(?:<v\s*/>|<v></v>)?</c>")
_CURRENCY = re.compile(r"(?<!\[)[$€£¥₹]|(?<=\[\$)[^-\]]+")


def _opened(content: bytes) -> zipfile.ZipFile:
    if content.startswith(_LOCKED):
        raise ValueError("it is locked with a password, or is in Office's old format")
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = (part for part in archive.infolist() if "/media/" not in part.filename)
    if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        raise unpacks_too_far(MAX_UNPACKED_BYTES)
    return archive


def read_word(content: bytes) -> Iterator[Block]:
    """As it reads with its tracked changes accepted. Headers, footers and comments are left out."""
    import mammoth

    _opened(content)
    page = mammoth.convert_to_html(
        io.BytesIO(content), style_map=_TITLES, convert_image=lambda _: []
    )
    return read_html(page.value, ignored=_BACK_LINKS)


def read_excel(content: bytes) -> Iterator[Block]:
    import openpyxl

    archive = _opened(content)
    sheets = (name for name in archive.namelist() if "/worksheets/" in name)
    if any(_UNCOMPUTED.search(archive.read(name)) for name in sheets):
        yield Note("some formulas have no stored result; open and save it in a spreadsheet")
    with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it passes over
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # or one stray cell would pad every row out to it
        yield from _tables((map(_shown, row) for row in sheet.iter_rows()), f"sheet {sheet.title}")


def read_csv(text: str) -> Iterator[Block]:
    text = re.sub(r"\Asep=.", "", text)  # a hint that Excel does not show
    head = text[:4096]
    delimiter = max(",;\t", key=lambda mark: sum(mark in line for line in head.splitlines()))
    return _tables(csv.reader(io.StringIO(text), delimiter=delimiter), None)


def _shown(cell: Any) -> str:
    """With the unit that its format gives it: 0.25 may well be 25%."""
    value = cell.value
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if type(value) not in (int, float):
        return "" if value is None else str(value)
    if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
        return f"{100 * value:.13g}%"
    currency = _CURRENCY.search(cell.number_format)
    return f"{currency[0] if currency else ''}{value:.15g}"


def _tables(lines: Iterable[Iterable[str]], place: str | None) -> Iterator[Block]:
    """The header is the first line that is nearly as wide as most. Those above it are titles."""
    filled = ({at: cell.strip() for at, cell in enumerate(line) if cell.strip()} for line in lines)
    rows = {number: cells for number, cells in enumerate(filled, 1) if cells}
    usual = statistics.median_high(map(len, rows.values())) if rows else 0
    titles = []
    for number, cells in list(rows.items()):
        if _heads_groups(cells, below := rows.get(number + 1, {})):
            rows[number + 1] = _under_groups(rows.pop(number), below)
            break
        if len(cells) >= max(2, usual - 1):
            break
        titles.append(": ".join(rows.pop(number).values()))
    columns = sorted({column for cells in rows.values() for column in cells})
    table = [[cells.get(column, "") for column in columns] for cells in rows.values()]
    caption = titles.pop() if titles and len(table) > 1 and ": " not in titles[-1] else ""
    yield from (Paragraph(title, place) for title in titles)
    if len(table) > 1:
        yield Table.of(table, caption=caption, place=place, numbers=list(rows))
    elif table:
        yield Paragraph("; ".join(table[0]), place)


def _heads_groups(upper: dict[int, str], lower: dict[int, str]) -> bool:
    """Whether they are one header, whose upper cells each stand over several columns."""
    spreads = any(at + 1 not in upper and {at, at + 1} <= lower.keys() for at in upper)
    # Groups have the same columns as each other, or leave the first column to the upper row.
    repeats = max(len(set(lower.values())), len(upper)) <= len(lower) - 2
    return len(upper) > 1 and spreads and (repeats or min(upper) not in lower)


def _under_groups(upper: dict[int, str], lower: dict[int, str]) -> dict[int, str]:
    def group(column: int) -> str:
        return upper.get(max((at for at in upper if at <= column), default=-1), "")

    return upper | {at: f"{group(at)} {name}".strip() for at, name in lower.items()}
