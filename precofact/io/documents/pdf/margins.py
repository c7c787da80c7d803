"""Running headers, footers and page numbers, which are no part of the text."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from precofact.io.documents.pdf.shapes import Line

_MARGIN = 0.12  # of the page's height
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?\d{1,3}(?: (?:of|/) \d+)?\W*")


def is_in_margin(y: float, top: float, bottom: float) -> bool:
    return min(y - top, bottom - y) <= _MARGIN * (bottom - top)


def in_margins(lines: Sequence[Line], top: float, bottom: float) -> list[Line]:
    """Those near the page's edge, or last on it and far below the rest, that are in no table."""
    found = []
    for at, line in enumerate(lines):
        beside = [*lines[max(0, at - 1) : at], *lines[at + 1 : at + 2]]
        near = [other for other in beside if abs(other.base - line.base) < 2.5 * line.size]
        in_table = any(_are_rows(line, other) for other in near)
        is_last = at == len(lines) - 1 and at > 0 and not near and not line.text.endswith(".")
        if not in_table and (is_last or is_in_margin(line.base, top, bottom)):
            found.append(line)
    return found


def _are_rows(line: Line, other: Line) -> bool:
    """A long table's header is repeated too."""
    is_short = len(other.text) < 20 * len(other.phrases)
    return other.is_data or (len(other.phrases) >= max(2, len(line.phrases)) and is_short)


def running_lines(pages: Mapping[int, Sequence[Line]]) -> set[Line]:
    """They are the same on many pages, but for a number that follows the page's."""

    def forms(line: Line, page: int) -> set[tuple[Any, ...]]:
        text, numbers = line.text, re.finditer(r"\d{1,5}", line.text[:300])
        found = {(text[: n.start()], int(n[0]) - page, text[n.end() :]) for n in numbers}
        return {(round(line.size), form) for form in (text, *found)}

    counts = Counter(
        form for page, lines in pages.items() for form in {f for x in lines for f in forms(x, page)}
    )
    often = max(2, min(len(pages) / 2, 3))
    return {
        line
        for page, lines in pages.items()
        for line in lines
        if _PAGE_NUMBER.fullmatch(line.text) or any(counts[f] >= often for f in forms(line, page))
    }
