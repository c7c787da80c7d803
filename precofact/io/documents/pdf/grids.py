"""From the lines of a table to its cells."""

from precofact.io.documents.pdf.body import body_cells
from precofact.io.documents.pdf.frames import Region
from precofact.io.documents.pdf.header_spans import header_cells
from precofact.io.documents.pdf.headers import header_length
from precofact.io.documents.pdf.prose import Mender
from precofact.io.documents.pdf.table_columns import Columns
from precofact.language.tables import Table


def table_of(region: Region, place: str, mend: Mender) -> tuple[Table, Columns]:
    # Headers span columns, so the columns are those of the body; and they show where it starts.
    lines, data = region.lines, [line for line in region.lines if line.is_data]
    first = lines.index(data[0]) if len(data) > len(lines) / 4 else 0
    columns = Columns(lines[:first], lines[first:], region.rules)
    length = header_length([columns.parted(line) for line in lines], columns)
    if length != first:
        columns = Columns(lines[:length], lines[length:], region.rules)
    lines = [columns.parted(line) for line in lines]
    header = header_cells(lines[:length], columns, mend)
    depth = max((cell.row + cell.rows for cell in header), default=0)
    cells = [*header, *body_cells(lines[length:], columns, depth, mend)]
    cells.sort(key=lambda cell: (cell.row, cell.column))
    return Table(cells, depth or None, place=place), columns
