"""A table, as every format gives it, and the form in which one of its cells is stated.

    CAPTION; ROW; COLUMN: VALUE.

A part that is absent is left out, and the levels within a part are joined by commas.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

# Only what surely ends a sentence: not the stop in "U.S. Bonds" or in "Dec. 31".
SENTENCE_BREAK = re.compile(r"(?<=[ a-z][a-z]{4})[.!?] (?=[A-Z])")
_LONGEST_LINE = 2_000


@dataclass(frozen=True, slots=True)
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


@dataclass(frozen=True, slots=True)
class CellStatement:
    labels: tuple[str, ...]  # the caption, the row and the column, of those that it has
    value: str  # with its sign, currency, scale and unit

    def __str__(self) -> str:
        labels = "; ".join(SENTENCE_BREAK.sub(", ", x.replace("; ", ", ")) for x in self.labels)
        value = re.sub("[;:] ", ", ", self.value) if labels else self.value
        return f"{labels}: " * bool(labels) + value + "." * (not value.endswith("."))


def parse_cell(line: str) -> CellStatement | None:
    """None unless it has the form of a cell's statement, as a sentence with a colon may too."""
    line = line.strip()
    if len(line) > _LONGEST_LINE or "\n" in line or not line.endswith("."):
        return None
    labels, _, value = line[:-1].rpartition(": ")
    if not (labels and value) or "; " in value or SENTENCE_BREAK.search(line):
        return None
    return CellStatement(tuple(labels.split("; ")), value)
