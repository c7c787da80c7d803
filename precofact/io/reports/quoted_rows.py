"""A quoted cell of a table, put back in its row."""

from collections.abc import Iterable
from dataclasses import dataclass

from precofact.language.tables import CellStatement, parse_cell
from precofact.schema.checked import CheckedText
from precofact.schema.texts import documents_of
from precofact.schema.verdicts import Span


@dataclass(frozen=True)
class TableRow:
    caption: str
    label: str
    values: dict[str, str]  # by column
    column: str  # of the cell that is quoted

    def __str__(self) -> str:
        table = f" of “{self.caption}”" * bool(self.caption)
        return f"{self.values[self.column]} (row “{self.label}”, column “{self.column}”{table})"


def row_of(checked: CheckedText, passage: Span) -> TableRow | None:
    """None if the passage is not a cell."""
    cell, documents = parse_cell(passage.text), documents_of(checked.evidence)
    if not cell or len(cell.labels) < 2 or passage.document >= len(documents):
        return None
    *caption, label, column = cell.labels
    document = documents[passage.document]
    *above, before = document[: passage.start].split("\n")
    after, *below = document[passage.end :].split("\n")
    # A sentence may have a cell's form, but not also a line of its own among others like it.
    beside = filter(None, map(parse_cell, above[-1:] + below[:1]))
    has_kin = any(set(other.labels) & set(cell.labels) for other in beside)
    if (before + after).strip() or not (caption or has_kin):
        return None
    values = {column: cell.value}
    values = dict(reversed(_joined(values, cell, reversed(above)).items()))
    return TableRow("; ".join(caption), label, _joined(values, cell, below), column)


def _joined(values: dict[str, str], cell: CellStatement, lines: Iterable[str]) -> dict[str, str]:
    """With the lines that are cells of the same row. A column that comes again is another row's."""
    values = dict(values)
    for other in map(parse_cell, lines):
        if not other or other.labels[:-1] != cell.labels[:-1] or other.labels[-1] in values:
            break
        values[other.labels[-1]] = other.value
    return values
