"""PDF: from the marks on pages back to headings, paragraphs, lists and tables.

`sheets` gives the words and rules that a page shows. `frames`, `layout` and `unruled` part them
into columns of prose and tables. `prose` and `grids` read those, and `flow` puts them in order.
"""

import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

import pypdfium2
from pypdfium2 import raw

from precofact.io.documents.blocks import Block, Note, unpacks_too_far
from precofact.io.documents.pdf.flow import Page, blocks_of
from precofact.io.documents.pdf.sheets import read_sheets

MAX_PAGES = 5_000
MAX_UNPACKED_BYTES = 2**29  # pictures apart; drawings take far more than text
_DEFLATED = re.compile(rb"(?<!end)stream\r?\n(?=[\x08\x18\x28\x38\x48\x58\x68\x78])")
_pdfium = threading.Lock()  # it is not safe for threads


def read_pdf(content: bytes) -> Iterator[Block]:
    _check_unpacked_size(content)
    with _pdfium, closing(_open(content)) as document:
        pages, unread = _read_pages(document)
    if unread and not any(page.sheets[0].words for page in pages):
        raise ValueError("it is scanned: its pages are pictures. Run OCR on it first")
    if unread:
        yield Note(f"pages that are pictures were not read: {', '.join(map(str, unread))}")
    yield from blocks_of(pages)


def _check_unpacked_size(content: bytes) -> None:
    """pdfium would hold a whole stream in memory, whatever its size."""
    room = MAX_UNPACKED_BYTES
    for stream in _DEFLATED.finditer(content):
        settings = content[max(0, stream.start() - 1024) : stream.start()].rpartition(b" obj")[2]
        unpacker, at = zlib.decompressobj(), stream.end()
        with suppress(zlib.error):  # pdfium judges what is broken
            while not (b"/Width" in settings or unpacker.eof or at >= len(content)):
                room -= len(unpacker.decompress(content[at : (at := at + 2**14)]))
                if room < 0:
                    raise unpacks_too_far(MAX_UNPACKED_BYTES)


def _open(content: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code == raw.FPDF_ERR_PASSWORD
        raise ValueError("it is locked with a password" if locked else "it is broken") from None


def _read_pages(document: Any) -> tuple[list[Page], list[int]]:
    if len(document) > MAX_PAGES:
        raise ValueError(f"it has {len(document):,} pages; the limit is {MAX_PAGES:,}")
    document.init_forms()
    pages, unread = [], []
    for number, page in enumerate(document, 1):
        sheets, is_scan = read_sheets(page)
        if is_scan:
            unread.append(number)
        pages.append(Page(f"page {number}", sheets))
        page.close()
    return pages, unread
