"""What every format is read into."""

from collections.abc import Iterable
from dataclasses import dataclass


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


def one_line(text: str) -> str:
    return " ".join(text.split())


def as_markdown(blocks: Iterable[Block]) -> str:
    def written(block: Heading | Paragraph | Table) -> str:
        if isinstance(block, Table):
            return "\n".join(block.lines())
        return (
            f"{'#' * max(1, block.level)} {block.text}"
            if isinstance(block, Heading)
            else block.text
        )

    return "\n\n".join(written(block) for block in blocks if not isinstance(block, Note))
