"""One function for each input format. Each yields a file's rows, with where they stand."""

import csv
import gzip
import io
import json
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any

import pyarrow.parquet as pq
from pydantic_core import to_jsonable_python

from precofact import storage
from precofact.errors import PrecofactError
from precofact.files.cells import from_cell
from precofact.files.columns import Dialect

HEADER_SEARCH_LINES = 50


@dataclass(frozen=True)
class RawRow:
    number: int  # the row that an editor or a spreadsheet shows
    content: Any
    fault: str | None = None


@dataclass(frozen=True)
class Source:
    path: str
    dialect: Dialect
    required: Sequence[str]  # the fields that tell a table's header from a title above it

    def open_bytes(self) -> IO[bytes]:
        file = storage.open_file(self.path)
        return gzip.open(file) if self.path.lower().endswith(".gz") else file  # type: ignore[return-value]

    def open_text(self, newline: str | None = None) -> IO[str]:
        return io.TextIOWrapper(self.open_bytes(), self.dialect.encoding, newline=newline)


def _read_json_lines(source: Source) -> Iterator[RawRow]:
    with source.open_text() as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                try:
                    yield RawRow(number, json.loads(line))
                except (ValueError, RecursionError) as error:
                    reason = getattr(error, "msg", error)
                    yield RawRow(number, line.rstrip("\n"), f"is not valid JSON ({reason})")


def _rows_of(content: Any) -> Iterator[RawRow]:
    if isinstance(content, dict):  # the batch route's envelope, or one record
        content = content.get("records", [content])
    for number, row in enumerate(content if isinstance(content, list) else [content], 1):
        yield RawRow(number, row)


def _read_json(source: Source) -> Iterator[RawRow]:
    try:
        with source.open_text() as file:
            content = json.load(file)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data" or not error.doc.lstrip().startswith("{"):
            raise
        return _read_json_lines(source)  # `datasets` and pandas write lines under this suffix
    return _rows_of(content)


def _read_answer_zip(source: Source) -> Iterator[RawRow]:
    with zipfile.ZipFile(source.open_bytes()) as archive:
        if "answer.json" not in archive.namelist():
            raise PrecofactError(f"{source.path}: a zip must hold the shared task's answer.json")
        return _rows_of(json.loads(archive.read("answer.json")))


def _find_header(lines: list[str], source: Source) -> tuple[int, str]:
    for index, line in enumerate(lines):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if set(source.required) <= set(source.dialect.find(cells).values()):
                return index, delimiter
    first = next((line.strip()[:120] for line in lines if line.strip()), "")
    raise PrecofactError(
        f"{source.path}: found no header that names {' and '.join(source.required)} "
        f"(the file starts {first!r}). Name your columns, as in --column claim=text"
    )


def _read_table(source: Source) -> Iterator[RawRow]:
    csv.field_size_limit(2**31 - 1)  # a record's own limits give the better message
    with source.open_text(newline="") as file:
        top = list(islice(file, HEADER_SEARCH_LINES))
        above, delimiter = _find_header(top, source)
        table = csv.reader(
            chain(top[above:], file),
            delimiter=delimiter,
            strict=True,
            skipinitialspace=f"{delimiter} " in top[above],
        )
        number = above + 1
        try:
            header = [from_cell(name).strip() for name in next(table)]
            named = [name.lower() for name in header if name]
            if twice := [name for name in named if named.count(name) > 1]:
                raise PrecofactError(f"{source.path}: two columns are named {twice[0]}")
            for number, cells in enumerate(table, above + 2):
                if any(cell.strip() for cell in cells) and cells != header:
                    yield _table_row(number, header, cells)
        except csv.Error as error:
            raise PrecofactError(
                f"{source.path}, row {number + 1}: a quotation mark is out of place ({error}). "
                'A cell that starts with " must end with one, and double those inside it'
            ) from None


def _table_row(number: int, header: list[str], cells: list[str]) -> RawRow:
    if any(cell.strip() for cell in cells[len(header) :]):
        fault = f"has {len(cells)} cells under {len(header)} columns; is a cell left unquoted?"
        return RawRow(number, cells, fault)
    row = {
        name or f"column_{position}": from_cell(cell) or None
        for position, (name, cell) in enumerate(zip(header, cells, strict=False), 1)
        if name or cell.strip()
    }
    return RawRow(number, row)


def _named_rows(rows: Iterator[dict[str, Any]], features: Any) -> Iterator[RawRow]:
    """Hugging Face stores a label as a number, and its name beside the data."""
    names = {column: kind.names for column, kind in features.items() if hasattr(kind, "names")}
    for number, row in enumerate(rows, 1):
        for column, known in names.items():
            if isinstance(row[column], int):
                row[column] = known[row[column]] if 0 <= row[column] < len(known) else None
        plain = to_jsonable_python(row, bytes_mode="base64", inf_nan_mode="null", fallback=str)
        yield RawRow(number, plain)


def _read_parquet(source: Source) -> Iterator[RawRow]:
    table = pq.ParquetFile(source.open_bytes())
    features = {}
    if b"ClassLabel" in (table.schema_arrow.metadata or {}).get(b"huggingface", b""):
        import datasets

        features = datasets.Features.from_arrow_schema(table.schema_arrow)
    batches = table.iter_batches(batch_size=256)
    return _named_rows((row for batch in batches for row in batch.to_pylist()), features)


def read_hub_dataset(address: str) -> Iterator[RawRow]:
    """`hf://NAME[:CONFIG]:SPLIT`, where NAME is on the Hub or is a data set's local folder."""
    import datasets

    name, *options = address.removeprefix("hf://").split(":")
    if len(options) not in (1, 2):
        raise PrecofactError(f"{address}: name the split, as in hf://tals/vitaminc:validation")
    try:
        dataset = datasets.load_dataset(name, *options[:-1], split=options[-1])
    except Exception as error:  # it raises its HTTP library's errors, and many of its own
        raise PrecofactError(f"cannot load {address}: {error}") from error
    return _named_rows(iter(dataset), dataset.features)


READERS: dict[str, Callable[[Source], Iterator[RawRow]]] = {
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    ".json": _read_json,
    ".csv": _read_table,
    ".tsv": _read_table,
    ".parquet": _read_parquet,
    ".zip": _read_answer_zip,
}
