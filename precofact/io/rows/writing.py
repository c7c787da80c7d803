"""One function for each output format. A file appears whole or not at all."""

import csv
import gzip
import io
import json
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO, Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from precofact.io import storage
from precofact.io.rows.cells import to_cell
from precofact.io.rows.reading import suffix_of
from precofact.schema.errors import PrecofactError
from precofact.schema.records import Row

T = TypeVar("T")
_ANSWER_FIELDS = "id claim_id claim evidence question claim_answer evidence_answer label"
_ROW_GROUP = 1024


def chunked(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def _encode(row: Row) -> bytes:
    # Only a skipped row can hold a lone surrogate, and JSON spells one with a backslash too.
    return json.dumps(row, ensure_ascii=False).encode(errors="backslashreplace")


def _write_json_lines(rows: Iterable[Row], file: IO[bytes]) -> None:
    file.writelines(_encode(row) + b"\n" for row in rows)


def _write_json(rows: Iterable[Row], file: IO[bytes]) -> None:
    file.write(b"[")
    for index, row in enumerate(rows):
        file.write((b",\n" if index else b"\n") + _encode(row))
    file.write(b"\n]\n")


def _write_answer_zip(rows: Iterable[Row], file: IO[bytes]) -> None:
    answers = ({name: row[name] for name in _ANSWER_FIELDS.split() if name in row} for row in rows)
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("answer.json", "w", force_zip64=True) as member,
    ):
        _write_json(answers, member)


@contextmanager
def _replayable(rows: Iterable[Row]) -> Iterator[Callable[[], Iterator[Row]]]:
    """A table needs its columns before its first row, and the last row may bring a new one."""
    with tempfile.TemporaryFile() as spool:
        _write_json_lines(rows, spool)

        def replay() -> Iterator[Row]:
            spool.seek(0)
            return map(json.loads, spool)

        yield replay


def _write_table(rows: Iterable[Row], file: IO[bytes], delimiter: str) -> None:
    with _replayable(rows) as replay:
        columns = list(dict.fromkeys(column for row in replay() for column in row))
        # Excel takes a file with no byte order mark to be in the local code page.
        text = io.TextIOWrapper(file, "utf-8-sig", newline="")
        table = csv.writer(text, delimiter=delimiter)
        table.writerow(map(to_cell, columns))
        table.writerows([to_cell(row.get(column)) for column in columns] for row in replay())
        text.detach()


def _storable(kind: pa.DataType) -> bool:
    if pa.types.is_struct(kind):
        return kind.num_fields > 0 and all(_storable(child.type) for child in kind)
    return _storable(kind.value_type) if pa.types.is_list(kind) else True


def _column_types(rows: Iterator[Row]) -> dict[str, pa.DataType | None]:
    """Each column's Arrow type, or None where its values have no type in common."""
    types: dict[str, pa.DataType | None] = {}
    for chunk in chunked(rows, _ROW_GROUP):
        for column in dict.fromkeys(column for row in chunk for column in row):
            if (so_far := types.setdefault(column, pa.null())) is None:
                continue
            try:
                here = pa.array([row.get(column) for row in chunk]).type
                schemas = [pa.schema({column: so_far}), pa.schema({column: here})]
                kind = pa.unify_schemas(schemas, promote_options="permissive").types[0]
                types[column] = kind if _storable(kind) else None
            except (pa.ArrowException, OverflowError):
                types[column] = None
    return types


def _fits(values: list[Any], kind: pa.DataType) -> bool:
    try:
        pa.array(values, kind)
    except (pa.ArrowException, OverflowError):
        return False
    return True


def _write_parquet(rows: Iterable[Row], file: IO[bytes]) -> None:
    def as_text(value: Any) -> str | None:
        return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)

    with _replayable(rows) as replay:
        types = _column_types(replay())
        for chunk in chunked(replay(), _ROW_GROUP):  # a long whole number may not fit a float
            for column, kind in types.items():
                if kind is not None and not _fits([row.get(column) for row in chunk], kind):
                    types[column] = None
        mixed = [column for column, kind in types.items() if kind is None]
        schema = pa.schema(types | dict.fromkeys(mixed, pa.string()))
        with pq.ParquetWriter(file, schema) as writer:
            for chunk in chunked(replay(), _ROW_GROUP):
                chunk = [row | {c: as_text(row.get(c)) for c in mixed} for row in chunk]
                writer.write_table(pa.Table.from_pylist(chunk, schema))


WRITERS: dict[str, Callable[[Iterable[Row], IO[bytes]], None]] = {
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".json": _write_json,
    ".csv": partial(_write_table, delimiter=","),
    ".tsv": partial(_write_table, delimiter="\t"),
    ".parquet": _write_parquet,
    ".zip": _write_answer_zip,
}


def check_output(path: str) -> None:
    """Refuse now what would otherwise fail once the work is done."""
    compressed_twice = path.lower().endswith((".parquet.gz", ".zip.gz"))
    if suffix_of(path) not in WRITERS or compressed_twice:
        raise PrecofactError(f"{path}: the output's name must end in one of {', '.join(WRITERS)}")
    if storage.is_folder(path):
        raise PrecofactError(f"cannot write {path}: it is a folder")


def write_rows(rows: Iterable[Row], path: str) -> None:
    check_output(path)
    opener: Any = gzip.open if path.lower().endswith(".gz") else open
    with storage.replacing(path) as draft, opener(draft, "wb") as file:
        WRITERS[suffix_of(path)](rows, file)
