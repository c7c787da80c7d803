"""From the sheets of every page to blocks, with sentences and tables carried across breaks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from precofact.io.documents.blocks import Block, Heading, Item, Paragraph, read_by_ocr
from precofact.io.documents.pdf.frames import Region, split_frames
from precofact.io.documents.pdf.grids import table_of
from precofact.io.documents.pdf.lines import lines_of, phrases_of
from precofact.io.documents.pdf.margins import in_margins, running_lines
from precofact.io.documents.pdf.prose import ENDED, Mender, Typesetting, paragraphs
from precofact.io.documents.pdf.reading_order import Part, parts_of
from precofact.io.documents.pdf.shapes import Page, Phrase, Sheet
from precofact.io.documents.pdf.table_columns import Columns
from precofact.language.sentences import split_sentences
from precofact.language.tables import Table


def blocks_of(pages: Sequence[Page]) -> Sequence[Block]:
    laid_out = list(_laid_out(pages))
    parts = [part for _, main, aside in laid_out for part in main + aside]
    lines = [line for part in parts for line in (part.lines if isinstance(part, Region) else part)]
    # Where there is next to no prose, the type of the tables is what a heading stands out from.
    prose = [line for part in parts if isinstance(part, list) for line in part]
    mend = Mender(line.text for line in lines)
    setting = Typesetting(prose if len(prose) > len(lines) / 4 else lines, mend)
    flow = _Flow(setting)
    for place, main, aside in laid_out:
        for part in main:
            flow.add(part, place)
        for part in aside:
            flow.add_aside(part, place)
    return flow.blocks


def _laid_out(pages: Sequence[Page]) -> Iterator[tuple[str, list[Part], list[Part]]]:
    """The parts of each page's main text, and of that which runs another way."""
    split = [[_split(sheet) for sheet in page.sheets] for page in pages]
    margins = {
        number: [
            line
            for sheet, (_, loose) in zip(page.sheets, sheets, strict=True)
            for line in in_margins(lines_of(loose), sheet.top, sheet.bottom)
        ]
        for number, (page, sheets) in enumerate(zip(pages, split, strict=True))
    }
    running = {phrase for line in running_lines(margins) for phrase in line.phrases}
    for page, sheets in zip(pages, split, strict=True):
        labels = {p.text for region in sheets[0][0] for line in region.lines for p in line.phrases}
        parts = []
        for sheet, (framed, loose) in zip(page.sheets, sheets, strict=True):
            is_main = sheet is page.sheets[0]
            kept = [p for p in loose if p not in running and (is_main or p.text not in labels)]
            parts.append(list(parts_of(kept, framed if is_main else [], sheet.rules)))
        place = read_by_ocr(f"page {page.number}") if page.by_ocr else f"page {page.number}"
        yield place, parts[0], [part for aside in parts[1:] for part in aside]


def _split(sheet: Sheet) -> tuple[list[Region], list[Phrase]]:
    turned = [Phrase([word]) for word in sheet.turned]
    return split_frames(phrases_of(sheet.words, sheet.rules), turned, sheet.rules)


class _Flow:
    def __init__(self, setting: Typesetting) -> None:
        self._setting = setting
        self.blocks: list[Heading | Paragraph | Item | Table] = []
        self._last = -1  # the block that the main text has come to, which a footnote is not
        self._size = 0.0  # of its type
        self._columns: Columns | None = None  # if it is a table

    def add(self, part: Part, place: str) -> None:
        if isinstance(part, Region):
            self._add_table(part, place)
            return
        for at, lines in enumerate(paragraphs(part)):
            block, size = self._setting.block(lines, place), lines[0].size
            if at == 0 and isinstance(block, Paragraph) and abs(size - self._size) < 0.5:
                block = self._after_break(block)
            if block.text:
                self.blocks.append(block)
            if block.text and not (self._setting.is_small(lines[0]) and size < self._size - 0.5):
                self._last, self._size, self._columns = len(self.blocks) - 1, size, None

    def add_aside(self, part: Part, place: str) -> None:
        """A stamp or a watermark heads nothing, however large it is."""
        mend = self._setting.mend
        if isinstance(part, Region):
            self.blocks.append(table_of(part, place, mend)[0])
        else:
            self.blocks += [Paragraph(mend([x.text for x in p]), place) for p in paragraphs(part)]

    def _add_table(self, region: Region, place: str) -> None:
        table, columns = table_of(region, place, self._setting.mend)
        # Notes at the foot of the last page may come between the two parts of a table.
        if self._columns and _line_up(self._columns, columns):
            before, *notes = self.blocks[self._last :]
            goes_on = before.place != place or (not table.header_rows and region.lines[0].is_data)
            if isinstance(before, Table) and goes_on and all(x.place != place for x in notes):
                table = replace(table, continues=True)
        self._last, self._size, self._columns = len(self.blocks), region.lines[-1].size, columns
        self.blocks.append(table)

    def _after_break(self, block: Paragraph) -> Paragraph:
        """What is left of it: a sentence belongs to the page, or column, in which it starts."""
        before = self.blocks[self._last]
        if not isinstance(before, Paragraph | Item) or ENDED.search(before.text):
            return block
        if len(before.text) <= 60 and not block.text[0].islower():
            return block
        same_page = before.place == block.place
        end = len(block.text) if same_page else split_sentences(block.text)[0][1]
        whole = self._setting.mend([before.text, block.text[:end]])
        self.blocks[self._last] = replace(before, text=whole)
        return replace(block, text=block.text[end:].strip())


def _line_up(a: Columns, b: Columns) -> bool:
    """Facing pages have different margins, so each column is measured from the first."""
    shift = b.extents[0][0] - a.extents[0][0]
    return a.count == b.count and all(
        any(left + by < other[1] + 6 and other[0] - 6 < right + by for by in (0, shift))
        for (left, right), other in zip(a.extents, b.extents, strict=True)
    )
