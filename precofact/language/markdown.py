"""A text's Markdown structure, as offsets into it. Plain text is a row of paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from markdown_it import MarkdownIt

# Prose that is indented, or has a rule under it, is still prose. Tags are text.
_MARKDOWN = MarkdownIt("js-default").disable(["code", "lheading", "reference"])
_LINE = re.compile(r"(?:[^\r\n]+|(?=[\r\n]))(?:\r\n?|\n)?")
_MARKERS = re.compile(r"[\s>]*(?P<bullet>(?:(?:[-*+•·▪◦–]|\d{1,3}[.)]) +)*)(?:\[[ xX]\] +)?")
# Only where a reasoning model puts it, and closed: any other would be a place to hide a fact.
_THINKING = re.compile(r"\s*(<(think|thinking)>.*?</\2>)", re.DOTALL)
_HEADING_MARKS = re.compile(r"[^#\n]*#+[ \t]*")
_CODE_CHARACTERS = 240
_WRAPPED = 50  # characters in a line that may have been broken only to fit
_ENDS_LINE = re.compile(r"[.!?:\]][\"'”’)*_]*\s*$")
_KINDS: dict[str, Literal["heading", "code", "table"]] = {
    "heading_open": "heading",
    "fence": "code",
    "table_open": "table",
}


@dataclass(frozen=True)
class Block:
    kind: Literal["prose", "item", "heading", "code", "row", "thinking"]
    start: int
    end: int
    text: str  # at its span's offsets, with wrapped lines joined; a row's has its headers instead
    depth: int = 0  # an item's indent, or a heading's level


def plain(markdown: str) -> str:
    """Without emphasis, backticks and links' addresses."""
    [inline] = _MARKDOWN.parseInline(re.sub(r"(?<=\w)\*(?=\w)", r"\\*", markdown))
    parts = (token.content or " " * token.type.endswith("break") for token in inline.children or ())
    return " ".join("".join(parts).split())


def split_blocks(text: str) -> Iterator[Block]:
    if thinking := _THINKING.match(text):
        yield Block("thinking", *thinking.span(1), "")
        text = " " * (thinking.end() - 1) + "\n" + text[thinking.end() :]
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
            yield from _rows(text, lines[first:after])
        elif kind == "code":
            if len(token.info.split()) > 1:  # more than a language's name
                yield from _code(text, lines[first : first + 1])
            yield from _code(text, lines[first + 1 : first + 1 + len(_LINE.findall(token.content))])
        else:
            marks = _HEADING_MARKS.match(text, start)
            start = min(end, marks.end() if marks else start)
            yield Block(kind, start, end, text[start:end].rstrip("# "), int(token.tag[1]))
        done = after
    yield from _paragraphs(text, lines[done:])


def _rows(text: str, lines: list[tuple[int, int]]) -> Iterator[Block]:
    def cells(line: str) -> list[str]:
        return [
            cell.strip()
            for cell in re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
        ]

    names = cells(text[slice(*lines[0])])
    for start, end in lines[2:] or lines[:1]:
        row = text[start:end].rstrip()
        named = zip_longest(names * bool(lines[2:]), cells(row), fillvalue="")
        said = "; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell)
        yield Block("row", start, start + len(row), said)


def _code(text: str, lines: list[tuple[int, int]]) -> Iterator[Block]:
    """Whole lines, about a sentence's worth at a time."""
    first = 0
    for at, (_, end) in enumerate(lines):
        start = lines[first][0]
        if at + 1 == len(lines) or lines[at + 1][1] - start > _CODE_CHARACTERS:
            yield Block("code", start, end, text[start:end])
            first = at + 1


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
            block = Block(block.kind, block.start, end, joined, block.depth)
        else:
            yield from [block] if block else []
            kind: Literal["item", "prose"] = "item" if markers["bullet"] else "prose"
            block = Block(kind, start, end, words, markers.start("bullet")) if words else None
        last = line
    yield from [block] if block else []
