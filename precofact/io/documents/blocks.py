"""What every format is read into: blocks, in the order in which a person reads them."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from precofact.language.tables import Table


@dataclass(frozen=True)
class Heading:
    text: str
    level: int
    place: str | None = None  # a page or a sheet; with none, a block's place is its heading


@dataclass(frozen=True)
class Paragraph:
    text: str
    place: str | None = None


@dataclass(frozen=True)
class Item:
    """Of a list."""

    text: str
    place: str | None = None
    marker: str = "-"  # or its number, as shown: "2.3", "(a)"
    depth: int = 0


@dataclass(frozen=True)
class Note:
    """Of something in the file that could not be read, though the rest could."""

    text: str


@dataclass(frozen=True)
class About:
    """What a file says of itself. With no title here, its opening headings are the title."""

    title: str | None = None
    date: str | None = None  # as 2024-03-09


Block = Heading | Paragraph | Item | Table | Note | About


def read_by_ocr(place: str) -> str:
    """The place of a block whose text was recognised in a picture, and so may be misread."""
    return f"{place} (read by OCR)"


def iso_date(written: str | None) -> str | None:
    try:
        return datetime.date.fromisoformat((written or "").strip()[:10]).isoformat()
    except ValueError:
        return None


def unpacks_too_far(limit: int) -> ValueError:
    return ValueError(f"it unpacks to over {limit // 2**20} MB, which is the limit")


def one_line(text: str) -> str:
    return " ".join(text.split())


@dataclass(frozen=True)
class Placed:
    """A line or more of a document's text."""

    text: str
    place: str | None
    row: int = 0  # in a spreadsheet

    @property
    def full_place(self) -> str | None:
        return ", ".join(filter(None, [self.place, f"row {self.row}" * bool(self.row)])) or None


def joined(lines: Iterable[Placed]) -> tuple[str, list[tuple[int, str]]]:
    """The text, and the offsets at which its place changes."""
    parts: list[str] = []
    places: list[tuple[int, str]] = []
    length = 0
    for line in lines:
        if (place := line.full_place) and place != (places[-1][1] if places else None):
            places.append((length, place))
        parts.append(f"{line.text}\n")
        length += len(parts[-1])
    return "".join(parts).rstrip("\n"), places


def with_places(blocks: Iterable[Block]) -> tuple[str, list[tuple[int, str]]]:
    """The document as a draft, in Markdown, and the offsets at which its place changes."""
    return joined(_markdown(blocks))


def _markdown(blocks: Iterable[Block]) -> Iterator[Placed]:
    heading = None
    for block in blocks:
        if isinstance(block, Heading):
            heading = block.text
            yield Placed(f"{'#' * max(1, block.level)} {heading}\n", block.place or heading)
        elif isinstance(block, Paragraph):
            yield Placed(f"{block.text}\n", block.place or heading)
        elif isinstance(block, Item):
            # Without its number, which would be checked as a figure.
            yield Placed(f"{'  ' * block.depth}- {block.text}\n", block.place or heading)
        elif isinstance(block, Table):
            if block.caption:
                yield Placed(f"{block.caption}\n", block.place or heading)
            for line, row in _table_lines(block):
                yield Placed(line, block.place or heading, row)


def _table_lines(table: Table) -> Iterator[tuple[str, int]]:
    """In Markdown, each with its row in a spreadsheet, or 0."""
    columns = {at: place for place, at in enumerate(sorted({c.column for c in table.cells}))}
    rows: dict[int, dict[int, str]] = {-1: {}} if table.header_rows == 0 else {}  # it must have one
    for cell in sorted(table.cells, key=lambda cell: cell.row):
        rows.setdefault(cell.row, {})[columns[cell.column]] = one_line(cell.text).replace(
            "|", r"\|"
        )
    shown = 0
    for count, (number, texts) in enumerate(rows.items()):
        width = max(texts, default=0) + 1 if count else max(2, len(columns))
        shown = table.numbers[number] if table.numbers and count else 0
        yield "| " + " | ".join(texts.get(at, "") for at in range(width)) + " |", shown
        if not count:
            yield "|---" * width + "|", 0
    yield "", shown


def as_markdown(blocks: Iterable[Block]) -> str:
    return with_places(blocks)[0]
