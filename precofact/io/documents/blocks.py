"""What every format is read into."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, repeat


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
class Table:
    rows: list[list[str]]  # the header first
    place: str | None = None
    numbers: list[int] | None = None  # of the rows, as a spreadsheet shows them

    def lines(self) -> list[str]:
        """In Markdown: the header, a rule, and a line for each row."""
        width = max(2, *map(len, self.rows))
        header, *rows = (
            "| " + " | ".join(one_line(cell).replace("|", r"\|") for cell in cells) + " |"
            for cells in ([*self.rows[0], *[""] * (width - len(self.rows[0]))], *self.rows[1:])
        )
        return [header, "|---" * width + "|", *rows]


@dataclass(frozen=True)
class Note:
    """Of something in the file that could not be read, though the rest could."""

    text: str


Block = Heading | Paragraph | Table | Note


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
        if isinstance(block, Note):
            continue
        heading = block.text if isinstance(block, Heading) else heading
        for line, row in _lines(block):
            place = ", ".join(filter(None, [block.place or heading, f"row {row}" * bool(row)]))
            if place and place != (places[-1][1] if places else None):
                places.append((length, place))
            parts.append(f"{line}\n")
            length += len(parts[-1])
    return "".join(parts).rstrip("\n"), places


def _lines(block: Heading | Paragraph | Table) -> list[tuple[str, int]]:
    """Each with its row in a spreadsheet, or 0."""
    if isinstance(block, Heading):
        return [(f"{'#' * max(1, block.level)} {block.text}\n", 0)]
    if isinstance(block, Paragraph):
        return [(f"{block.text}\n", 0)]
    numbers = [0, 0, *(block.numbers or [])[1:]]
    return list(zip([*block.lines(), ""], chain(numbers, repeat(numbers[-1])), strict=False))


def as_markdown(blocks: Iterable[Block]) -> str:
    return with_places(blocks)[0]
