"""A table, as every format gives it: cells that may span rows and columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Cell:
    text: str
    row: int  # from 0
    column: int
    rows: int = 1  # that it spans
    columns: int = 1
    indent: float = 0  # of a row's label, in any unit: only more and less count


@dataclass(frozen=True)
class Table:
    cells: Sequence[Cell]  # empty ones may be left out
    header_rows: int | None = None  # None if the format does not mark them; there may be none
    caption: str = ""  # its own; without one, the line that introduces it serves
    place: str | None = None
    numbers: Sequence[int] | None = None  # of the rows, as a spreadsheet shows them
    continues: bool = False  # the last table, on a new page: its caption and header hold here too

    @classmethod
    def of(
        cls,
        rows: Iterable[Iterable[str]],
        header_rows: int | None = None,
        caption: str = "",
        place: str | None = None,
        numbers: Sequence[int] | None = None,
    ) -> "Table":
        """From a plain grid. Spaces before a text are its indent."""
        cells = [
            Cell(text.strip(), row, column, indent=len(text) - len(text.lstrip()))
            for row, texts in enumerate(rows)
            for column, text in enumerate(texts)
            if text.strip()
        ]
        return cls(cells, header_rows, caption, place, numbers)

    def grid(self) -> list[list[str]]:
        """Each text where its cell starts."""
        height = max((cell.row + 1 for cell in self.cells), default=0)
        width = max((cell.column + 1 for cell in self.cells), default=0)
        rows = [[""] * width for _ in range(height)]
        for cell in self.cells:
            rows[cell.row][cell.column] = cell.text
        return rows
