"""From a path, a folder, a glob or a data set's name to checked records."""

import glob
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import TypeVar

import pyarrow as pa
from pydantic import ValidationError

from precofact import storage
from precofact.errors import PrecofactError, describe
from precofact.files.cells import as_texts
from precofact.files.columns import Dialect
from precofact.files.readers import READERS, RawRow, Source, read_hub_dataset
from precofact.records import Record, Row

T = TypeVar("T")
_LIST_FIELDS = ("evidence", "question", "claim_answer", "evidence_answer")


def suffix_of(path: str) -> str:
    return PurePosixPath(path.lower().removesuffix(".gz")).suffix


def find_files(source: str) -> list[str]:
    if source.startswith("hf://") or (storage.exists(source) and not storage.is_folder(source)):
        return [source]
    if storage.is_folder(source):
        files = [
            f"{source.rstrip('/')}/{name}"
            for name in storage.list_files(source)
            if suffix_of(name) in READERS and not re.search(r"(^|/)[._]", name)  # _SUCCESS, .git
        ]
    elif not glob.has_magic(source):
        raise PrecofactError(f"{source}: no such file or folder")
    elif storage.is_remote(source):
        folder = re.split(r"[*?[]", source)[0].rpartition("/")[0]
        files = [f"{folder}/{name}" for name in storage.list_files(folder)]
        files = [path for path in files if fnmatchcase(path, source)]
    else:
        files = sorted(p for p in glob.glob(source, recursive=True) if not storage.is_folder(p))
    if not files:
        raise PrecofactError(f"{source}: found no {', '.join(READERS)} files")
    return files


def _read_file(source: Source) -> Iterator[RawRow]:
    path = source.path
    if path.startswith("hf://"):
        yield from read_hub_dataset(path)
        return
    if suffix_of(path) not in READERS:
        raise PrecofactError(f"{path}: save it as one of {', '.join(READERS)}")
    try:
        yield from READERS[suffix_of(path)](source)
    except UnicodeError:
        raise PrecofactError(
            f"{path} is not {source.dialect.encoding.removesuffix('-sig')} text. Save it as "
            "UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16"
        ) from None
    except json.JSONDecodeError as error:
        raise PrecofactError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})"
        ) from None
    except (
        OSError,
        EOFError,
        RecursionError,
        zlib.error,
        zipfile.BadZipFile,
        pa.ArrowException,
    ) as error:
        raise PrecofactError(f"cannot read {path}: {error}") from None


@dataclass
class Reading:
    """How to read the user's files, and the rows that were set aside in doing so."""

    dialect: Dialect = field(default_factory=Dialect)
    skip_invalid: bool = False
    skipped: list[Row] = field(default_factory=list)

    def records(self, source: str, labelled: bool = False) -> Iterator[Record]:
        def parse(row: Row) -> Record:
            lists = {name: as_texts(row[name]) for name in _LIST_FIELDS if name in row}
            record = Record.model_validate(row | lists)
            if labelled and record.gold is None:
                name = "gold_label" if record.is_verdict else "label"
                raise ValueError(f"field '{name}': is missing")
            return record

        return self.rows(source, parse, required=("claim", "evidence"))

    def rows(self, source: str, parse: Callable[[Row], T], required: Sequence[str]) -> Iterator[T]:
        """`parse` of each row. A row with no id gets its position, counted from 1."""
        position = 0
        for path in find_files(source):
            for raw in _read_file(Source(path, self.dialect, required)):
                position += 1
                try:
                    parsed = parse(self._rename(raw, position))
                except ValueError as error:
                    reason = describe(error) if isinstance(error, ValidationError) else str(error)
                    self._set_aside(path, raw, reason)
                else:
                    yield parsed
        if position == 0:
            raise PrecofactError(f"{source} has no rows")

    def _rename(self, raw: RawRow, position: int) -> Row:
        if raw.fault:
            raise ValueError(raw.fault)
        if not isinstance(raw.content, dict):
            raise ValueError("is not an object with named fields")
        # pandas writes NaN for an empty cell.
        row = self.dialect.rename({k: None if v != v else v for k, v in raw.content.items()})
        if row.get("id") in (None, ""):
            row["id"] = position
        return row

    def _set_aside(self, path: str, raw: RawRow, reason: str) -> None:
        if self.skip_invalid:
            entry = {"file": path, "row": raw.number, "reason": reason, "content": raw.content}
            self.skipped.append(entry)
            return
        if "is missing" in reason and isinstance(raw.content, dict):
            columns = ", ".join(list(raw.content)[:12])
            reason += f". The row has: {columns}. Name another column with --column FIELD=COLUMN"
        raise PrecofactError(f"{path}, row {raw.number}: {reason}")
