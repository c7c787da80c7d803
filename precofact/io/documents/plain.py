"""Text, Markdown and JSON."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from markdown_it import MarkdownIt

from precofact.io.documents.blocks import About, Block, Heading, Paragraph, iso_date, one_line
from precofact.io.documents.html import read_html
from precofact.io.documents.source import TICKED, UNTICKED
from precofact.language.statements import split_statements
from precofact.language.tables import Table
from precofact.language.text_tables import table_in

_TITLE_CHARACTERS = 120
_WRAP_WIDTHS = range(40, 133)
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_TASK = re.compile(r"^([ \t>]*(?:[-*+] +|\d+[.)] +)?)\[([ xX])\](?= )", re.MULTILINE)
_FRONT_MATTER = re.compile(r"---\n((?:[\w-]+:.*\n(?:[ -] .*\n)*)+)---\n")
_UNDERLINE = re.compile(r"([=~^-])\1{2,}\s*")
_STARTS_ANEW = re.compile(
    r"\s*(?:[-*+•·▪◦–☐☑☒>#|] |\(?\w{1,2}[.)] |\d+(?:\.\d+)+ [A-Z]|[A-Z][\w ]{0,24}: )"
)
_ENDS = re.compile(r"[.!?:][\"'”’)\]]*$")
_COLUMN_GAP = re.compile(r"(?<=[^\s.!?]) {2,}|(?<=\S) {3,}")


def read_text(text: str) -> Iterator[Block]:
    first, *rest = re.split(r"\n\s*\n", text.strip("\n"), maxsplit=1)
    title = first.strip()
    if rest and title and "\n" not in title and _is_title(title):
        yield Heading(one_line(title.lstrip("# ")), 1)
        text = rest[0]
    yield from text_blocks(text)


def _is_title(line: str) -> bool:
    return len(line) <= _TITLE_CHARACTERS and "\t" not in line and line[-1] not in ".!?:;,\"”'"


def text_blocks(text: str) -> Iterator[Block]:
    for part in re.split(r"\n\s*\n", _with_boxes(text)):
        lines = [line for line in part.split("\n") if line.strip()]
        top = lines[0].strip() if len(lines) > 1 and _UNDERLINE.fullmatch(lines[1]) else ""
        if top and _is_title(top) and not _COLUMN_GAP.search(top):
            yield Heading(one_line(top), 1 if lines[1][0] == "=" else 2)
            lines = lines[2:]
        for _, run in groupby(lines, lambda line: "\t" in line.strip() or line.startswith("|")):
            yield from _table_or_prose(list(run))


def _with_boxes(text: str) -> str:
    return _TASK.sub(lambda task: task[1] + (UNTICKED if task[2] == " " else TICKED), text)


def _table_or_prose(lines: list[str]) -> Iterator[Block]:
    if len(lines) > 1 and (table := table_in(lines)):
        yield table
        return
    rows = [_COLUMN_GAP.split(line.strip()) for line in lines if line.strip("-=+ ")]
    is_aligned = len(rows) > 2 and len(set(map(len, rows))) == 1 < len(rows[0])
    if is_aligned and not all(map(_STARTS_ANEW.match, lines)):
        yield Table.of(rows)
    else:
        yield Paragraph(_unwrapped([line.strip() for line in lines]))


def _unwrapped(lines: Sequence[str]) -> str:
    """A line was broken only to fit if the next word had no room on it."""
    width = max(map(len, lines))
    is_prose = width in _WRAP_WIDTHS and any(map(_ENDS.search, lines))
    parts = [lines[0]]
    for line, following in pairwise(lines):
        is_full = len(line) + 1 + len(following.split()[0]) > 0.85 * width
        goes_on = following[0].islower() and not _ENDS.search(line)
        is_wrapped = (goes_on or (is_prose and is_full)) and not _STARTS_ANEW.match(following)
        parts += [" " if is_wrapped else "\n", following]
    return "".join(parts)


def read_markdown(text: str) -> Iterator[Block]:
    text = text.replace("\xa0", " ")  # as pasted from a web page, even after a heading's #
    if front := _FRONT_MATTER.match(text):
        given = dict(re.findall(r"(?m)^(title|date): *[\"']?(.*?)[\"']?$", front[1]))
        yield About(given.get("title"), iso_date(given.get("date")))
        text = f"```\n{front[1]}```\n{text[front.end() :]}"
    products = re.sub(r"(?<=\d)\*(?=\d)", "×", _with_boxes(text))  # or 2*3*4 would be 234
    yield from read_html(_MARKDOWN.render(products))


def read_json(text: str) -> Iterator[Block]:
    """Each value keeps its keys, wherever a passage ends."""
    yield Paragraph("\n".join(statement.text for statement in split_statements(text)))
