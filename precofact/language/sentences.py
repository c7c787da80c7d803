"""Sentence boundaries, as offsets into the text as given."""

import re
from collections.abc import Iterator

import sentencex

MAX_SENTENCE_CHARACTERS = 480

# The splitter takes a lone line break for a space, but in web pages it ends a heading or an item.
# A break before a lower-case letter is only wrapped text.
_BLOCK = re.compile(r"\S(?:[^\r\n]|\r?\n(?=[a-z])){0,20000}")


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Every character but white space is in exactly one sentence, and none is very long."""
    spans: list[tuple[int, int]] = []
    for block in _BLOCK.finditer(text):
        found = sentencex.get_sentence_boundaries("en", block.group())
        starts = sorted({block.start(), *(block.start() + s["start_index"] for s in found)})
        for start, end in zip(starts, [*starts[1:], block.end()], strict=True):
            spans += cut_at_spaces(text, start, end, MAX_SENTENCE_CHARACTERS)
    return spans


def cut_at_spaces(text: str, start: int, end: int, limit: int) -> Iterator[tuple[int, int]]:
    """Trimmed pieces of `text[start:end]`, of about equal length and none over `limit`."""
    while start < end:
        stop = end
        if end - start > limit:
            pieces = -((start - end) // limit)
            stop = start + (end - start) // pieces
            space = text.rfind(" ", (start + stop) // 2, stop + 1)
            stop = space if space > start else stop
        piece = text[start:stop]
        if trimmed := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(trimmed)
        start = stop
