"""From pdfium's characters to words, in whichever direction they run."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from pypdfium2 import raw

from precofact.io.documents.pdf.shapes import Word

_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|cmbx|-bd")
# pdfium marks a hyphen at a line's end in its own way.
_PLAIN = {
    0x2: "-",
    0xFFFE: "-",
    0xAD: "-",
    **dict(enumerate(["ff", "fi", "fl", "ffi", "ffl"], 0xFB00)),
}
# Fonts of pictures give a letter's code, or a private one, for a box or a tick.
_PICTURES = {
    b"wingdings": dict(zip(b"\xa8\x6f\x71\x72\xfe\xfd\x78\xfc\xfb\xa7", "☐☐☐☐☒☒☒✓✗•", strict=True)),
    b"symbol": {0xB7: "•"},
}


@dataclass(frozen=True, slots=True)
class _Style:
    size: float
    bold: bool
    angle: int  # in degrees, against the clock
    painted: bool
    pictures: dict[int, str]


class _Character(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    style: _Style
    spaced: bool  # from the one before


def turn(x: float, y: float, angle: int) -> tuple[float, float]:
    """From the PDF's axes to those of text at that angle, and back again."""
    if not angle:
        return x, -y
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, x * sin - y * cos


def read_words(page: Any) -> tuple[dict[int, list[Word]], dict[int, list[Word]]]:
    """By their angle: those that are painted, and those that are not."""
    words: dict[bool, dict[int, list[Word]]] = {True: defaultdict(list), False: defaultdict(list)}
    with closing(page.get_textpage()) as text:
        runs = groupby(_characters(text.raw), lambda c: (c.style.painted, c.style.angle))
        for (painted, angle), characters in runs:
            words[painted][angle] += _words(characters)
    return words[True], words[False]


def _characters(text: Any) -> Iterator[_Character]:
    styles: dict[bytes, _Style] = {}
    box, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    spaced = False
    for at in range(raw.FPDFText_CountChars(text)):
        code = raw.FPDFText_GetUnicode(text, at)
        letter = _PLAIN.get(code) or chr(min(code, 0x10FFFF))
        if letter.isspace() or letter < " ":
            spaced = spaced or letter not in "\r\n"  # pdfium breaks lines at raised marks, too
            continue
        owner = raw.FPDFText_GetTextObject(text, at)
        raw.FPDFText_GetLooseCharBox(text, at, box)
        raw.FPDFText_GetCharOrigin(text, at, x, y)
        if (style := styles.get(key := bytes(owner))) is None:
            style = styles[key] = _style(text, at, owner, box)
        if style.pictures and (code < 0x100 or code >> 8 == 0xF0):
            letter = style.pictures.get(code & 0xFF, letter)
        left, base = turn(x.value, y.value, style.angle)
        level = style.angle % 180 == 0
        width = box.right - box.left if level else box.top - box.bottom
        yield _Character(letter, left, left + width, base, style, spaced)
        spaced = False


def _style(text: Any, at: int, owner: Any, box: Any) -> _Style:
    raw.FPDFText_GetMatrix(text, at, matrix := raw.FS_MATRIX())
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(text, at, name, len(name), None)
    stated = raw.FPDFText_GetFontSize(text, at)
    angle = round(math.degrees(math.atan2(matrix.b * stated, matrix.a * stated)) / 15) * 15 % 360
    size = abs(stated) * math.hypot(matrix.c, matrix.d)
    extent = max(box.top - box.bottom, box.right - box.left)
    mode = raw.FPDFTextObj_GetTextRenderMode(owner)
    return _Style(
        size if size > extent / 4 else extent,  # a font that is drawn may have any unit
        bool(_BOLD.search(name.value)) or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
        angle,
        mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE,
        next((signs for font, signs in _PICTURES.items() if font in name.value.lower()), {}),
    )


def _words(characters: Iterator[_Character]) -> Iterator[Word]:
    word = None
    for text, left, right, base, style, spaced in characters:
        if word:
            size = max(word.size, style.size)
            near = word.left - 0.1 * size < left < word.right + 0.2 * size
            if near and not spaced and abs(word.base - base) < 0.1 * size:
                word.text, word.right, word.size = word.text + text, max(right, word.right), size
                continue
            yield _whole(word)
        word = Word(text, left, right, base, style.size, style.bold)
    if word:
        yield _whole(word)


def _whole(word: Word) -> Word:
    """pdfium counts in UTF-16, where an emoji is two."""
    if not word.text.isascii():
        word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return word
