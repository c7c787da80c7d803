"""`precofact index`: reads what has changed, embeds what is new, and writes the index."""

import base64
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from precofact.commands.batch import save_skipped
from precofact.commands.runner import Runner, Step, settings_key
from precofact.io import recipes, storage
from precofact.io.documents.blocks import Block, Heading, Note, Paragraph, one_line
from precofact.io.documents.corpus import corpus_documents, is_corpus, source_files
from precofact.io.documents.loading import read_blocks, read_bytes
from precofact.io.progress import log
from precofact.io.rows.reading import RecordReader
from precofact.io.storage import fingerprint
from precofact.io.storage.shards import Shard, count_records, read_shards, write_shards
from precofact.io.storage.work import beside, work_folder
from precofact.retrieval.index import layout
from precofact.retrieval.index.generations import Change, entry_of, write_generation
from precofact.retrieval.index.search import Index
from precofact.retrieval.index.vectors import packed
from precofact.retrieval.passages import Passage, split_passages
from precofact.schema.errors import PrecofactError
from precofact.schema.records import Row

_READING = 2  # raised whenever files come to be read differently, so that they are read again
_FILES_A_SHARD = 4
_FAULTS_SHOWN = 20


def build_index(
    runner: Runner,
    paths: Sequence[str],
    output: str,
    encoder: str | None,
    files: RecordReader,
) -> layout.Manifest:
    """Afterwards it holds the files that `paths` stand for now, and no others."""
    output, encoder = storage.absolute(output), encoder and _pinned(encoder)
    layout.check_replaceable(output)
    found = source_files(paths, [output, *files.outputs])
    reading = files.dialect.encoding, _READING
    stamps = {path: fingerprint(storage.file_stamp(path), *reading) for path in found}
    if (last := _last(output, encoder)) and last.stamps == stamps:
        return last.manifest
    with work_folder(beside(output)) as work:
        last = _last(output, encoder)  # another run may have come between
        known = last.stamps if last else {}
        new = [path for path in found if known.get(path) != stamps[path]]
        stale = [path for path in known if known[path] != stamps.get(path)]
        read = _read(runner, {path: stamps[path] for path in new}, files, work)
        lenders = list(filter(None, [last, _built_elsewhere(paths, output, encoder)]))
        entries = write_shards(_entries(read, lenders, files), f"{work}/input")
        save_skipped(files, output)
        # A file with a fault is read, and listed, again each time.
        stamps |= {skipped["file"]: "" for skipped in files.skipped}
        if not entries and set(stale) == set(known):
            raise PrecofactError(f"{', '.join(paths)}: holds nothing that could be read")
        if encoder and any("vector" not in entry for entry in read_shards(entries)):
            step, key = Step(lambda: partial(_embed, encoder)), settings_key({"model": encoder})
            entries = runner.map("Embedding", entries, [step], key, f"{work}/output")
        change = Change(stamps, stale, read_shards(entries), count_records(entries))
        manifest = write_generation(output, last, change, encoder)
    storage.remove(work)
    with suppress(OSError, PrecofactError):  # it only saves time
        storage.write_json(_last_built(paths, encoder), output)
    changed = len(set(new) & set(stale))
    counts = len(new) - changed, changed, len(stale) - changed, manifest.passages
    log.info("Indexed the sources: %d files added, %d changed, %d removed; %d passages", *counts)
    return manifest


def _pinned(encoder: str) -> str:
    from precofact.models.encoders.hub import with_revision

    return storage.absolute(encoder) if recipes.is_stored(encoder) else with_revision(encoder)


def _last(output: str, encoder: str | None) -> Index | None:
    if not storage.exists(f"{output}/{layout.MANIFEST}"):
        return None
    return Index(output) if layout.read_manifest(output).encoder == encoder else None


def _last_built(paths: Sequence[str], encoder: str | None) -> str:
    name = fingerprint(sorted(map(storage.place, paths)), encoder)
    return str(storage.cache_folder("last-indexes") / f"{name}.json")


