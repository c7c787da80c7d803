"""PDF: from lines on pages back to headings, paragraphs and tables."""

import re
import statistics
import threading
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import pypdfium2
from pypdfium2 import raw

from precofact.io.documents.blocks import Block, Heading, Note, Paragraph, unpacks_too_far
from precofact.language.sentences import split_sentences
from precofact.language.tables import Table

MAX_PAGES = 5_000
MAX_UNPACKED_BYTES = 2**29  # pictures apart; drawings take far more than text
_DEFLATED = re.compile(rb"(?<!end)stream\r?\n(?=[\x08\x18\x28\x38\x48\x58\x68\x78])")
_MARGIN = 0.12  # of the page's height, where running headers and footers are
_COLUMN_GAP = 1.2  # in font sizes; a justified line's spaces stay under it
_LARGER = 1.12  # than the body's type, for a heading
_FULL_LINE = 0.7  # of the longest lines; a shorter one ended by choice
_SCAN_CHARACTERS = 40  # a scanned page may still carry a stamp or a number
_BROKEN = "\ufffe"  # pdfium's mark for a hyphen at a line's end
_LIGATURES = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": _BROKEN}
)
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?\d{1,3}(?: (?:of|/) \d+)?\W*")
_ITEM = re.compile(r"[•◦▪‣*–-]\s|\d{1,2}[.)]\s")
_ENDED = re.compile(r"[.!?:][\"”’)]*$")
_pdfium = threading.Lock()  # it is not safe for threads


@dataclass(frozen=True)
class _Line:
    text: str  # with tabs between columns
    size: float
    in_margin: bool


