"""An HTML table's cells, if it holds data and does not only lay out the page."""

import re

from selectolax.lexbor import LexborNode

from precofact.io.documents.blocks import one_line
from precofact.io.documents.html_text import Words
from precofact.io.documents.typography import header_rows_by_look
from precofact.language.tables import Cell, Table

_WIDEST = 256
_INDENT = re.compile(r"(?:padding-left|margin-left|text-indent)\s*:\s*(-?\d+(?:\.\d+)?)(r?em)?")
_PADDING = re.compile(r"padding\s*:\s*(?:[\w.]+ ){3}(\d+(?:\.\d+)?)(r?em)?")
_BOLD = re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)")
_EM = 12  # points


def _boxes(row: LexborNode) -> list[LexborNode]:
    return [child for child in row.iter() if child.tag in ("td", "th")]


def is_data_table(table: LexborNode) -> bool:
    if table.attributes.get("role") in ("presentation", "none"):
        return False
    if any(child.css_first("table, h1, h2") for child in table.iter()):
        return False
    rows = table.css("tr")
    return len(rows) > 1 and any(len(_boxes(row)) > 1 for row in rows)


def table_of(table: LexborNode) -> Table:
    rows = sorted(table.css("tr"), key=lambda row: _part(row) == "tfoot")
    cells: list[Cell] = []
    bold: set[tuple[int, int]] = set()
    taken: dict[int, int] = {}  # by column, the first row that no cell from above reaches
    for number, row in enumerate(rows):
        column = 0
        for box in _boxes(row):
            while taken.get(column, 0) > number:
                column += 1
            height, width = _span(box, "rowspan", len(rows)), _span(box, "colspan", _WIDEST)
            if height > 1:
                taken |= dict.fromkeys(range(column, column + width), number + height)
            if text := one_line(Words.of(box)):
                styles = " ".join(n.attributes.get("style") or "" for n in box.css("[style]"))
                cells.append(Cell(text, number, column, height, width, _indent(box, styles)))
                if box.tag == "th" or _BOLD.search(styles) or _is_all_bold(box):
                    bold.add((number, column))
            column += width
    marked = sum(_part(row) == "thead" for row in rows) or header_rows_by_look(cells, bold)
    caption = table.css_first("caption")
    return Table(cells, marked, one_line(Words.of(caption)) if caption else "")


def _part(row: LexborNode) -> str | None:
    return row.parent.tag if row.parent else None


def _span(box: LexborNode, name: str, most: int) -> int:
    given = (box.attributes.get(name) or "").strip()
    return min(int(given[:6]) or 1, most) if given.isdecimal() else 1


def _is_all_bold(box: LexborNode) -> bool:
    bold = box.css_first("b, strong")
    return bool(bold and bold.text(strip=True) == box.text(strip=True))


def _indent(box: LexborNode, styles: str) -> float:
    lengths = _INDENT.findall(styles) + _PADDING.findall(styles)
    text = box.text().lstrip(" \t\r\n")
    spaces = len(text) - len(text.lstrip("\xa0\u2002\u2003"))
    return spaces * _EM / 4 + sum(float(size) * (_EM if em else 1) for size, em in lengths)
