"""Reads CSV and TSV files as people save them."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

from precofact.io.rows.cells import from_cell
from precofact.io.rows.dialect import USUAL_NAMES
from precofact.io.rows.opened import MAX_LINE_CHARACTERS, RawRow, Source
from precofact.schema.errors import PrecofactError

HEADER_SEARCH_LINES = 50
_MARK = "\ufeff"  # inside a file, it shows where `cat` joined another on
# What the second row of a header says of a column: its name again, its type, or its number.
_NAMES = "|".join(name for names in USUAL_NAMES.values() for name in names)
_DESCRIBES = re.compile(
    rf"\(.{{1,40}}\)|\[[\w ]{{1,40}}\]|unnamed: .*|[-:= ]{{3,}}"
    rf"|(?:[\W_]*+(?:{_NAMES}|text|string|str"
    r"|object|varchar|value|content|name|source|passage|sentence|body|free|the|of|to|check)s?"
    r"[\W\d_]*+){1,5}",
    re.IGNORECASE,
)


def _names_fields(cells: list[str], source: Source) -> bool:
    short = [cell for cell in cells if len(cell) < 200]
    return source.dialect.has_fields(source.required, short)


def _find_header(lines: list[str], source: Source) -> tuple[int, str]:
    for index, line in enumerate(lines):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if _names_fields(cells, source):
                return index, delimiter
    first = next((line.strip()[:120] for line in lines if line.strip()), "")
    raise PrecofactError(
        f"{source.path}: found no header that names {' and '.join(source.required)} in one row "
        f"(the file starts {first!r}). Name your columns, as in "
        f"--column {source.dialect.subject}=sentence"
    )


def _unjoined(lines: Iterator[str], header: str) -> Iterator[str]:
    """Puts a joined file's header on a line of its own, if the last file did not end its line."""
    for line in lines:
        before, mark, after = line.rpartition(_MARK)
        if before and mark and after.strip() == header.strip():
            yield from (f"{before}\n", mark + after)
        else:
            yield line


def _records(
    lines: Iterator[str], delimiter: str, spaced: bool
) -> Iterator[tuple[list[str], bool]]:
    """Each record's cells, and whether it began a joined file.

    Tab-separated files come both with quoting and without, so there a quotation mark may be only
    text. It is, if the quoting does not parse or would swallow lines that are rows as they stand.
    """
    again: deque[str] = deque()
    taken: list[str] = []
    width = 0

    def take() -> str:
        if line := again.popleft() if again else next(lines, ""):
            taken.append(line)
        return line.lstrip(_MARK) if len(taken) == 1 else line

    def is_row(line: str) -> bool:
        return delimiter == "\t" and line.count("\t") + 1 == width > 1

    while True:
        taken.clear()
        table = csv.reader(
            iter(take, ""), delimiter=delimiter, strict=True, skipinitialspace=spaced
        )
        try:
            cells = next(table, None)
            unquoted = len(taken) > 1 and all(is_row(line) for line in taken if line.strip())
            unquoted |= cells is not None and len(cells) != width and is_row(taken[0])
        except csv.Error:
            if not (unquoted := is_row(taken[0])):
                raise
        if unquoted:
            cells = taken[0].lstrip(_MARK).rstrip("\r\n").split("\t")
            again.extendleft(reversed(taken[1:]))
        if cells is None:
            return
        width = width or len(cells)
        yield cells, taken[0].startswith(_MARK)


def _header(cells: list[str], source: Source) -> list[str]:
    header = [from_cell(name).strip() for name in cells]
    named = [name.lower() for name in header if name]
    if twice := [name for name in named if named.count(name) > 1]:
        raise PrecofactError(f"{source.path}: two columns are named {twice[0]}")
    return header


def _continues_header(header: list[str], cells: list[str], source: Source) -> bool:
    fields = source.dialect.candidates(header)
    row = dict(zip(header, map(str.strip, cells), strict=False))
    needed = [row.get(fields[name][0], "") for name in source.required if name in fields]
    # A merged cell leaves a gap in the first row, and a plain name leaves one in the second.
    merged = any(
        cell.strip() and not name for name, cell in zip(header[1:], cells[1:], strict=False)
    )
    if merged and not all(needed):
        return True
    return any(needed) and all(
        len(c) < 60 and _DESCRIBES.fullmatch(c) for c in filter(None, needed)
    )


def read_table(source: Source) -> Iterator[RawRow]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)  # a record's own limits give the better message
    lines = source.lines(newline="")
    top = list(islice(lines, HEADER_SEARCH_LINES))
    above, delimiter = _find_header(top, source)
    rest = _unjoined(chain(top[above:], lines), top[above])
    records = _records(rest, delimiter, spaced=f"{delimiter} " in top[above])
    number = above + 1
    try:
        header = _header(next(records)[0], source)
        for number, (cells, joined) in enumerate(records, above + 2):
            repeats = {cell.strip().lower() for cell in cells} == {name.lower() for name in header}
            if repeats or (joined and _names_fields(cells, source)):
                header = _header(cells, source)
            elif number == above + 2 and _continues_header(header, cells, source):
                raise PrecofactError(
                    f"{source.path}, row {number}: looks like a second row of the header. "
                    "Give each column one name, in one row"
                )
            elif any(cell.strip() for cell in cells):
                yield _table_row(number, header, cells)
    except csv.Error as error:
        raise PrecofactError(
            f"{source.path}, row {number + 1}: a quotation mark is out of place ({error}). "
            'A cell that starts with " must end with one, and double those inside it'
        ) from None


def _table_row(number: int, header: list[str], cells: list[str]) -> RawRow:
    if any(cell.strip() for cell in cells[len(header) :]):
        fault = f"has {len(cells)} cells under {len(header)} columns; is a cell left unquoted?"
        return RawRow(number, cells, fault)
    row = {
        name or f"column_{position}": from_cell(cell) or None
        for position, (name, cell) in enumerate(zip(header, cells, strict=False), 1)
        if name or cell.strip()
    }
    return RawRow(number, row)
