"""Markdown as a new Word document."""

from dataclasses import dataclass, replace

import docx
from docx.document import Document
from docx.shared import Pt
from docx.text.paragraph import Paragraph
from markdown_it.tree import SyntaxTreeNode as Node

from precofact.io.reports.findings import fit_for_xml
from precofact.io.reports.markup import MARKDOWN

_INDENT_POINTS = 18


@dataclass(frozen=True)
class _Look:
    bold: bool | None = None
    italic: bool | None = None
    strike: bool | None = None
    font: str | None = None


_CODE = _Look(font="Courier New")
_EMPHASES = {"strong": "bold", "em": "italic", "s": "strike"}


def as_word(markdown: str) -> Document:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    for block in Node(MARKDOWN.parse(fit_for_xml(markdown))).children:
        _add_block(document, block)
    return document


def _add_block(document: Document, block: Node, depth: int = 0, marker: str = "") -> None:
    """A list's markers are written out, so that its numbers stay the ones that the text gave."""
    if block.type == "table":
        _add_table(document, block)
    elif block.type in ("bullet_list", "ordered_list"):
        for number, item in enumerate(block.children, int(block.attrs.get("start", 1))):
            own = f"{number}{item.markup}\t" if block.type == "ordered_list" else "•\t"
            for child in item.children:
                _add_block(document, child, depth + 1, own)
                own = ""
    elif block.type == "blockquote":
        for child in block.children:
            _add_block(document, child, depth + 1)
    else:
        style = f"Heading {block.tag[1]}" if block.type == "heading" else None
        paragraph = document.add_paragraph(marker, style)
        if depth:
            paragraph.paragraph_format.left_indent = Pt(_INDENT_POINTS * depth)
            paragraph.paragraph_format.first_line_indent = Pt(-_INDENT_POINTS * bool(marker))
        _add_words(paragraph, block, _Look())


def _add_table(document: Document, block: Node) -> None:
    rows = [row for group in block.children for row in group.children]
    table = document.add_table(0, len(rows[0].children), "Table Grid")
    for row in rows:
        for cell, given in zip(table.add_row().cells, row.children, strict=True):
            _add_words(cell.paragraphs[0], given, _Look(bold=given.type == "th" or None))
    document.add_paragraph()  # or Word would join it to a table that follows


def _add_words(paragraph: Paragraph, node: Node, look: _Look) -> None:
    if node.type in _EMPHASES:
        look = replace(look, **{_EMPHASES[node.type]: True})  # type: ignore[arg-type]
    for child in node.children:
        _add_words(paragraph, child, look)
    if node.type in ("fence", "code_block", "code_inline"):
        _add_run(paragraph, node.content.rstrip("\n"), _CODE)
    elif node.type == "link" and node.markup != "autolink":
        _add_run(paragraph, f" ({node.attrs['href']})", look)
    elif node.type in ("text", "softbreak", "hardbreak"):
        _add_run(
            paragraph, {"softbreak": " ", "hardbreak": "\n"}.get(node.type, node.content), look
        )


def _add_run(paragraph: Paragraph, text: str, look: _Look) -> None:
    font = paragraph.add_run(fit_for_xml(text)).font
    font.bold, font.italic, font.strike, font.name = look.bold, look.italic, look.strike, look.font
