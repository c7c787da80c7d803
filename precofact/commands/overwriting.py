"""No command may write over a file that it reads. Each asks here, before it does any work."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import combinations, product

from precofact.io import recipes, storage
from precofact.io.documents.loading import is_document
from precofact.io.rows.reading import RecordReader, find_files, suffix_of
from precofact.schema.errors import PrecofactError
from precofact.schema.spec import Recipe

_REPORT_MARK = b'<meta name="generator" content="precofact">'
_ROW_SUFFIXES = (".json", ".jsonl", ".ndjson", ".parquet")


def refuse_overwriting(
    outputs: Mapping[str, str | None],
    inputs: Iterable[str | None],
    sources: Iterable[str | None] = (),
) -> None:
    """`outputs` has what each flag will write or replace. `inputs` are the paths that are read.

    `sources` are inputs whose files are all read: a folder or glob of documents, an index, a model.
    Among those an output may replace only an earlier run's results, which are never evidence.
    """
    written = [(flag, path) for flag, path in outputs.items() if path]
    for (flag, path), (other, others_path) in combinations(written, 2):
        if _same(path, others_path):
            raise PrecofactError(f"{flag} and {other} both name {path}; choose another output")
    existing = [(flag, path) for flag, path in written if storage.exists(path)]
    sources = list(sources)
    for (flag, path), given in product(existing, filter(None, [*inputs, *sources])):
        if _holds(path, "/dev/stdin" if given == "-" else given):
            raise PrecofactError(
                f"{flag} would write over {given}, which this command reads; choose another output"
            )
    for (flag, path), source in product(existing, filter(None, sources)):
        if _is_found_in(source, path) and not _holds_results(path):
            raise PrecofactError(
                f"{flag} would write over {path}, which this command reads as part of {source}; "
                "choose another output, or delete that file"
            )


def models_of(recipe: Recipe) -> list[str]:
    """Those that are folders."""
    names: list[str] = []

    def note(_: str, name: str) -> str:
        names.append(name)
        return name

    recipes.with_models(recipe, note)
    return list(filter(recipes.is_stored, names))


def _same(path: str, other: str) -> bool:
    with suppress(OSError):  # only the disk knows of hard links, and whether it ignores case
        return os.path.samefile(storage.place(path), storage.place(other))
    return storage.place(path) == storage.place(other)


def _holds(output: str, path: str) -> bool:
    """Whether `path` is the output, or is inside it."""
    parts = storage.place(path).split("/")
    return any(_same(output, "/".join(parts[:end])) for end in range(2, len(parts) + 1))


def _is_found_in(source: str, path: str) -> bool:
    with suppress(PrecofactError):  # a source that is not there is reported where it is read
        return any(
            (is_document(found) or suffix_of(found) in _ROW_SUFFIXES) and _same(found, path)
            for found in find_files(source, suffixes=None)
        )
    return False


def _holds_results(path: str) -> bool:
    with suppress(PrecofactError):
        return next(
            RecordReader().unrenamed_rows(path, lambda row, _: "needs_review" in row), False
        )
    with storage.open_file(path) as file:
        return _REPORT_MARK in file.read(min(file.size(), 1024))
