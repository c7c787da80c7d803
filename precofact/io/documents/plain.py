"""Text, Markdown and JSON."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from precofact.io.documents.blocks import Block, Heading, Paragraph, one_line
from precofact.language.statements import split_statements
from precofact.language.tables import Table

_TITLE_CHARACTERS = 120
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])


def is_title(line: str) -> bool:
    return len(line) <= _TITLE_CHARACTERS and "\t" not in line and line[-1] not in ".!?:;,\"”'"


def read_text(text: str) -> Iterator[Block]:
    parts = [part.strip("\n") for part in re.split(r"\n\s*\n", text) if part.strip()]
    for number, part in enumerate(parts):
        rows = [line.split("\t") for line in part.split("\n")]
        if len(rows) > 1 and len(rows[0]) > 1 and all(row[0] for row in rows) and _is_even(rows):
            yield Table.of(rows)
        elif number == 0 and len(parts) > 1 and len(rows) == 1 and is_title(part.strip()):
            yield Heading(one_line(part.lstrip("# ")), 1)
        else:
            yield Paragraph(part.strip())


def _is_even(rows: list[list[str]]) -> bool:
    return len(set(map(len, rows))) == 1


def read_markdown(text: str) -> Iterator[Block]:
    text = text.replace("\xa0", " ")  # as pasted from a web page, even after a heading's #
    lines, tokens = text.split("\n"), _MARKDOWN.parse(text)
    for at, token in enumerate(tokens):
        if token.level or token.map is None or token.type == "hr":
            continue
        own = lines[slice(*token.map)]
        if token.type == "heading_open":
            yield Heading(one_line(tokens[at + 1].content), int(token.tag[1]))
        elif token.type == "table_open":
            cells = (re.split(r"(?<!\\)\|", line.strip().strip("|")) for line in own[:1] + own[2:])
            yield Table.of([[cell.replace(r"\|", "|") for cell in row] for row in cells])
        else:
            whole = "\n".join(own).strip()
            yield Paragraph(one_line(whole) if token.type == "paragraph_open" else whole)


def read_json(text: str) -> Iterator[Block]:
    """Each value keeps its keys, wherever a passage ends."""
    yield Paragraph("\n".join(statement.text for statement in split_statements(text)))
