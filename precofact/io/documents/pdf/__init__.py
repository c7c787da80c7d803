"""PDF: from the marks on pages back to headings, paragraphs, lists and tables.

`sheets` gives the words and rules that a page shows, and `frames` and `unruled` find its tables.
`reading_order` orders those and the prose, and `joining_pages` makes blocks of all the pages.
"""

import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import pypdfium2
from pypdfium2 import raw

from precofact.io.documents.blocks import Block, Note, unpacks_too_far
from precofact.io.documents.pdf import ocr
from precofact.io.documents.pdf.joining_pages import blocks_of
from precofact.io.documents.pdf.shapes import Page
from precofact.io.documents.pdf.sheets import read_page
from precofact.io.documents.pdf.title import about

MAX_PAGES = 5_000
MAX_OCR_PAGES = 100  # each takes seconds
MAX_UNPACKED_BYTES = 2**29  # pictures apart; drawings take far more than text
_DEFLATED = re.compile(rb"(?<!end)stream\r?\n(?=[\x08\x18\x28\x38\x48\x58\x68\x78])")
_NO_OCR = "to read pages that are pictures, install precofact[ocr]"
_pdfium = threading.Lock()  # it is not safe for threads


def read_pdf(content: bytes) -> Iterator[Block]:
    _check_unpacked_size(content)
    with _opened(content) as document:
        with _pdfium:
            pages, stored = _read_pages(document), document.get_metadata_dict()
        if not (obstacle := _obstacle_to_ocr(sum(page.is_scan for page in pages))):
            pages = [_recognised(page, document) if page.is_scan else page for page in pages]
    unread = [str(page.number) for page in pages if page.is_scan]
    if unread and all(page.is_scan or not page.sheets[0].words for page in pages):
        raise ValueError(f"it is scanned: {obstacle or 'OCR found no text in its pages'}")
    if unread:
        yield Note(f"pages that are pictures were not read: {', '.join(unread)}")
    if obstacle:
        yield Note(obstacle)
    yield from (blocks := blocks_of(pages))
    yield about(blocks, stored)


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


@contextmanager
def _opened(content: bytes) -> Iterator[Any]:
    try:
        with _pdfium:
            document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code == raw.FPDF_ERR_PASSWORD
        raise ValueError("it is locked with a password" if locked else "it is broken") from None
    try:
        yield document
    finally:
        with _pdfium:
            document.close()


def _read_pages(document: Any) -> list[Page]:
    if len(document) > MAX_PAGES:
        raise ValueError(f"it has {len(document):,} pages; the limit is {MAX_PAGES:,}")
    document.init_forms()
    pages = []
    for number, page in enumerate(document, 1):
        with closing(page):
            pages.append(read_page(page, number))
    return pages


def _obstacle_to_ocr(scans: int) -> str | None:
    if scans > MAX_OCR_PAGES:
        return f"OCR reads at most {MAX_OCR_PAGES} pages of a file; split it"
    return _NO_OCR if scans and not ocr.is_installed() else None


def _recognised(page: Page, document: Any) -> Page:
    with _pdfium, closing(document[page.number - 1]) as scan:
        picture, scale = ocr.picture_of(scan)
    sheet = ocr.recognise(picture, scale)
    found, had = (sum(len(word.text) for word in each.words) for each in (sheet, page.sheets[0]))
    return Page(page.number, [sheet], by_ocr=True) if found > had else page
