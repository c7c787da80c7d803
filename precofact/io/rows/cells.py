"""Puts values into spreadsheet cells, and takes them out again."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from precofact.schema.foreign import DEEPEVAL_MARKER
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
_BAR = re.compile(r"(?<! )\||\|(?! )")
_TABLE = re.compile(r"^ *\|.*\| *$|\| *:?--+:? *(?:\||$)|--+:? *\|", re.MULTILINE)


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


def as_objects(cell: Any) -> Any:
    """The list with objects in it that a cell spells as JSON or Python does, or else the cell."""
    if not (isinstance(cell, str) and _OPENING.match(cell) and "{" in cell):
        return cell
    is_short = len(cell) <= MAX_EVIDENCE_CHARACTERS  # enough for Python's parser
    for parse in (json.loads, ast.literal_eval) if is_short else (json.loads,):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            with warnings.catch_warnings(action="ignore"):
                items = parse(cell)
            if isinstance(items, list) and any(isinstance(item, dict) for item in items):
                return items
    return cell


def as_documents(cell: Any) -> Any:
    """As `as_texts`, but the documents may be objects that hold their text."""

    def is_document(item: Any) -> bool:
        return isinstance(item, str) or (isinstance(item, dict) and bool(item.keys() & TEXT_KEYS))

    if (texts := as_texts(cell)) is not cell:
        return texts
    items = as_objects(cell)
    return items if items is not cell and all(map(is_document, items)) else cell


def split_at_bars(cell: Any) -> Any:
    """DeepEval joins its documents with bars. One in a table, or between spaces, joins nothing."""
    if not isinstance(cell, str):
        return cell
    marked = re.split(rf"\|(?={DEEPEVAL_MARKER})", cell)
    parts = [p for each in marked for p in ([each] if _TABLE.search(each) else _BAR.split(each))]
    return [part.strip() for part in parts] if len(parts) > 1 else cell
