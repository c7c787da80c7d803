"""Which files some paths stand for, and the documents in a corpus of rows."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from precofact.io import storage
from precofact.io.documents.loading import is_document
from precofact.io.progress import log
from precofact.io.rows.reading import RecordReader, find_files, suffix_of
from precofact.schema.errors import PrecofactError
from precofact.schema.records import MAX_EVIDENCE_CHARACTERS, Row, check_texts
from precofact.schema.texts import TEXT_KEYS, own_name

_CORPUS_SUFFIXES = (".jsonl", ".ndjson", ".parquet")
_TEXT_KEYS = (*TEXT_KEYS, "contents", "body", "abstract")
_LITTER = ("~$", "Thumbs.db", "desktop.ini")  # what Office and Windows leave in a folder
_NAMED = 5


def is_corpus(path: str) -> bool:
    return suffix_of(path) in _CORPUS_SUFFIXES


def source_files(paths: Sequence[str], ignored: Sequence[str]) -> list[str]:
    """`ignored` has the draft, which would support itself, and what the run writes."""
    own = [storage.place(path) for path in ignored]
    files: dict[str, str] = {}
    others = []
    for given in paths:
        for path in find_files(given, suffixes=None):
            place = storage.place(path)
            is_litter = path != given and PurePosixPath(path).name.startswith(_LITTER)
            if is_litter or any(f"{place}/".startswith(f"{other}/") for other in own):
                continue
            if path == given or is_document(path) or is_corpus(path):
                files.setdefault(place, path)
            else:
                others.append(path)
    if others:
        some = ", ".join(others[:_NAMED]) + "…" * (len(others) > _NAMED)
        log.warning("warning: %d files are of kinds that are not read: %s", len(others), some)
    if not files:
        raise PrecofactError(f"{', '.join(paths)}: holds no sources, but for the run's own files")
    return list(files.values())


def corpus_documents(path: str, files: RecordReader) -> Iterator[Row]:
    def parse(row: Row, number: int) -> Row:
        if "needs_review" in row:
            raise ValueError("is an output of precofact, so its claims would support themselves")
        columns = {name.strip().lower(): value for name, value in row.items()}
        text = next((columns[key] for key in _TEXT_KEYS if columns.get(key) is not None), None)
        if text is None:
            raise ValueError(
                f"field 'text': is not there; the row has: {', '.join(list(row)[:12])}"
            )
        title = str(columns.get("title") or "")
        name = own_name(columns) or f"{path}, row {number}"
        try:
            check_texts([text, title, name], MAX_EVIDENCE_CHARACTERS, "text")
            if not (text + title).strip():
                raise ValueError("is empty")
        except ValueError as error:
            raise ValueError(f"field 'text': {error}") from None
        return {"file": path, "source": name, "title": title, "text": text}

    return files.unrenamed_rows(path, parse)
