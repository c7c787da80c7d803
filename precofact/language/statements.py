"""A document as statements that can be read alone, or with the few others that they lean on.

A table's row keeps its headers, and a JSON value its keys. Offsets point into the text as given.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from precofact.language.sentences import split_sentences

_ROW = r"[^\n|]*\|[^\n]*"
_TABLE = re.compile(
    rf"^{_ROW}\n[ \t]*\|? *:?-+:? *(?:\| *:?-+:? *)+\|?[ \t\r]*(?:\n{_ROW})+"  # Markdown's
    r"|^[^\n\t]*\S\t[^\n]*(?:\n[^\n\t]*\S\t[^\n]*)+",  # as pasted from a spreadsheet
    re.MULTILINE,
)
_RULE = re.compile(r"[\s|:-]+")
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
_LONGEST_CHAIN = 3  # sentences back from a pronoun to its name


@dataclass(frozen=True)
class Statement:
    start: int
    end: int
    text: str  # as a model reads it; empty for a table's header, which its rows repeat
    context: tuple[int, ...] = ()  # the document's statements that it leans on, most needed first


def split_statements(text: str) -> list[Statement]:
    if _is_json(text):
        return _json_statements(text)
    statements: list[Statement] = []
    done = 0
    for table in _TABLE.finditer(text):
        if rows := _table_statements(table, 0):
            statements += _prose_statements(text, done, table.start(), len(statements))
            statements += _table_statements(table, len(statements)) if statements else rows
            done = table.end()
    return statements + _prose_statements(text, done, len(text), len(statements))


def correction_in(text: str) -> str:
    """The text from its first notice of a correction or a retraction, if it has one."""
    for start, _ in split_sentences(text):
        if (ruling := _RULING.match(text, start)) and _CORRECTS.search(ruling.group()):
            return text[ruling.end() :]
    return ""


def _prose_statements(text: str, start: int, end: int, first: int) -> list[Statement]:
    spans = [(start + a, start + b) for a, b in split_sentences(text[start:end])]
    sentences = [text[a:b] for a, b in spans]
    leans = [bool(_GOES_ON.match(s) or _PRONOUN.search(s)) for s in sentences]
    rulings = [index for index, sentence in enumerate(sentences) if _RULING.match(sentence)]
    statements, heading = [], None
    for index, (span, sentence) in enumerate(zip(spans, sentences, strict=True)):
        context = []
        following = sentences[index + 1] if index + 1 < len(sentences) else ""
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


def _table_statements(table: re.Match[str], first: int) -> list[Statement]:
    """Nothing if the lines do not have the same columns after all."""
    lines = list(re.finditer(r"[^\r\n]+", table.group()))
    markdown = bool(_RULE.fullmatch(lines[1].group()))

    def cells(line: re.Match[str]) -> list[str]:
        row = line.group()
        parts = re.split(r"(?<!\\)\|", row.strip().strip("|")) if markdown else row.split("\t")
        return [part.strip() for part in parts]

    def span(line: re.Match[str]) -> tuple[int, int]:
        return table.start() + line.start(), table.start() + line.end()

    names, rows = [name[:_KEY_CHARACTERS] for name in cells(lines[0])], lines[1 + markdown :]
    if not markdown and any(len(cells(row)) != len(names) for row in rows):
        return []
    statements = [Statement(span(lines[0])[0], span(lines[markdown])[1], "")]
    for row in rows:
        named = zip([*names, *[""] * len(row.group())], cells(row), strict=False)
        said = "; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell)
        caption = (first - 1,) if first else ()
        statements.append(Statement(*span(row), f"{said}.", (first, *caption)))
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
