"""Cuts a document into passages. Each has one place, and starts with the headings above it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from precofact.io.documents.blocks import Block, Heading, Paragraph
from precofact.io.documents.source import Stated, StatedTable, about, stated
from precofact.language.sentences import split_sentences
from precofact.language.table_statements import StatedRow
from precofact.schema.cases import Provenance

PASSAGE_CHARACTERS = 2_000  # an abstract fits
_TABLE_ROWS = 8  # rows have little to do with each other
_TABLE_CHARACTERS = 6_000  # each statement repeats its labels, so this says less than it seems to
_HEADING_CHARACTERS = 200  # of each, where a passage repeats them


@dataclass(frozen=True)
class Passage:
    text: str
    provenance: Provenance
    gist: str | None = field(default=None, compare=False)  # embedded in its stead, and not stored


@dataclass(frozen=True)
class _Piece:
    text: str
    rows: tuple[int, ...] = ()  # of its every line, if it is from a spreadsheet
    gist: str | None = None


def split_passages(blocks: Sequence[Block], source: str) -> Iterator[Passage]:
    known = about(blocks)
    for headings, place, section in _sections(stated(blocks)):
        path = ": ".join(heading.text[:_HEADING_CHARACTERS] for heading in headings)
        above = f"# {path}\n\n" * bool(headings)
        for piece in _pieces(section):
            rows = (0, 0) * bool(headings) + piece.rows if piece.rows else ()
            provenance = Provenance(source, place, rows, known.title, known.date)
            yield Passage(
                (above + piece.text).strip(), provenance, piece.gist and above + piece.gist
            )


def _sections(
    blocks: Iterable[Stated],
) -> Iterator[tuple[list[Heading], str | None, list[Paragraph | StatedTable]]]:
    headings: list[Heading] = []
    section: list[Paragraph | StatedTable] = []
    is_first = True  # whether the last heading came before all else

    def ended() -> tuple[list[Heading], str | None, list[Paragraph | StatedTable]]:
        own = (section or headings[::-1])[0].place
        return headings, own or (headings[-1].text if headings else None), section

    for block in blocks:
        if isinstance(block, Heading):
            if is_first and not section:  # a first heading with no text is the title
                headings = [replace(heading, level=-1) for heading in headings]
            elif section or block.level <= headings[-1].level:
                yield ended()
            is_first = not (headings or section)
            headings = [*(h for h in headings if h.level < block.level), block]
            section = []
            if len(block.text) > _HEADING_CHARACTERS:
                section = [Paragraph(block.text, block.place)]
        else:
            if section and section[0].place != block.place:
                yield ended()
                section = []
            section.append(block)
    if section or headings:
        yield ended()


def _pieces(section: list[Paragraph | StatedTable]) -> Iterator[_Piece]:
    prose: list[str] = []
    for block in section:
        if isinstance(block, Paragraph):
            prose.append(block.text)
            continue
        yield from map(_Piece, _cut("\n\n".join(prose)))
        yield from (_table_piece(block, rows) for rows in _batches(block.rows))
        prose = []
    yield from map(_Piece, _cut("\n\n".join(prose)))
    if not section:
        yield _Piece("")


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


def _batches(rows: Sequence[StatedRow]) -> Iterator[list[StatedRow]]:
    batch: list[StatedRow] = []
    size = 0
    for row in rows:
        own = sum(map(len, row.statements))
        if batch and (len(batch) == _TABLE_ROWS or size + own > _TABLE_CHARACTERS):
            yield batch
            batch, size = [], 0
        batch.append(row)
        size += own
    yield from [batch] * bool(batch)


def _table_piece(table: StatedTable, rows: Sequence[StatedRow]) -> _Piece:
    lines = [line for row in rows for line in row.statements]
    numbers = tuple(table.shown_number(row) for row in rows for _ in row.cells)
    gist = "; ".join(dict.fromkeys(topic for row in rows for topic in row.topics))
    return _Piece("\n".join(lines), numbers if table.numbers else (), gist)