def read_pdf(content: bytes) -> Iterator[Block]:
    _check_unpacked_size(content)
    pages, scanned = _read_pages(content)
    if scanned and len(scanned) == sum(bool(lines) or n in scanned for n, lines in pages.items()):
        raise ValueError("it is scanned: its pages are pictures. Run OCR on it first")
    if scanned:
        yield Note(f"pages that are pictures were not read: {', '.join(map(str, scanned))}")
    pages = _without_running_lines(pages)
    lines = [line for page in pages.values() for line in page]
    if not lines:
        return
    body = statistics.median(line.size for line in lines for _ in range(len(line.text) // 8 + 1))
    levels = sorted({line.size for line in lines if line.size > _LARGER * body}, reverse=True)
    hyphenated = set(re.findall(r"\b\w+-\w+", " ".join(line.text for line in lines).lower()))
    blocks = [
        block
        for number, page in pages.items()
        for block in _blocks(page, f"page {number}", levels, hyphenated)
    ]
    yield from _across_pages(blocks)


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


def _read_pages(content: bytes) -> tuple[dict[int, list[_Line]], list[int]]:
    with _pdfium:
        try:
            document = pypdfium2.PdfDocument(content)
        except pypdfium2.PdfiumError as error:
            locked = error.err_code == raw.FPDF_ERR_PASSWORD
            raise ValueError("it is locked with a password" if locked else "it is broken") from None
        try:
            if len(document) > MAX_PAGES:
                raise ValueError(f"it has {len(document):,} pages; the limit is {MAX_PAGES:,}")
            pages, scanned = {}, []
            for number, page in enumerate(document, 1):
                pages[number] = lines = list(_lines(page))
                few = sum(len(line.text) for line in lines) < _SCAN_CHARACTERS
                if few and _is_picture(page, bool(lines)):
                    scanned.append(number)
                page.close()
            return pages, scanned
        finally:
            document.close()


def _is_picture(page: Any, has_text: bool) -> bool:
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return area > has_text * page.get_width() * page.get_height() / 2


def _lines(page: Any) -> Iterator[_Line]:
    characters, (_, floor, _, ceiling) = page.get_textpage(), page.get_bbox()
    text = characters.get_text_range()
    # pdfium counts in UTF-16, where an emoji is two.
    wide = [found.start() for found in re.finditer("[\U00010000-\U0010ffff]", text)]

    def box(at: int) -> tuple[float, float, float, float]:
        index = raw.FPDFText_GetCharIndexFromTextIndex(characters, at + sum(w < at for w in wide))
        return characters.get_charbox(min(max(index, 0), characters.count_chars() - 1), loose=True)

    for line in re.finditer(r"\S[^\r\n]*", text):
        words = list(re.finditer(r"\S+", line[0]))
        firsts = [box(line.start() + word.start()) for word in words]
        size = statistics.median_low(top - bottom for _, bottom, _, top in firsts)
        joined = words[0][0]
        for before, word, first in zip(words, words[1:], firsts[1:], strict=False):
            gap = first[0] - box(line.start() + before.end() - 1)[2]
            joined += ("\t" if gap > _COLUMN_GAP * size else " ") + word[0]
        height = (firsts[0][1] - floor) / (ceiling - floor)
        yield _Line(joined.translate(_LIGATURES), round(size), not _MARGIN < height < 1 - _MARGIN)


def _without_running_lines(pages: dict[int, list[_Line]]) -> dict[int, list[_Line]]:
    """They are in the margins, and the same on many pages, but for a number that follows them."""

    def forms(line: _Line, page: int) -> set[tuple[Any, ...]]:
        text, numbers = line.text, re.finditer(r"\d{1,5}", line.text)
        found = {(text[: n.start()], int(n[0]) - page, text[n.end() :]) for n in numbers}
        return {(line.size, form) for form in (text, *found)} if line.in_margin else set()

    counts = Counter(
        form for page, lines in pages.items() for form in {f for x in lines for f in forms(x, page)}
    )
    often = max(2, min(len(pages) / 2, 3))

    def is_running(lines: list[_Line], at: int, page: int) -> bool:
        line, beside = lines[at], lines[max(0, at - 1) : at] + lines[at + 1 : at + 2]
        if "\t" in line.text and any(x.text.count("\t") == line.text.count("\t") for x in beside):
            return False  # a long table's header, repeated
        numbers_it = line.in_margin and _PAGE_NUMBER.fullmatch(line.text)
        return bool(numbers_it) or any(counts[form] >= often for form in forms(line, page))

    return {
        page: [line for at, line in enumerate(lines) if not is_running(lines, at, page)]
        for page, lines in pages.items()
    }


def _blocks(
    lines: Sequence[_Line], place: str, levels: list[float], hyphenated: set[str]
) -> Iterator[Block]:
    def kind(line: _Line) -> tuple[int, int]:
        level = levels.index(line.size) + 1 if line.size in levels and len(line.text) < 200 else 0
        return level, 0 if _ITEM.match(line.text) else line.text.count("\t")

    def mended(broken: re.Match[str]) -> str:
        first, second = broken.groups()
        keeps = f"{first}-{second}".lower() in hyphenated or not second[:1].islower()
        return f"{first}{'-' * keeps}{second}"

    lengths = sorted(len(line.text) for line in lines if _BROKEN not in line.text) or [0]
    full = _FULL_LINE * max(40, lengths[len(lengths) * 3 // 4])
    for (level, tabs), group in groupby(lines, kind):
        texts = [re.sub(rf"\b(\w*){_BROKEN}(\w*)", mended, line.text) for line in group]
        if tabs and len(texts) > 1:
            yield Table.of([text.split("\t") for text in texts], place=place)
        elif level and len(texts) <= 3:
            yield Heading(" ".join(" ".join(texts).split()), min(level, 6), place)
        else:
            yield from (Paragraph(text, place) for text in _paragraphs(texts, full))


def _paragraphs(lines: Sequence[str], full: float) -> list[str]:
    paragraphs: list[list[str]] = []
    for before, line in zip(["", *lines], lines, strict=False):
        goes_on = (
            len(before) >= full or line[0].islower() or re.search(r"(?:,|\b[a-z]{1,3})$", before)
        )
        if before and goes_on and not _ITEM.match(line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return [" ".join(" ".join(parts).split()) for parts in paragraphs]


def _across_pages(blocks: list[Block]) -> Iterator[Block]:
    """A sentence belongs to the page on which it starts."""
    for at in range(1, len(blocks)):
        before, block = blocks[at - 1 : at + 1]
        if not (isinstance(before, Paragraph) and isinstance(block, Paragraph) and before.text):
            continue
        unfinished = len(before.text) > 60 or block.text[0].islower()
        if before.place != block.place and unfinished and not _ENDED.search(before.text):
            end = split_sentences(block.text)[0][1]
            blocks[at - 1] = replace(before, text=f"{before.text} {block.text[:end]}")
            blocks[at] = replace(block, text=block.text[end:].strip())
    return (block for block in blocks if not isinstance(block, Paragraph) or block.text)
