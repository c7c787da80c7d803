"""One function for each input format. Each yields a file's rows, with where they stand."""

import json
import zipfile
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow.parquet as pq
from pydantic_core import to_jsonable_python

from precofact.io.rows.delimited import read_table
from precofact.io.rows.opened import MAX_LINE_CHARACTERS, RawRow, Source, unpacking
from precofact.schema.errors import PrecofactError


def _read_json_lines(source: Source) -> Iterator[RawRow]:
    for number, line in enumerate(source.lines(), 1):
        if content := line.lstrip("\ufeff").strip():  # `cat` leaves each file's byte order mark
            try:
                yield RawRow(number, json.loads(content))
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
        content = json.loads(source.text())
    except json.JSONDecodeError as error:
        if error.msg != "Extra data" or not error.doc.lstrip().startswith("{"):
            raise
        return _read_json_lines(source)  # `datasets` and pandas write lines under this suffix
    return _rows_of(content)


def _read_answer_zip(source: Source) -> Iterator[RawRow]:
    with zipfile.ZipFile(source.open_bytes()) as archive:
        if "answer.json" not in archive.namelist():
            raise PrecofactError(f"{source.path}: a zip must hold the shared task's answer.json")
        member = archive.getinfo("answer.json")
        with unpacking(archive.open(member), lambda: member.compress_size, whole=True) as file:
            return _rows_of(json.load(file))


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
    for group in map(table.metadata.row_group, range(table.num_row_groups)):
        if group.total_byte_size > MAX_LINE_CHARACTERS * max(1, group.num_rows):
            raise OSError(f"its rows unpack to over {MAX_LINE_CHARACTERS // 2**20} MB each")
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
    ".csv": read_table,
    ".tsv": read_table,
    ".parquet": _read_parquet,
    ".zip": _read_answer_zip,
}
