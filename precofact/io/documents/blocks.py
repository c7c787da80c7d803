"""What every format is read into: blocks, in the order in which a person reads them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, repeat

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


def unpacks_too_far(limit: int) -> ValueError:
    return ValueError(f"it unpacks to over {limit // 2**20} MB, which is the limit")


def one_line(text: str) -> str:
    return " ".join(text.split())


def with_places(blocks: Iterable[Block]) -> tuple[str, list[tuple[int, str]]]:
    """The document as Markdown, and the offsets at which its place changes."""
    parts: list[str] = []
    places: list[tuple[int, str]] = []
    length, heading = 0, None
    for block in blocks:
        if isinstance(block, Note | About):
            continue
        heading = block.text if isinstance(block, Heading) else heading
        for line, row in _lines(block):
            place = ", ".join(filter(None, [block.place or heading, f"row {row}" * bool(row)]))
            if place and place != (places[-1][1] if places else None):
                places.append((length, place))
            parts.append(f"{line}\n")
            length += len(parts[-1])
    return "".join(parts).rstrip("\n"), places


def _lines(block: Heading | Paragraph | Item | Table) -> list[tuple[str, int]]:
    """Each with its row in a spreadsheet, or 0."""
    if isinstance(block, Heading):
        return [(f"{'#' * max(1, block.level)} {block.text}\n", 0)]
    if isinstance(block, Paragraph):
        return [(f"{block.text}\n", 0)]
    if isinstance(block, Item):
        return [(f"{block.marker} {block.text}\n", 0)]
    numbers = [0, 0, *(block.numbers or [])[1:]]
    return list(zip([*table_lines(block), ""], chain(numbers, repeat(numbers[-1])), strict=False))


def table_lines(table: Table) -> list[str]:
    """In Markdown: the header, a rule, and a line for each row."""
    grid = [[*row, *[""] * (2 - len(row))] for row in table.grid() or [[]]]
    header, *rows = (
        "| " + " | ".join(one_line(cell).replace("|", r"\|") for cell in cells) + " |"
        for cells in grid
    )
    return [header, "|---" * len(grid[0]) + "|", *rows]


def as_markdown(blocks: Iterable[Block]) -> str:
    return with_places(blocks)[0]
