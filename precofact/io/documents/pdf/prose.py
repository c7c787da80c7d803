"""From lines of prose to headings, paragraphs and the items of lists."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from precofact.io.documents.blocks import Heading, Item, Paragraph
from precofact.io.documents.pdf.lines import MARKER
from precofact.io.documents.pdf.shapes import Line

ENDED = re.compile(r"[.!?:][\"”’)]*(?: \[[\w,]+\])?$")
_LARGER = 1.12  # than the body's type, for a heading
_LONGEST_HEADING = 200
_FULL = 0.7  # of the column's width; a shorter line ended by choice


class Mender:
    """Joins lines. A hyphen at a line's end stays if the word has it elsewhere too."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._hyphenated = {
            pair
            for text in texts
            if "-" in text
            for pair in re.findall(r"\b(?=(\w+-\w+))", text.lower())
        }

    def __call__(self, lines: Sequence[str]) -> str:
        parts = [lines[0]]
        for before, line in pairwise(lines):
            broken = re.search(r"(\w+)(?:[-–/]|://)$", before[-40:])
            if not (broken and (rest := re.match(r"\w+", line))):
                parts.append(" ")
            elif before[-1] == "-" and self._is_one_word(broken[1], rest[0]):
                parts[-1] = before[:-1]
            parts.append(line)
        return "".join(parts)

    def _is_one_word(self, start: str, end: str) -> bool:
        is_compound = f"{start}-{end}".lower() in self._hyphenated
        return start.isalpha() and end[0].islower() and not is_compound


class Typesetting:
    """How a document sets its prose, which its headings stand out from."""

    def __init__(self, lines: Iterable[Line], mend: Mender) -> None:
        self.mend = mend
        styles: Counter[tuple[int, bool]] = Counter()
        for line in lines:
            styles[round(line.size), line.bold] += len(line.text)
        self._size, self._bold = max(styles, key=styles.__getitem__, default=(0, False))
        self._larger = sorted({s for s, _ in styles if s > _LARGER * self._size}, reverse=True)

    def is_small(self, line: Line) -> bool:
        """As a footnote is."""
        return line.size < 0.87 * self._size

    def block(self, lines: Sequence[Line], place: str) -> Heading | Paragraph | Item:
        text = self.mend([line.text for line in lines])
        marker, _, rest = text.partition(" ")
        if level := self._level(lines, text):
            return Heading(text, min(level, 6), place)
        if rest and MARKER.fullmatch(marker) and marker[0] != "[":
            return Item(rest, place, marker if marker[-1] in ".)" else "-")
        return Paragraph(text, place)

    def _level(self, lines: Sequence[Line], text: str) -> int:
        """0 for a sentence, however large or bold."""
        is_sentence = re.search(r"[a-z)][.,;]$", text) and len(text.split()) > 4
        is_name = re.search(r"[^\W\d]{2}", text) and not text.split()[0].islower()
        if len(lines) > 3 or len(text) > _LONGEST_HEADING or is_sentence or not is_name:
            return 0
        if (
            any(line.is_data for line in lines)
            or text[0] in "☐☒"
            or re.search(r": \W?\d[\d.,]*$", text)
        ):
            return 0
        size = round(lines[0].size)
        if size in self._larger:
            return self._larger.index(size) + 1
        is_bold = all(line.bold for line in lines) and not self._bold
        return len(self._larger) + 1 if is_bold and size >= 0.8 * self._size else 0


def paragraphs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    left = min(line.left for line in lines)
    right = sorted(line.right for line in lines)[len(lines) * 9 // 10]
    steps = sorted((b.base - a.base) / b.size for a, b in pairwise(lines))
    flowing = sorted((b.base - a.base) / b.size for a, b in pairwise(lines) if b.text[0].islower())
    leading = flowing[len(flowing) // 2] if flowing else min([1.5, *steps])
    group = [lines[0]]
    for line in lines[1:]:
        if not _goes_on(group, line, left, max(right, left + 15 * line.size), leading):
            yield group
            group = []
        group.append(line)
    yield group


def _goes_on(group: Sequence[Line], line: Line, left: float, right: float, leading: float) -> bool:
    before, first = group[-1], line.phrases[0].words[0]
    step = (line.base - before.base) / max(line.size, before.size)
    ended = bool(ENDED.search(before.text))
    is_full = before.right + (first.right - first.left) + line.size > right
    # A line may be mostly small capitals, and still be in its paragraph's type.
    smaller, larger = sorted(
        max(w.size for p in x.phrases for w in p.words) for x in (before, line)
    )
    if larger > _LARGER * smaller or first.text[0] in "☐☒":
        return not ended and first.text.islower() and step < 1.3 * leading
    if MARKER.fullmatch(first.text) and len(line.text) > len(first.text):
        mid_sentence = is_full and not ended and before.text[-1] != ";" and first.text[-1] in ".)–-"
        return mid_sentence and step < 1.15 * leading and not MARKER.match(group[0].text)
    if step > 1.3 * max(leading, 1.1):
        return False
    if first.text.islower() or re.search(r"(?:[,-]|\b[a-z]{1,3})$", before.text):
        return True
    if before.bold != line.bold and not (is_full and not ended and len(group) > 1):
        return False
    if len(line.phrases) > 1 and line.phrases[0].text.endswith(":"):
        return False  # a form's next answer
    if ended:
        return is_full and line.left < before.left + 0.5 * line.size
    return is_full or before.right - left > _FULL * (right - left)