def _built_elsewhere(paths: Sequence[str], output: str, encoder: str | None) -> Index | None:
    """`index` and `--source` keep the same sources in two places, but embed them once."""
    with suppress(OSError, ValueError, PrecofactError):
        other = str(storage.read_json(_last_built(paths, encoder)))
        if encoder and other != output and not storage.is_remote(other):
            return _last(other, encoder)
    return None


def _read(runner: Runner, stamps: dict[str, str], files: RecordReader, work: str) -> list[Shard]:
    documents = (
        {"file": path, "at": storage.absolute(path), "stamp": stamp}
        for path, stamp in stamps.items()
        if not is_corpus(path)
    )
    rows = chain.from_iterable(corpus_documents(path, files) for path in filter(is_corpus, stamps))
    shards = write_shards(documents, f"{work}/input", _FILES_A_SHARD)
    shards += write_shards(rows, f"{work}/input")
    encoding = files.dialect.encoding
    step = Step(lambda: partial(_passages, encoding=encoding), uses_model=False)
    return runner.map(
        "Reading", shards, [step], settings_key([encoding, _READING]), f"{work}/features"
    )


def _passages(documents: list[Row], encoding: str) -> list[Row]:
    """Entries, with a row for each note and for each file that cannot be read."""
    rows: list[Row] = []
    for document in documents:
        file = document["file"]
        try:
            blocks = _blocks(document, encoding)
        except PrecofactError as error:
            rows.append({"file": file, "fault": str(error).replace(document["at"], file)})
            continue
        rows += [{"file": file, "note": block.text} for block in blocks if isinstance(block, Note)]
        passages = split_passages(blocks, document.get("source") or file)
        rows += [_entry(passage, file) for passage in passages]
    return rows


def _entry(passage: Passage, file: str) -> Row:
    entry = entry_of(replace(passage, gist=None), file)
    if passage.gist:  # the digest finds a vector to use again, so it is of what is embedded
        entry |= {"gist": passage.gist, "digest": fingerprint(passage.gist)}
    return entry


def _blocks(document: Row, encoding: str) -> list[Block]:
    if "text" in document:
        return [Heading(one_line(document["title"]), 1), Paragraph(document["text"])]
    return read_blocks(document["file"], read_bytes(document["at"]), encoding)


def _entries(read: list[Shard], lenders: list[Index], files: RecordReader) -> Iterator[Row]:
    faults = []
    for row in read_shards(read):
        if "fault" in row:
            faults.append({"file": row["file"], "reason": row["fault"]})
        elif "note" in row:
            log.warning("warning: %s: %s", row["file"], row["note"])
        elif vector := next(
            filter(None, (each.vector_of(row["digest"]) for each in lenders)), None
        ):
            yield row | {"vector": base64.b64encode(vector).decode()}
        else:
            yield row
    listed = "\n".join(fault["reason"] for fault in faults[:_FAULTS_SHOWN])
    listed += f"\nand {len(faults) - _FAULTS_SHOWN} more" * (len(faults) > _FAULTS_SHOWN)
    if faults and not files.skip_invalid:
        raise PrecofactError(f"{listed}\nWith --skip-invalid, the other sources are used")
    if faults:
        log.warning("Skipped, and so no evidence:\n%s", listed)
    files.skipped += faults


def _embed(encoder: str, entries: list[Row]) -> list[Row]:
    from precofact.models.encoders.meaning import sentence_encoder

    waiting = [entry for entry in entries if "vector" not in entry]
    texts = [entry.get("gist") or entry["passage"]["text"] for entry in waiting]
    vectors = sentence_encoder(encoder).passage_vectors(texts)
    for entry, vector in zip(waiting, vectors, strict=True):
        entry["vector"] = base64.b64encode(packed(vector)).decode()
    return entries
