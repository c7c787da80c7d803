"""Word, as it is shown with its tracked changes accepted. Margins and comments are left out."""

import posixpath
import zipfile
from collections.abc import Iterator
from dataclasses import replace

from lxml import etree
from lxml.etree import _Element as Element

from precofact.io.documents.blocks import Block, Heading, Item, Note, Paragraph
from precofact.io.documents.office import MAX_UNPACKED_BYTES, opened, properties
from precofact.io.documents.source import TICKED, UNTICKED
from precofact.io.documents.typography import header_rows_by_look
from precofact.io.documents.word_styles import Numbering, Styles, W, is_on, number_in, value_of
from precofact.io.documents.word_text import ParagraphText, name_of, shown_children
from precofact.language.tables import Cell, Table

_STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_WIDEST = 64  # Word's own limit
_LONGEST_HEADING = 160  # contracts set whole clauses in a heading's style


def read_word(content: bytes) -> Iterator[Block]:
    archive = opened(content)
    main = _related(archive, "").get("officeDocument")
    document = _parsed(archive, main)
    if document is None or (body := document.find(f"{W}body")) is None:
        raise ValueError("it is not a Word file")
    parts = _related(archive, main or "")
    styles, numbering = (_parsed(archive, parts.get(kind)) for kind in ("styles", "numbering"))
    reader = _Reader(Styles(styles), Numbering(numbering))
    yield properties(archive)
    yield from reader.blocks(body)
    for kind in ("footnote", "endnote"):
        yield from reader.notes(kind, _parsed(archive, parts.get(f"{kind}s")))
    unread = {"chart": "charts", "diagramData": "diagrams", "aFChunk": "embedded documents"}
    yield from (Note(f"its {name} were not read") for kind, name in unread.items() if kind in parts)


def _parsed(archive: zipfile.ZipFile, name: str | None) -> Element | None:
    if not name or name not in archive.namelist():
        return None
    with archive.open(name) as part:
        xml = part.read(MAX_UNPACKED_BYTES).replace(_STRICT, W.strip("{}").encode())
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))


def _related(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The names of the parts that it refers to, by their kind."""
    folder, name = posixpath.split(part)
    links = _parsed(archive, posixpath.join(folder, "_rels", f"{name}.rels"))
    return {
        posixpath.basename(link.get("Type", "")): posixpath.normpath(target).lstrip("/")
        for link in (() if links is None else links)
        for target in [posixpath.join(folder, link.get("Target", ""))]
    }


def _inside(parent: Element, *names: str) -> Iterator[Element]:
    """Its children of those kinds, though a content control or the like may be around them."""
    for child in shown_children(parent):
        yield from [child] if name_of(child) in names else _inside(child, *names)


class _Reader:
    def __init__(self, styles: Styles, numbering: Numbering) -> None:
        self._styles, self._numbering = styles, numbering
        self._cited: list[tuple[str, str | None]] = []

    def blocks(self, parent: Element) -> Iterator[Block]:
        for child in _inside(parent, "p", "tbl"):
            yield from self._paragraph(child) if name_of(child) == "p" else self._table(child)

    def notes(self, kind: str, part: Element | None) -> Iterator[Block]:
        by_id = {} if part is None else {note.get(f"{W}id"): note for note in part}
        cited = dict.fromkeys(key for own, key in self._cited if own == kind and key in by_id)
        for number, key in enumerate(cited, 1):
            for block in self.blocks(by_id[key]):
                if isinstance(block, Heading | Paragraph | Item | Table):
                    yield replace(block, place=f"{kind} {number}")

    def _read(self, paragraph: Element) -> tuple[ParagraphText, str, str | None, int]:
        """With its text, its number or bullet, and its depth in a list."""
        read = ParagraphText(paragraph, self._styles)
        self._cited += read.notes
        text, depth = read.text, number_in(self._styles.of_paragraph(paragraph, "numPr", "ilvl"))
        mark = (value_of(paragraph, "pPr", "rPr", name) for name in ("del", "moveFrom", "vanish"))
        if not text and any(map(is_on, mark)):  # so it takes no number
            return read, "", None, 0
        list_id = self._styles.of_paragraph(paragraph, "numPr", "numId")
        return read, text, self._numbering.marker(list_id, depth), min(max(depth, 0), 8)

    def _paragraph(self, paragraph: Element) -> Iterator[Block]:
        read, text, marker, depth = self._read(paragraph)
        level = self._styles.heading_level(paragraph)
        is_clause = len(text) > _LONGEST_HEADING or (marker and text.endswith((".", ";")))
        if text and level is not None and not is_clause:
            yield Heading(" ".join(f"{marker or ''} {text}".split()), level)
        elif text and marker and text[0] not in (TICKED, UNTICKED):
            yield Item(text, marker=marker, depth=depth)
        elif text:
            yield Paragraph(text)
        for box in read.boxes:
            yield from self.blocks(box)

    def _table(self, table: Element) -> Iterator[Block]:
        rows = [r for r in _inside(table, "tr") if value_of(r, "trPr", "del") is None]
        boxes = [list(_inside(row, "tc")) for row in rows]
        has_tables = next(table.iterdescendants(f"{W}tbl"), None) is not None
        if has_tables or max(map(len, boxes), default=0) < 2:  # it only lays out the page
            yield from (block for row in boxes for box in row for block in self.blocks(box))
            return
        cells: list[Cell] = []
        bold: set[tuple[int, int]] = set()
        above: dict[int, int] = {}  # by column, the cell that may go on downwards
        for number, row in enumerate(rows):
            column = number_in(value_of(row, "trPr", "gridBefore"))
            for box in boxes[number]:
                width = min(max(number_in(value_of(box, "tcPr", "gridSpan"), 1), 1), _WIDEST)
                if value_of(box, "tcPr", "vMerge") in ("1", "continue") and column in above:
                    upper = cells[above[column]]
                    cells[above[column]] = replace(upper, rows=number - upper.row + 1)
                else:
                    text, is_bold, indent = self._cell(box)
                    above[column] = len(cells)
                    cells.append(Cell(text, number, column, 1, width, indent))
                    bold |= {(number, column)} if is_bold else set()
                column += width
        flags = [is_on(value_of(row, "trPr", "tblHeader")) for row in rows]
        marked = flags.index(False) if False in flags else 0
        yield Table(cells, marked or header_rows_by_look(cells, bold))

    def _cell(self, box: Element) -> tuple[str, bool, int]:
        texts, is_bold = [], True
        for paragraph in _inside(box, "p"):
            read, text, marker, _ = self._read(paragraph)
            number = marker if marker and marker != "-" else ""
            texts += [number, text, *(self._cell(inner)[0] for inner in read.boxes)]
            is_bold &= read.is_bold
        margins = box.find(f"{W}p/{W}pPr/{W}ind")
        sides = ("left", "start", "firstLine")
        indent = 0 if margins is None else sum(number_in(margins.get(W + side)) for side in sides)
        return " ".join(filter(None, texts)), is_bold, indent
