"""Puts values into spreadsheet cells, and takes them out again."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from precofact.schema.records import MAX_DOCUMENTS, MAX_EVIDENCE_CHARACTERS
from precofact.schema.texts import TEXT_KEYS

# A spreadsheet runs a cell that starts like a formula. A leading apostrophe keeps it text.
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")
_OPENING = re.compile(r"\s*(?:array\()?\[\s*")
_ITEM = re.compile(
    r"""(?:np\.str_\()?(?P<item>'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|None|null|nan|NaN|\.\.\.)"""
    r"\)?(?:\s*,\s*|\s+|(?=\]))"
)
_CLOSING = re.compile(r"\](?:(?:,\s*dtype=[^)]+)?\))?\s*")
_OBJECTS = re.compile(r"\s*\[\s*\{")
_TABLE = re.compile(r"^ *\||\| *:?--+:? *(?:\||$)|--+:? *\|", re.MULTILINE)


def to_cell(value: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if _FORMULA.match(value) else value


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def as_texts(cell: Any) -> Any:
    """The list in a cell that spells one as JSON, Python or numpy does; any other cell as it is.

    It goes item by item, since Python's own parser takes hundreds of bytes for each character.
    """
    if not isinstance(cell, str) or not (opening := _OPENING.match(cell)):
        return cell
    items, at = [], opening.end()
    while item := _ITEM.match(cell, at):
        items.append(item["item"])
        at = item.end()
        if len(items) > MAX_DOCUMENTS:
            raise ValueError(f"a cell lists more than {MAX_DOCUMENTS:,} texts, which is the limit")
    if not _CLOSING.fullmatch(cell, at) or set(items) == {"..."}:
        return cell
    if "..." in items:
        raise ValueError("a cell's list has ... where numpy left texts out; save it with .tolist()")
    try:
        return list(map(_text_of, items))
    except (ValueError, SyntaxError):
        return cell


def _text_of(item: str) -> str | None:
    if item[0] not in "'\"":
        return None
    with suppress(ValueError):
        return json.loads(item)
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(item)


def as_documents(cell: Any) -> Any:
    """As `as_texts`, but the documents may be objects that hold their text."""
    if not (isinstance(cell, str) and _OBJECTS.match(cell)) or len(cell) > MAX_EVIDENCE_CHARACTERS:
        return as_texts(cell)
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            with warnings.catch_warnings(action="ignore"):
                items = parse(cell)
            if all(isinstance(item, dict) and item.keys() & TEXT_KEYS for item in items):
                return items
    return cell


def split_at_bars(cell: Any) -> Any:
    """DeepEval joins its documents with bars. Those of a Markdown table join nothing."""
    is_joined = isinstance(cell, str) and "|" in cell and not _TABLE.search(cell)
    return [part.strip() for part in cell.split("|")] if is_joined else cell
