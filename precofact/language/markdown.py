"""A text's Markdown structure, as offsets into it. Plain text is a row of paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt

from precofact.language.statements import split_statements

# Prose that is indented, or has a rule under it, is still prose. Tags are text.
_MARKDOWN = MarkdownIt("js-default").disable(["code", "lheading", "reference"])
_LINE = re.compile(r"(?:[^\r\n]+|(?=[\r\n]))(?:\r\n?|\n)?")
_MARKERS = re.compile(r"[\s>]*(?P<bullet>(?:(?:[-*+•·▪◦–]|\d{1,3}[.)]) +)*)(?:\[[ xX]\] +)?")
_WRAPPED = 50  # characters in a line that may have been broken only to fit
_ENDS_LINE = re.compile(r"[.!?:\]][\"'”’)*_]*\s*$")
_KINDS: dict[str, Literal["heading", "code", "table"]] = {
    "heading_open": "heading",
    "fence": "code",
    "table_open": "table",
}


@dataclass(frozen=True)
class Block:
    kind: Literal["prose", "item", "heading", "code", "row"]
    start: int
    end: int
    text: str  # as long as its span, with wrapped lines joined; a row's has its headers instead
    indent: int = 0


def plain(markdown: str) -> str:
    """Without emphasis, backticks and links' addresses."""
    [inline] = _MARKDOWN.parseInline(re.sub(r"(?<=\w)\*(?=\w)", r"\\*", markdown))
    parts = (token.content or " " * token.type.endswith("break") for token in inline.children or ())
    return " ".join("".join(parts).split())


def split_blocks(text: str) -> Iterator[Block]:
    lines = [line.span() for line in _LINE.finditer(text)]
    done = 0
    for token in _MARKDOWN.parse(text):
        if token.type not in _KINDS or not token.map or token.map[0] >= len(lines):
            continue
        first, after = token.map[0], min(token.map[1], len(lines))
        yield from _paragraphs(text, lines[done:first])
        kind, start, end = _KINDS[token.type], lines[first][0], lines[after - 1][1]
        end = start + len(text[start:end].rstrip())
        if kind == "table":
            yield from _rows(text, start, end)
        else:
            yield Block(kind, start, end, text[start:end])
        done = after
    yield from _paragraphs(text, lines[done:])


def _rows(text: str, start: int, end: int) -> Iterator[Block]:
    for row in split_statements(text[start:end]):
        yield Block("row" if row.text else "heading", start + row.start, start + row.end, row.text)


def _paragraphs(text: str, lines: list[tuple[int, int]]) -> Iterator[Block]:
    """Each line is its own, unless it goes on with a sentence that was wrapped."""
    block, last = None, ""
    for begin, stop in lines:
        line = text[begin:stop].rstrip()
        markers = _MARKERS.match(line)
        assert markers
        words, start, end = line[markers.end() :], begin + markers.end(), begin + len(line)
        wrapped = not _ENDS_LINE.search(last[-8:]) and (
            len(last) >= _WRAPPED or words[:1].islower()
        )
        if block and words and wrapped and not markers["bullet"]:
            joined = block.text + " " * (start - block.end) + words
            block = Block(block.kind, block.start, end, joined, block.indent)
        else:
            yield from [block] if block else []
            kind: Literal["item", "prose"] = "item" if markers["bullet"] else "prose"
            block = Block(kind, start, end, words, markers.start("bullet")) if words else None
        last = line
    yield from [block] if block else []
