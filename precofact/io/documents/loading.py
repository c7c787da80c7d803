"""From a file's name and bytes to its blocks, or to the reason why it cannot be read."""

import codecs
import io
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import PurePosixPath
from typing import Any

import webencodings

from precofact.io import storage
from precofact.io.documents.blocks import About, Block, Note, as_markdown
from precofact.io.progress import log
from precofact.io.rows.dialect import Dialect
from precofact.io.rows.reading import read_errors
from precofact.language.tables import Table
from precofact.schema.errors import PrecofactError

STANDARD_INPUT = "-"
MAX_FILE_BYTES = 2**28
MAX_TEXT_BYTES = 2**25  # of the formats that are text, which have no pictures to make them large

# By name, so that a library is imported only when a file needs it.
_OF_TEXT = {
    **dict.fromkeys((".txt", ".text", ".rst", ""), "plain.read_text"),
    **dict.fromkeys((".md", ".markdown"), "plain.read_markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html.read_html"),
    **dict.fromkeys((".csv", ".tsv"), "spreadsheets.read_csv"),
    ".json": "plain.read_json",
}
_OF_BYTES = {
    ".pdf": "pdf.read_pdf",
    **dict.fromkeys((".docx", ".docm"), "word.read_word"),
    **dict.fromkeys((".xlsx", ".xlsm"), "excel.read_excel"),
    ".pptx": "slides.read_slides",
    ".eml": "mail.read_mail",
}
FORMATS = _OF_TEXT | _OF_BYTES
_KEPT_AS_WRITTEN = ("plain.read_text", "plain.read_markdown")


def _suffix(name: str) -> str:
    return PurePosixPath(name.lower()).suffix


def is_document(name: str) -> bool:
    return _suffix(name) in FORMATS


def _format_of(name: str) -> str:
    if not is_document(name):
        raise PrecofactError(
            f"{name}: is not text, Markdown, HTML, PDF, .docx, .xlsx, .pptx, .eml or CSV; "
            "save it as one of them"
        )
    return FORMATS[_suffix(name)]


def read_bytes(path: str) -> bytes:
    limit = MAX_TEXT_BYTES if _format_of(path) in _OF_TEXT.values() else MAX_FILE_BYTES
    if path == STANDARD_INPUT:
        return sys.stdin.buffer.read(limit)  # far more than a text to check may have
    if storage.is_folder(path) or not storage.exists(path):
        raise PrecofactError(f"{path}: no such file")
    with read_errors(path, Dialect()), storage.open_file(path) as file:
        if file.size() > limit:
            raise PrecofactError(f"{path}: is over {limit // 2**20} MB, which is the limit")
        return file.read()


def _decoded(name: str, content: bytes, encoding: str, newline: str | None = None) -> str:
    with read_errors(name, Dialect(encoding=encoding)):
        named = webencodings.Encoding(encoding, codecs.lookup(encoding))
        text, _ = webencodings.decode(content, named, "strict")  # a byte order mark overrules it
        if "\0" in text:  # UTF-16 with no byte order mark passes for UTF-8
            raise UnicodeError
    return io.StringIO(text, newline).read()


def read_blocks(name: str, content: bytes, encoding: str) -> list[Block]:
    module, function = _format_of(name).split(".")
    read: Callable[[Any], Iterable[Block]]
    read = getattr(import_module(f"{__package__}.{module}"), function)
    # A web page names its own encoding, unless the user does.
    declares = module == "html" and encoding == Dialect().encoding
    is_text = _suffix(name) in _OF_TEXT and not declares
    given = _decoded(name, content, encoding) if is_text else content
    try:
        blocks = list(read(given)) if content else []
    except Exception as error:  # each library has errors of its own for a broken file
        cause = error if type(error) is ValueError else f"it is broken ({str(error)[:200]})"
        raise PrecofactError(f"cannot read {name}: {cause}") from None
    if declares and any("\ufffd" in text for text in _texts(blocks)):
        _decoded(name, content, encoding)  # which says what to do, if it is not UTF-8
    if not any(text.strip("#|- \n") for text in _texts(blocks)):
        notes = [block.text for block in blocks if isinstance(block, Note)]
        raise PrecofactError("; ".join([f"{name}: is empty of text", *notes]))
    return blocks


def _texts(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Table):
            yield from (cell.text for cell in block.cells)
        elif not isinstance(block, Note | About):
            yield block.text


def _warn_of_notes(path: str, blocks: list[Block]) -> list[Block]:
    for note in (block for block in blocks if isinstance(block, Note)):
        log.warning("warning: %s: %s", path, note.text)
    return blocks


def read_file(path: str, encoding: str) -> list[Block]:
    return _warn_of_notes(path, read_blocks(path, read_bytes(path), encoding))


def read_draft(path: str, encoding: str, limit: int) -> str:
    """Text and Markdown stay as they are, so that offsets hold for the file."""
    blocks = _warn_of_notes(path, read_blocks(path, content := read_bytes(path), encoding))
    as_written = _format_of(path) in _KEPT_AS_WRITTEN
    text = _decoded(path, content, encoding, newline="") if as_written else as_markdown(blocks)
    if len(text) > limit:
        raise PrecofactError(f"{path}: is over {limit:,} characters long, which is the limit")
    return text
