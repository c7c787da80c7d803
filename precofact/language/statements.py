"""A document as statements that can be read alone, or with the few others that they lean on.

A table's cell keeps its headers, and a JSON value its keys. Offsets point into the text as given.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from precofact.language.sentences import split_sentences
from precofact.language.table_statements import state_table
from precofact.language.tables import Table, parse_cell
from precofact.language.text_tables import TABLE, cell_ends, lines_above, table_in

_CELL_LINE = re.compile(r"^[ \t]*+(\S[^\n]*\.)[ \t\r]*$", re.MULTILINE)
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\]:,]|[^\s{}\[\]:,"]+')
_LITERALS = {"true": "yes", "false": "no", "null": "unknown", "NaN": "unknown"}
_MOST_KEYS, _KEY_CHARACTERS = 4, 60  # repeated in every statement, so they must be bounded

_GOES_ON = re.compile(
    r"\W*(?:\w+,? ){0,3}?(?:this|that|these|those|such|there|both|it|its|they|their|them|s?he)\b"
    r"|\W*(?:his|her|but|however|yet|instead|in fact|actually)\b",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"\b(?:he|she|his|her|him)\b", re.IGNORECASE)
# Fact checks and news pages put these apart from, and often far below, what they overrule.
_RULING = re.compile(
    r"\W*(?:our |the )?(?:rating|ruling|verdict|correction|retraction|update)\W? ?[:–—]",
    re.IGNORECASE,
)
_CORRECTS = re.compile("correction|retraction", re.IGNORECASE)
_DISPUTES = re.compile(
    r"\b(?:false|untrue|not true|incorrect|wrong|hoax|myth|fake|debunk\w*|den(?:y|ie[sd])"
    r"|mislead\w*|unfounded|baseless|retract\w*|no (?:evidence|proof|truth)|confirm\w*)\b",
    re.IGNORECASE,
)
_HEADING_CHARACTERS = 160
_SHORT_PAIR = 80  # characters of a key and its value; more may be prose with a colon in it
_LONGEST_CHAIN = 3  # sentences back from a pronoun to its name


@dataclass(frozen=True)
class Statement:
    start: int
    end: int
    text: str  # as a model reads it; empty for a table's header, which its cells repeat
    context: tuple[int, ...] = ()  # the document's statements that it leans on, most needed first


def split_statements(text: str) -> list[Statement]:
    """In order, and apart. Text that is not blank has at least one."""
    if _is_json(text) and (values := _json_statements(text)):
        return values
    statements: list[Statement] = []
    done = 0
    for found in TABLE.finditer(text):
        lines = list(re.finditer(r"[^\r\n]+", found.group()))
        if table := table_in([line.group() for line in lines]):
            statements += _prose_statements(text, done, found.start(), len(statements))
            above = lines_above(text[done : found.start()])
            spans = [(found.start() + line.start(), found.start() + line.end()) for line in lines]
            statements += _table_statements(text, table, spans, above, len(statements))
            done = found.end()
    statements += _prose_statements(text, done, len(text), len(statements))
    if any(statement.text for statement in statements):
        return statements
    return _prose_statements(text, 0, len(text), 0)


def correction_in(text: str) -> str:
    """The text from its first notice of a correction or a retraction, if it has one."""
    for start, _ in split_sentences(text):
        if (ruling := _RULING.match(text, start)) and _CORRECTS.search(ruling.group()):
            return text[ruling.end() :]
    return ""


def _is_whole_cell(line: str) -> bool:
    return bool((cell := parse_cell(line)) and len(cell.labels) > 1)


def _sentences_and_cells(text: str) -> Iterator[tuple[int, int]]:
    """A line that states a cell is one statement, whatever abbreviations it has."""
    done = 0
    for line in _CELL_LINE.finditer(text):
        is_pair = len(line[1]) <= _SHORT_PAIR and parse_cell(line[1])
        before = text[max(0, line.start() - 2) : line.start()]
        is_wrapped = line[1][0].islower() and before[:1].isalpha()
        if (is_pair or _is_whole_cell(line[1])) and not is_wrapped:
            yield from ((done + a, done + b) for a, b in split_sentences(text[done : line.start()]))
            yield line.span(1)
            done = line.end()
    yield from ((done + a, done + b) for a, b in split_sentences(text[done:]))


def _prose_statements(text: str, start: int, end: int, first: int) -> list[Statement]:
    spans = [(start + a, start + b) for a, b in _sentences_and_cells(text[start:end])]
    sentences = [text[a:b] for a, b in spans]
    prose = ["" if _is_whole_cell(sentence) else sentence for sentence in sentences]
    leans = [bool(_GOES_ON.match(s) or _PRONOUN.search(s)) for s in prose]
    rulings = [index for index, sentence in enumerate(sentences) if _RULING.match(sentence)]
    statements, heading = [], None
    for index, (span, sentence) in enumerate(zip(spans, sentences, strict=True)):
        context = []
        following = prose[index + 1] if index + 1 < len(sentences) else ""
        if _DISPUTES.search(following):
            context.append(index + 1)
        if (later := bisect_right(rulings, index)) < len(rulings):
            context += range(rulings[later], min(rulings[later] + 2, len(sentences)))
        earlier = index
        while earlier > max(0, index - _LONGEST_CHAIN) and leans[earlier]:
            earlier -= 1
        context += range(earlier, index)  # the name first, in case there is room for no more
        if _GOES_ON.match(following):
            context.append(index + 1)
        if heading is not None:
            context.append(heading)
        statements.append(Statement(*span, sentence, tuple(first + at for at in context)))
        if _is_heading(sentence, index):
            heading = index
    return statements


def _is_heading(sentence: str, index: int) -> bool:
    """A Markdown heading, or a document's title."""
    titles = sentence[0] == "#" or (index == 0 and not sentence.endswith("."))
    return titles and len(sentence) <= _HEADING_CHARACTERS


