"""An index's folder: a manifest, and the one generation of files that it names.

A build writes the next generation beside the last, and then replaces the manifest.
"""

import re
from pathlib import Path

import tantivy
from pydantic import BaseModel

from precofact.io import storage
from precofact.schema.errors import PrecofactError

FORMAT_VERSION = 1
MANIFEST = "index.json"
WORDS, VECTORS, CELLS, FILES = "words", "vectors.npy", "cells.faiss", "files.json"
GENERATION = re.compile(r"_[0-9a-f]{32}")  # the underscore keeps it out of a folder of sources


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    generation: str
    encoder: str | None  # the sentence encoder, with its revision; None for words alone
    passages: int
    files: int


def read_manifest(folder: str) -> Manifest:
    if not storage.exists(path := f"{folder}/{MANIFEST}"):
        raise PrecofactError(f"there is no index at {folder}; `precofact index` makes one")
    try:
        content = storage.read_manifest(path, f"the index {folder}", FORMAT_VERSION)
        manifest = Manifest.model_validate(content)
    except (ValueError, KeyError, TypeError):
        raise damaged(folder, f"{MANIFEST} cannot be read") from None
    if not GENERATION.fullmatch(manifest.generation):
        raise damaged(folder, f"{MANIFEST} names no generation")
    return manifest


def damaged(folder: str, reason: object) -> PrecofactError:
    return PrecofactError(f"the index {folder} is damaged: {reason}. Delete it, and build it again")


def check_replaceable(folder: str) -> None:
    if storage.exists(folder) and not (
        storage.is_folder(folder)
        and all(
            name == MANIFEST or GENERATION.fullmatch(name) or name.endswith(".draft")
            for name in storage.list_names(folder)
        )
    ):
        raise PrecofactError(f"{folder} exists and is not an index; choose another output")


def files_of(folder: str, manifest: Manifest) -> Path:
    """On this machine, since they are mapped into memory."""
    path = f"{folder}/{manifest.generation}"
    return Path(storage.local_copy(path) if storage.is_remote(path) else path)


def words_schema() -> tantivy.Schema:
    schema = tantivy.SchemaBuilder()
    schema.add_unsigned_field("id", indexed=True, fast=True)  # its row among the vectors
    schema.add_text_field("words", tokenizer_name="whitespace", index_option="freq")
    for key in ("file", "document", "digest"):
        schema.add_text_field(key, tokenizer_name="raw", index_option="basic")
    schema.add_bytes_field("passage", stored=True)
    return schema.build()
