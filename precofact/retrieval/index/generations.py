"""Writes an index's next generation, and then makes it the current one."""

import base64
import json
import os
import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import tantivy

from precofact.io import storage
from precofact.io.storage import fingerprint
from precofact.language.terms import terms
from precofact.retrieval.index import layout
from precofact.retrieval.index.search import PASSAGE, Index
from precofact.retrieval.index.vectors import VectorWriter
from precofact.retrieval.passages import Passage
from precofact.schema.records import Row


def entry_of(passage: Passage, file: str) -> Row:
    """A passage as the index takes it, but for its `vector`."""
    return {
        "file": file,
        "digest": fingerprint(passage.text),
        "words": " ".join(terms(passage.text)),
        "passage": PASSAGE.dump_python(passage, mode="json")
        | {"document": fingerprint(file, passage.provenance.source)},
    }


@dataclass(frozen=True)
class Change:
    stamps: dict[str, str]  # of every file that the index will hold
    stale: list[str]  # files whose passages go
    entries: Iterable[Row]
    count: int  # of the entries


def write_generation(
    folder: str, last: Index | None, change: Change, encoder: str | None
) -> layout.Manifest:
    name, remote = f"_{uuid.uuid4().hex}", storage.is_remote(folder)
    draft = (storage.cache_folder("drafts") if remote else Path(folder)) / name
    try:
        passages = _assemble(draft, last, change, bool(encoder))
        if remote:
            storage.copy_folder(str(draft), f"{folder}/{name}")
            shutil.rmtree(draft)
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise
    manifest = layout.Manifest(
        generation=name, encoder=encoder, passages=passages, files=len(change.stamps)
    )
    storage.write_json(f"{folder}/{layout.MANIFEST}", manifest.model_dump())
    for other in filter(layout.GENERATION.fullmatch, set(storage.list_names(folder)) - {name}):
        storage.remove(f"{folder}/{other}")
    return manifest


def _share(source: str, target: str) -> None:
    """tantivy never changes a file, so two generations can have the same one."""
    try:
        os.link(source, target)
    except OSError:  # not every disk has links
        shutil.copy(source, target)


def _assemble(draft: Path, last: Index | None, change: Change, with_vectors: bool) -> int:
    words = draft / layout.WORDS
    if last:
        locks = shutil.ignore_patterns("*.lock")
        shutil.copytree(last.files / layout.WORDS, words, ignore=locks, copy_function=_share)
    words.mkdir(parents=True, exist_ok=True)
    index = tantivy.Index(layout.words_schema(), str(words))
    removed = [at for file in change.stale for at in last.ids_of(file)] if last else []
    vectors = None
    if with_vectors:
        vectors = VectorWriter(draft, last.files if last else None, removed, change.count)
    writer = index.writer()
    for file in change.stale:
        writer.delete_documents_by_term("file", file)
    for number, entry in enumerate(change.entries):
        # With no vector whose row it could be, any number of its own will do.
        at = vectors.ids[number] if vectors else int(fingerprint(entry["passage"])[:15], 16)
        writer.add_document(_document(at, entry))
        if vectors:
            vectors.put(at, base64.b64decode(entry["vector"]))
    writer.commit()
    writer.wait_merging_threads()
    if vectors:
        vectors.finish()
    storage.write_json(str(draft / layout.FILES), change.stamps)
    # tantivy makes some of its files private. They get the rights that the user's umask gives.
    for path in words.iterdir():
        with suppress(PermissionError):  # one shared with the last generation may be another's
            shutil.copymode(draft / layout.FILES, path)
    index.reload()
    return index.searcher().num_docs


def _document(at: int, entry: Row) -> tantivy.Document:
    document = tantivy.Document()
    document.add_unsigned("id", at)
    for key in ("file", "digest", "words"):
        document.add_text(key, entry[key])
    document.add_text("document", entry["passage"]["document"])
    document.add_bytes("passage", json.dumps(entry["passage"]).encode())
    return document