def _table_statements(
    text: str, table: Table, spans: list[tuple[int, int]], above: list[str], first: int
) -> list[Statement]:
    rows = state_table(table, above)
    top = rows[0].number if rows else len(spans)
    statements = [Statement(spans[0][0], spans[top - 1][1], "")] if top else []
    shared = (first,) * bool(top) + (first - 1,) * bool(above)
    for row in rows:
        (start, stop), context = spans[row.number], shared
        ends = cell_ends(text[start:stop], row, table.header_rows is not None)
        for (begin, end), said in zip(pairwise([0, *ends]), row.statements, strict=True):
            statements.append(Statement(start + begin, start + end, said, context))
            if not begin:  # its span has the row's label
                context = (*shared, first + len(statements) - 1)
    return statements


def _is_json(text: str) -> bool:
    if text.lstrip()[:1] in ("{", "["):
        with suppress(ValueError, RecursionError):
            return bool(json.loads(text))
    return False


@dataclass
class _Container:
    is_object: bool
    key: str = ""
    key_start: int | None = None
    subject: list[int] = field(default_factory=list)  # its first value, which often names it


def _json_statements(text: str) -> list[Statement]:
    statements: list[Statement] = []
    inside: list[_Container] = []
    for token in _JSON_TOKEN.finditer(text):
        word = token.group()
        if word in "{[":
            inside.append(_Container(is_object=word == "{"))
        elif word in "}]":
            inside.pop()
        elif word == ",":
            inside[-1].key_start = None
        elif inside[-1].is_object and inside[-1].key_start is None:
            inside[-1].key, inside[-1].key_start = _in_words(_unescaped(word[1:-1])), token.start()
        elif word != ":":
            near = inside[-_MOST_KEYS:]
            path = ", ".join(container.key for container in near if container.key)
            context = tuple(at for container in reversed(near) for at in container.subject)
            start = inside[-1].key_start or token.start()
            for end, value in _json_values(token):
                said = f"{path}: {value}" if path else value
                ending = "" if value.endswith((".", "!", "?")) else "."
                statements.append(Statement(start, end, said + ending, context))
                start = end
            if inside[-1].is_object and not inside[-1].subject and word[0] == '"':
                inside[-1].subject.append(len(statements) - 1)
    return statements


def _json_values(token: re.Match[str]) -> Iterator[tuple[int, str]]:
    """Where each sentence of a value ends, and its text."""
    word = token.group()
    sentences = split_sentences(word[1:-1]) if word[0] == '"' else []
    if not sentences:
        yield token.end(), "unknown" if word[0] == '"' else _LITERALS.get(word, word)
    for start, end in sentences:
        last = end == sentences[-1][1]
        yield (
            token.end() if last else token.start() + 1 + end,
            _unescaped(word[1 + start : 1 + end]),
        )


def _unescaped(text: str) -> str:
    with suppress(ValueError):  # a sentence may end in the middle of an escape
        text = json.loads(f'"{text}"')
    return " ".join(text.encode(errors="replace").decode().split())


def _in_words(key: str) -> str:
    return re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])|_", " ", key[:_KEY_CHARACTERS])
