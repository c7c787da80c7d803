"""From a path, a folder, a glob or a data set's name to checked records."""

import glob
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial
from pathlib import PurePosixPath
from typing import TypeVar

import pyarrow as pa
from pydantic import ValidationError

from precofact.io import storage
from precofact.io.rows.cells import as_documents, as_texts
from precofact.io.rows.dialect import AmbiguousColumns, Dialect
from precofact.io.rows.formats import READERS, read_hub_dataset
from precofact.io.rows.opened import RawRow, Source
from precofact.schema.errors import PrecofactError, describe
from precofact.schema.labels import LABELS
from precofact.schema.records import Record, Row, parse_record

T = TypeVar("T")
INVALID_ROWS = ".invalid.jsonl"
# What runs leave beside their outputs. A folder or a glob does not mean these.
_BY_PRODUCT = re.compile(r"\.work/[a-z]+/(?:.*/)?[0-9a-f]{20}[./]|\.invalid\.jsonl$")
_HIDDEN = re.compile(r"(?:^|/)[._]")  # .git, _SUCCESS
_LIST_FIELDS = ("evidence", "question", "claim_answer", "evidence_answer")


def suffix_of(path: str) -> str:
    return PurePosixPath(path.lower().removesuffix(".gz")).suffix


def _fixed_part(source: str) -> int:
    return len(re.split(r"[*?[]", source)[0].rstrip("/"))


def find_files(source: str, suffixes: Collection[str] | None = READERS) -> list[str]:
    """`suffixes` chooses among a folder's files; None takes them all."""
    if source.startswith("hf://") or (storage.exists(source) and not storage.is_folder(source)):
        return [source]
    if storage.is_folder(source):
        files = [
            f"{source.rstrip('/')}/{name}"
            for name in storage.list_files(source)
            if (suffixes is None or suffix_of(name) in suffixes) and not _HIDDEN.search(name)
        ]
    elif not glob.has_magic(source):
        raise PrecofactError(f"{source}: no such file or folder")
    elif storage.is_remote(source):
        folder = re.split(r"[*?[]", source)[0].rpartition("/")[0]
        files = [f"{folder}/{name}" for name in storage.list_files(folder)]
        files = [path for path in files if fnmatchcase(path, source)]
    else:
        files = sorted(p for p in glob.glob(source, recursive=True) if not storage.is_folder(p))
    if not (files := [path for path in files if not _BY_PRODUCT.search(path, _fixed_part(source))]):
        raise PrecofactError(f"{source}: found no {', '.join(suffixes or ['source'])} files")
    return files


def _read_file(source: Source) -> Iterator[RawRow]:
    path = source.path
    if path.startswith("hf://"):
        yield from read_hub_dataset(path)
        return
    if suffix_of(path) not in READERS:
        raise PrecofactError(f"{path}: save it as one of {', '.join(READERS)}")
    with read_errors(path, source.dialect):
        yield from READERS[suffix_of(path)](source)


