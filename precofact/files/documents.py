"""Reads a draft, and the files that it is checked against."""

import io
import sys
from collections.abc import Sequence

from precofact import storage
from precofact.errors import PrecofactError
from precofact.files.columns import Dialect
from precofact.files.reading import find_files, read_errors, suffix_of
from precofact.files.sources import Source
from precofact.records import MAX_EVIDENCE_CHARACTERS
from precofact.text_records import Document

STANDARD_INPUT = "-"
_SUFFIXES = (".txt", ".text", ".md", ".markdown", ".rst", "")


def read_text(path: str, encoding: str, limit: int) -> str:
    """Line ends stay as they are, so that offsets hold for the file."""
    if suffix_of(path) not in _SUFFIXES:
        raise PrecofactError(f"{path}: only text and Markdown are read; save it as .txt or .md")
    if path != STANDARD_INPUT and (storage.is_folder(path) or not storage.exists(path)):
        raise PrecofactError(f"{path}: no such file")
    dialect = Dialect(encoding=encoding)
    with read_errors(path, dialect):
        raw = sys.stdin.buffer if path == STANDARD_INPUT else Source(path, dialect, ()).open_bytes()
        with io.TextIOWrapper(raw, encoding, newline="") as file:
            text = file.read(limit + 1)
        if "\0" in text:  # UTF-16 with no byte order mark passes for UTF-8
            raise UnicodeError
    if len(text) > limit:
        raise PrecofactError(f"{path}: is over {limit:,} characters long, which is the limit")
    if not text.strip():
        raise PrecofactError(f"{path}: is empty")
    return text


def read_sources(paths: Sequence[str], encoding: str, ignored: Sequence[str]) -> list[Document]:
    """Each file of a folder counts, so one that cannot be read is refused, not passed over.

    `ignored` has the draft, which would support itself, and the report of an earlier run.
    """
    seen = set(map(storage.place, ignored))
    documents: list[Document] = []
    characters = 0
    for path in (file for given in paths for file in find_files(given, suffixes=None)):
        if storage.place(path) not in seen:
            seen.add(storage.place(path))
            text = read_text(path, encoding, MAX_EVIDENCE_CHARACTERS)
            documents.append({"source": path, "text": text})
            if (characters := characters + len(text)) > MAX_EVIDENCE_CHARACTERS:
                raise PrecofactError(
                    f"the sources have over {MAX_EVIDENCE_CHARACTERS:,} characters, which is the "
                    f"limit; {path} passes it"
                )
    if paths and not documents:
        raise PrecofactError("--source holds nothing but the text that is to be checked")
    return documents
