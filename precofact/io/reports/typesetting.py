"""Markdown as a new Word document."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

import docx
from docx.document import Document
from docx.shared import Pt
from docx.text.paragraph import Paragraph
from markdown_it.token import Token

from precofact.io.reports.findings import fit_for_xml
from precofact.io.reports.markup import MARKDOWN

_INDENT_POINTS = 18
_BREAKS = {"softbreak": " ", "hardbreak": "\n"}


def as_word(markdown: str) -> Document:
    """A list's markers are written out, so that its numbers stay the ones that the text gave."""
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    tokens = iter(MARKDOWN.parse(markdown))
    depth, marker, style = 0, "", None
    for token in tokens:
        if token.tag in ("li", "blockquote"):
            depth += token.nesting
        if token.type == "list_item_open":
            marker += f"{token.info}{token.markup}\t" if token.info else "•\t"
        elif token.type == "heading_open":
            style = f"Heading {token.tag[1]}"
        elif token.type == "table_open":
            _add_table(document, list(takewhile(lambda t: t.type != "table_close", tokens)))
        elif token.type in ("inline", "fence", "code_block"):
            paragraph = document.add_paragraph(marker, style)
            if depth:
                paragraph.paragraph_format.left_indent = Pt(_INDENT_POINTS * depth)
                paragraph.paragraph_format.first_line_indent = Pt(-_INDENT_POINTS * bool(marker))
            _add_words(paragraph, token)
            marker, style = "", None
    return document


def _add_table(document: Document, tokens: Sequence[Token]) -> None:
    texts = [token for token in tokens if token.type == "inline"]
    width = sum(token.type == "th_open" for token in tokens)
    table = document.add_table(len(texts) // width, width, "Table Grid")
    cells = (cell for row in table.rows for cell in row.cells)
    for number, (cell, text) in enumerate(zip(cells, texts, strict=True)):
        _add_words(cell.paragraphs[0], text, bold=number < width)
    document.add_paragraph()  # or Word would join it to a table that follows


def _add_words(paragraph: Paragraph, block: Token, bold: bool = False) -> None:
    inside = Counter(strong=int(bold))
    address = ""
    for token in _leaves(block):
        inside[token.tag] += token.nesting
        words = _BREAKS.get(token.type, token.content.rstrip("\n"))
        if token.type == "link_open":
            address = str(token.attrs["href"])
        elif token.type == "link_close" and token.markup != "autolink":
            words = f" ({address})"
        if words:
            font = paragraph.add_run(fit_for_xml(words)).font
            if inside["strong"] or inside["em"] or inside["s"]:
                font.bold, font.italic, font.strike = (inside[t] > 0 for t in ("strong", "em", "s"))
            if token.tag == "code":
                font.name = "Courier New"


def _leaves(token: Token) -> Iterator[Token]:
    """An image is its description."""
    if not token.children:
        yield token
    for child in token.children or []:
        yield from _leaves(child)