@contextmanager
def read_errors(path: str, dialect: Dialect) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise PrecofactError(
            f"{path} is not {dialect.encoding.removesuffix('-sig')} text. Save it as "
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


def _fields(raw: RawRow) -> Row:
    if raw.fault:
        raise ValueError(raw.fault)
    if not isinstance(raw.content, dict):
        raise ValueError("is not an object with named fields")
    return {k: None if v != v else v for k, v in raw.content.items()}  # pandas writes NaN for a gap


@dataclass
class RecordReader:
    """How to read the user's files, and the rows that were set aside in doing so."""

    dialect: Dialect = field(default_factory=Dialect)
    skip_invalid: bool = False
    skipped: list[Row] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)  # files and folders that this run will write
    searching: bool = False  # whether an index will supply the evidence that a row lacks
    with_evidence: int = 0  # rows read so far
    _read: set[str] = field(default_factory=set)

    def has_read(self, path: str) -> bool:
        return storage.place(path) in self._read

    def records(self, source: str, labelled: bool = False) -> Iterator[Record]:
        as_record = partial(parse_record, searching=self.searching)

        def parse(row: Row) -> Record:
            lists = {name: as_texts(row[name]) for name in _LIST_FIELDS if name in row}
            record = (Record.model_validate if labelled else as_record)(row | lists)
            self.with_evidence += bool(record.evidence)
            if labelled and (soft := record.soft_target) and record.gold is None:
                likeliest = LABELS[soft.index(max(soft))]
                name = "gold_label" if record.is_verdict else "label"
                record = record.model_copy(update={name: likeliest})
            if labelled and record.gold is None:
                name = "gold_label" if record.is_verdict else "label"
                raise ValueError(f"field '{name}': is missing")
            return record

        return self.rows(source, parse, required=("claim", *["evidence"] * (not self.searching)))

    def texts(self, source: str, parse: Callable[[Row], T]) -> Iterator[T]:
        """A row may have no evidence, as when nothing was retrieved. A whole file may not."""
        has_evidence = False

        def parse_documents(row: Row) -> T:
            nonlocal has_evidence
            has_evidence |= "evidence" in row or ("messages" in row and not row.get("text"))
            documents = as_documents(row.get("evidence"))
            self.with_evidence += bool(documents)
            return parse(row | {"evidence": documents})

        required = ("text", *["evidence"] * (not self.searching))
        yield from self.rows(source, parse_documents, required)
        if not (has_evidence or self.searching):
            raise PrecofactError(
                f"{source}: no row has the field 'evidence'. Name its column, as in "
                "--column evidence=sources"
            )

    def rows(self, source: str, parse: Callable[[Row], T], required: Sequence[str]) -> Iterator[T]:
        """`parse` of each row. A row with no id gets its position, counted from 1."""
        position = 0
        paths, replaced = self._apart_from_outputs(source)
        at_risk = {claim: path for path in replaced for claim in self._own_claims(path)}
        for path in paths:
            self._read.add(storage.place(path))
            for raw in _read_file(Source(path, self.dialect, required)):
                position += 1
                try:
                    row = self._rename(raw, position)
                    at_risk.pop(str(row.get(self.dialect.subject)), None)
                    parsed = parse(row)
                except AmbiguousColumns as error:
                    raise PrecofactError(f"{path}: {error}") from None
                except ValueError as error:
                    reason = describe(error) if isinstance(error, ValidationError) else str(error)
                    self._set_aside(path, raw, reason)
                else:
                    yield parsed
        if position == 0:
            raise PrecofactError(f"{source} has no rows")
        for path in at_risk.values():
            raise PrecofactError(
                f"the output {path} is among the inputs, and has rows that no other file has, "
                "which would be lost. Choose another output, or delete it"
            )

    def unrenamed_rows(self, path: str, parse: Callable[[Row, int], T]) -> Iterator[T]:
        """Of a file that holds no claims. `parse` gets each row's number too."""
        for raw in _read_file(Source(path, self.dialect, ())):
            try:
                yield parse(_fields(raw), raw.number)
            except ValueError as error:
                self._set_aside(path, raw, str(error))

    def _apart_from_outputs(self, source: str) -> tuple[list[str], list[str]]:
        """The files to read, and the outputs that an earlier run left among them."""
        outputs = [storage.place(output) for output in self.outputs]
        # What is named inside an output folder is meant. What a wider search finds there is not.
        folders = tuple(
            f"{o}/" for o in outputs if not f"{storage.place(source)}/".startswith(f"{o}/")
        )
        found = [path for path in find_files(source) if not storage.place(path).startswith(folders)]
        paths = [path for path in found if storage.place(path) not in outputs]
        if not paths:
            raise PrecofactError(
                f"{source} is both the input and the output; choose another output"
            )
        return paths, [path for path in found if path not in paths]

    def _own_claims(self, path: str) -> set[str]:
        """Those in an output's place that are no verdicts, and so may be the user's only copy."""
        claims, subject = set(), self.dialect.subject
        for dialect in (self.dialect, Dialect(texts=self.dialect.texts)):
            with suppress(PrecofactError, ValueError):
                for raw in _read_file(Source(path, dialect, [subject])):
                    row = dialect.rename(raw.content) if isinstance(raw.content, dict) else {}
                    if subject in row and "needs_review" not in row:
                        claims.add(str(row[subject]))
        return claims

    def _rename(self, raw: RawRow, position: int) -> Row:
        row = self.dialect.rename(_fields(raw))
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
