"""From the lines of a table to its cells."""

from precofact.io.documents.pdf.body import body_cells
from precofact.io.documents.pdf.columns import Columns
from precofact.io.documents.pdf.frames import Region
from precofact.io.documents.pdf.headers import header_cells, header_length
from precofact.io.documents.pdf.prose import Mender
from precofact.language.tables import Table


def table_of(region: Region, place: str, mend: Mender) -> tuple[Table, Columns]:
    lines, rules = region.lines, region.rules
    # Headers span columns, so the columns are those of the body; and they show where it starts.
    data = [line for line in lines if line.is_data]
    columns = Columns(lines, data if len(data) > len(lines) / 4 else lines, rules)
    length = header_length([columns.parted(line) for line in lines], columns)
    if length:
        columns = Columns(lines, lines[length:], rules)
    lines = [columns.parted(line) for line in lines]
    header = header_cells(lines[: length or 0], columns, mend)
    depth = max((cell.row + cell.rows for cell in header), default=0)
    cells = [*header, *body_cells(lines[length or 0 :], columns, depth, mend)]
    cells.sort(key=lambda cell: (cell.row, cell.column))
    return Table(cells, depth if length else None, place=place), columns
