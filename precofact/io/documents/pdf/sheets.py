"""A page as a person sees it: the words that show, the right way up, and the rules among them."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from precofact.io.documents.pdf.characters import read_words, turn
from precofact.io.documents.pdf.drawing import Box, Drawing, Ink, Segment, read_drawing
from precofact.io.documents.pdf.forms import read_annotations
from precofact.io.documents.pdf.lines import lines_of, phrases_of
from precofact.io.documents.pdf.margins import is_in_margin
from precofact.io.documents.pdf.marks import with_marks
from precofact.io.documents.pdf.shapes import Page, Rule, Rules, Sheet, Word, joined
from precofact.io.documents.source import TICKED, UNTICKED

_SMALLEST = 1.5  # type that can be read, in points
_SCAN_CHARACTERS = 40  # a scanned page may still carry a stamp or a number
_LAST_LATIN = "\u024f"  # for other letters, this machine may have no font to draw with
_TYPED_RULE = re.compile(r"[-_=─—]{5,}")


def read_page(page: Any, number: int) -> Page:
    drawing, images = read_drawing(page)
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in drawing.pictures)
    pictured = area / max(1, page.get_width() * page.get_height())
    is_picture = pictured > 0.5
    words, unpainted = read_words(page)
    # A scanner lays what it recognised over its picture, unpainted.
    by_ocr = is_picture and _length(words) < min(_SCAN_CHARACTERS, _length(unpainted))
    typed, struck = read_annotations(page)
    ink = Ink(page, images)

    def shows(word: Word, angle: int) -> bool:
        box = _box_of(word, angle)
        may_lack_font = min(word.text) > _LAST_LATIN
        inked = ink.marks(box) or _is_in(box, drawing.pictures) or may_lack_font
        return word.size >= _SMALLEST and inked and not _is_in(box, struck)

    words = {
        angle: shown
        for angle, found in (unpainted if by_ocr else words).items()
        if (shown := [word for word in found if shows(word, angle)])
    }
    main, *others = sorted(words, key=lambda angle: -len(words[angle])) or [page.get_rotation()]
    found = words.get(main, [])
    if drawing.squares:
        typed += _check_boxes(
            drawing, ink, [_box_of(w, main) for w in found], [b for _, b in typed]
        )
    sheets = [_sheet(found + [_placed(*each, main) for each in typed], drawing, page, main)]
    for angle in others:
        sheets.append(sheet := _sheet(words[angle], drawing, page, angle))
        sheets[0].turned += _labels(sheet, angle, main) if angle % 90 == 0 else []
    # A scan may carry a long stamp in its margin; a chart under a running header is smaller.
    in_margins = (is_in_margin(w.base, s.top, s.bottom) for s in sheets for w in s.words)
    is_bare = _length(words) < _SCAN_CHARACTERS or (pictured > 0.9 and all(in_margins))
    is_scan = is_bare and (is_picture if words else pictured > 0)
    return Page(number, sheets, is_scan and not by_ocr, by_ocr)


def _length(words: dict[int, list[Word]]) -> int:
    return sum(len(word.text) for found in words.values() for word in found)


def _turned(box: Box, angle: int) -> Box:
    (x0, y0), (x1, y1) = turn(box[0], box[1], angle), turn(box[2], box[3], angle)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _box_of(word: Word, angle: int) -> Box:
    drop = 0.25 * word.size * ("_" in word.text)
    return _turned((word.left, word.base - 0.65 * word.size, word.right, word.base + drop), angle)


def _is_in(box: Box, others: Iterable[Box]) -> bool:
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return any(left <= x <= right and bottom <= y <= top for left, bottom, right, top in others)


def _placed(text: str, box: Box, angle: int) -> Word:
    """On the first line of its box."""
    left, top, right, bottom = _turned(box, angle)
    size = 10.0
    right = min(right, left + 0.5 * size * (len(text) + 1))
    return Word(text, left, right, min((top + bottom) / 2, top + 1.2 * size) + 0.3 * size, size)


def _check_boxes(
    drawing: Drawing, ink: Ink, words: list[Box], fields: list[Box]
) -> Iterator[tuple[str, Box]]:
    """Those that are drawn, with a label beside them and no letter or field inside."""
    for box in dict.fromkeys(drawing.squares):
        left, bottom, right, top = box
        side = right - left
        beside = any(
            bottom < (word[1] + word[3]) / 2 < top and max(word[0] - right, left - word[2]) < side
            for word in words
        )
        if beside and not _is_in(box, fields) and not any(_is_in(word, [box]) for word in words):
            edge = 0.3 * side
            ticked = ink.marks((left + edge, bottom + edge, right - edge, top - edge))
            yield TICKED if ticked else UNTICKED, box


def _labels(sheet: Sheet, angle: int, main: int) -> Iterator[Word]:
    """Where a sheet's phrases lie on the main one, for the table that they may head."""
    for line in lines_of(phrases_of(sheet.words, sheet.rules)):
        for phrase in line.phrases:
            word = replace(phrase.words[0], text=phrase.text, right=phrase.right)
            left, top, right, bottom = _turned(_box_of(word, angle), main)
            yield replace(word, left=left, right=right, base=(top + bottom) / 2)


def _sheet(words: list[Word], drawing: Drawing, page: Any, angle: int) -> Sheet:
    typed = [Rule(w.middle, w.left, w.right) for w in words if _TYPED_RULE.fullmatch(w.text)]
    words = [word for word in words if not _TYPED_RULE.fullmatch(word.text)]
    rules = _rules(drawing.segments, angle)
    words.sort(key=lambda word: word.base)
    struck = {id(word) for rule in rules.level for word in _struck_by(rule, words)}
    _, top, _, bottom = _turned(page.get_bbox(), angle)
    kept = [word for word in words if id(word) not in struck]
    return Sheet(with_marks(kept), Rules([*rules.level, *typed], rules.upright), top, bottom)


def _rules(segments: Iterable[Segment], angle: int) -> Rules:
    level, upright = [], []
    for segment in segments if angle % 90 == 0 else ():
        left, top, right, bottom = _turned(segment, angle)
        if right - left > bottom - top:
            level.append(Rule(top, left, right))
        else:
            upright.append(Rule(left, top, bottom))
    return Rules(joined(level), joined(upright))


def _struck_by(rule: Rule, words: list[Word]) -> list[Word]:
    """A line that strikes words out starts and ends with them; a chart's grid line does not."""
    first, last = (bisect(words, rule.at + by, key=lambda word: word.base) for by in (0, 12))
    crossed = [
        word
        for word in words[first:last]
        if 0.15 * word.size < word.base - rule.at < 0.5 * word.size
        and rule.covers(word.left)
        and rule.covers(word.right - 0.4 * word.size)
    ]
    if not crossed:
        return []
    spare = min(w.left for w in crossed) - rule.start, rule.end - max(w.right for w in crossed)
    return crossed if max(spare) < 0.7 * crossed[0].size else []
