"""PowerPoint: each slide's title, text, tables and charts, and its speaker's notes."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from precofact.io.documents.blocks import About, Block, Heading, Item, Note, Paragraph, one_line
from precofact.io.documents.number_formats import shown_number
from precofact.io.documents.office import opened, properties
from precofact.io.documents.typography import raised
from precofact.language.tables import Cell, Table

_MARGINS = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE)


def read_slides(content: bytes) -> Iterator[Block]:
    yield properties(opened(content))
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(content)).slides, 1):
        place, title = f"slide {number}", slide.shapes.title
        if slide.element.get("show") in ("0", "false"):
            yield Note(f"{place} is hidden, and was not read")
            continue
        heading = _frame_text(title.text_frame) if title is not None else ""
        if number == 1:
            yield About(heading)
        # Even with no title, a slide is no part of the one before it.
        yield Heading(heading or place.capitalize(), 1, place)
        yield from _blocks((shape for shape in slide.shapes if shape != title), place)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            yield from (Paragraph(text, f"{place}, notes") for text in map(_text, notes.paragraphs))


def _blocks(shapes: Iterable[Any], place: str) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        is_hidden = shape.element.xpath("./*/p:cNvPr[@hidden='1']")
        if is_hidden or (shape.is_placeholder and shape.placeholder_format.type in _MARGINS):
            continue
        if isinstance(shape, GroupShape):
            yield from _blocks(shape.shapes, place)
        elif shape.has_text_frame:
            for paragraph in shape.text_frame.paragraphs:
                if (text := _text(paragraph)) and paragraph.level:
                    yield Item(text, place, depth=paragraph.level)
                elif text:
                    yield Paragraph(text, place)
        elif getattr(shape, "has_table", False):
            yield _table(shape.table, place)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart, place)
        elif shape.element.xpath(".//a:graphicData"):
            yield Note(f"{place}: a diagram or an embedded file was not read")


def _text(paragraph: Any) -> str:
    text = ""
    for run in paragraph._p.xpath("a:r | a:fld | a:br"):  # its `runs` leave out fields and breaks
        words, look = run.findtext("{*}t", " "), run.find("{*}rPr")
        look = {} if look is None else look.attrib
        if words and look.get("strike", "noStrike") == "noStrike":
            is_raised = look.get("baseline", "0")[0] not in "0-"
            text += raised(text, words) if is_raised else words
    return one_line(text)


def _frame_text(frame: Any) -> str:
    return one_line(" ".join(map(_text, frame.paragraphs)))


def _table(table: Any, place: str) -> Table:
    cells = [
        Cell(_frame_text(cell.text_frame), row, column, cell.span_height, min(cell.span_width, 256))
        for row, line in enumerate(table.rows)
        for column, cell in enumerate(line.cells)
        if not cell.is_spanned
    ]
    return Table(cells, 1 if table.first_row else None, place=place)


def _chart(chart: Any, place: str) -> Iterator[Block]:
    """As the table of the values that it draws."""
    has_title = chart.has_title and chart.chart_title.has_text_frame
    caption = _frame_text(chart.chart_title.text_frame) if has_title else ""
    for plot in chart.plots:
        if not (categories := [", ".join(names) for names in plot.categories.flattened_labels]):
            yield Note(f"{place}: a chart with no categories was not read")
            continue
        columns = [["", *categories]]
        for series in plot.series:
            form = series._element.findtext("{*}val//{*}formatCode") or "General"
            shown = ("" if value is None else shown_number(value, form) for value in series.values)
            columns.append([series.name or "", *shown])
        yield Table.of(zip(*columns, strict=False), 1, caption, place)
