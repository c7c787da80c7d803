"""Cuts a document into passages. Each has one place, and starts with the headings above it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from precofact.io.documents.blocks import Block, Heading, Item, Paragraph, table_lines
from precofact.language.sentences import split_sentences
from precofact.language.tables import Table
from precofact.schema.cases import Provenance

PASSAGE_CHARACTERS = 2_000  # an abstract fits
_TABLE_CHARACTERS = 500  # rows have little to do with each other
_HEADING_CHARACTERS = 200  # of each, where a passage repeats them


@dataclass(frozen=True)
class Passage:
    text: str
    provenance: Provenance


def split_passages(blocks: Iterable[Block], source: str) -> Iterator[Passage]:
    for headings, place, section in _sections(blocks):
        above = "# " + ": ".join(h.text[:_HEADING_CHARACTERS] for h in headings) + "\n\n"
        for text, numbers in _pieces(section):
            rows = (0, 0) * bool(headings) + numbers if numbers else ()
            yield Passage((above * bool(headings) + text).strip(), Provenance(source, place, rows))


def _sections(
    blocks: Iterable[Block],
) -> Iterator[tuple[list[Heading], str | None, list[Paragraph | Table]]]:
    headings: list[Heading] = []
    section: list[Paragraph | Table] = []
    is_first = True  # whether the last heading came before all else

    def ended() -> tuple[list[Heading], str | None, list[Paragraph | Table]]:
        own = (section or headings[::-1])[0].place
        return headings, own or (headings[-1].text if headings else None), section

    for block in blocks:
        if isinstance(block, Item):
            block = Paragraph(f"{block.marker} {block.text}", block.place)
        if isinstance(block, Heading) and block.text:
            if is_first and not section:  # a first heading with no text is the title
                headings = [replace(heading, level=-1) for heading in headings]
            elif section or block.level <= headings[-1].level:
                yield ended()
            is_first = not (headings or section)
            headings = [*(h for h in headings if h.level < block.level), block]
            section = []
            if len(block.text) > _HEADING_CHARACTERS:
                section = [Paragraph(block.text, block.place)]
        elif isinstance(block, Table) or (isinstance(block, Paragraph) and block.text.strip()):
            if section and section[0].place != block.place:
                yield ended()
                section = []
            section.append(block)
    if section or headings:
        yield ended()


def _pieces(section: list[Paragraph | Table]) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Each with the row number of its every line, if it is from a spreadsheet."""
    prose: list[str] = []
    for block in section:
        if isinstance(block, Paragraph):
            prose.append(block.text)
            continue
        # What stands just above a table says what it is about.
        caption = prose.pop() if prose and len(prose[-1]) <= _HEADING_CHARACTERS else ""
        yield from ((text, ()) for text in _cut("\n\n".join(prose)))
        yield from _rows(block, [*caption.split("\n"), ""] if caption else [])
        prose = []
    yield from ((text, ()) for text in _cut("\n\n".join(prose)))
    if not section:
        yield "", ()


def _cut(text: str) -> Iterator[str]:
    """At sentences, into about equal parts. Each repeats the sentence that it may lean on."""
    if len(text) <= PASSAGE_CHARACTERS:
        yield from [text] * bool(text.strip())
        return
    size = len(text) / -(-len(text) // PASSAGE_CHARACTERS)
    start, parts, sentences = 0, 1, split_sentences(text)
    for first, end in sentences[:-1]:
        if end >= parts * size:
            yield text[start:end]
            start, parts = first, parts + 1
    yield text[start:]


def _rows(table: Table, caption: list[str]) -> Iterator[tuple[str, tuple[int, ...]]]:
    header, rule, *lines = table_lines(table)
    top, start, size = [*caption, header, rule], 0, 0
    for end, line in enumerate(lines or [""], 1):
        size += len(line)
        if size >= _TABLE_CHARACTERS or end >= len(lines):
            numbers = (
                [0] * len(top) + [*table.numbers[1 + start : 1 + end]] if table.numbers else []
            )
            yield "\n".join(top + lines[start:end]), tuple(numbers)
            start, size = end, 0
