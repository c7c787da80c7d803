"""Raised and lowered text: the marks of footnotes, powers, and the figures in a formula."""

import re
from bisect import bisect
from collections.abc import Iterable

from precofact.io.documents.pdf.shapes import Word

_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_LONGEST = 8


def with_marks(words: Iterable[Word]) -> list[Word]:
    """Joins each to the word that it touches. A file may draw them last, so order is no guide."""
    ordered = sorted(words, key=lambda word: word.base)
    bases = [word.base for word in ordered]
    gone: set[int] = set()
    for mark in sorted(ordered, key=lambda word: word.left):
        if len(mark.text) > _LONGEST or id(mark) in gone:
            continue
        size = mark.size
        lower = ordered[bisect(bases, mark.base + 0.15 * size) : bisect(bases, mark.base + size)]
        higher = ordered[
            bisect(bases, mark.base - 0.5 * size) : bisect(bases, mark.base - 0.1 * size)
        ]
        larger = [w for w in lower + higher if size < 0.9 * w.size and id(w) not in gone]
        before = next((w for w in larger if -0.25 < (mark.left - w.right) / w.size < 0.45), None)
        after = next((w for w in larger if -0.25 < (w.left - mark.right) / w.size < 0.7), None)
        if before:
            is_raised = mark.base < before.base
            before.text = (
                _with_mark(before.text, mark.text) if is_raised else before.text + mark.text
            )
            before.right = mark.right
            gone.add(id(mark))
            touches = after and after is not before and after.left - mark.right < 0.15 * after.size
            if after and touches and not (is_raised and after.text[0].isalnum()):
                before.text, before.right = before.text + after.text, after.right
                gone.add(id(after))
        elif after and mark.base < after.base:  # it opens its note
            mark.text = f"[{mark.text}]" if mark.text.isalnum() else mark.text
            mark.base, mark.size = after.base, after.size
    return [word for word in ordered if id(word) not in gone]


def _with_mark(text: str, mark: str) -> str:
    """A mark must not become a digit of the figure before it, as "²" does in a model's tokens."""
    if not any(map(str.isalnum, mark)):
        return text + mark
    if mark[0] in "([":
        return f"{text} [{mark.strip('()[]')}]" if text[-1].isdigit() else f"{text} {mark}"
    if re.search(r"(?:^|[×x])10$", text) and re.fullmatch(r"[-−]?\d+", mark):
        return f"{text}^{mark}"
    if text[-1].isalpha() and not any(map(str.isalpha, mark)):
        return text + mark.translate(_RAISED)  # "m²" and a note's number look alike
    if len(mark) > 1 and mark.isalpha():
        return text + mark  # "1st"
    return f"{text} [{mark}]"
