"""Puts values into spreadsheet cells, and takes them out again."""

import ast
import json
import re
import warnings
from typing import Any

# A spreadsheet runs a cell that starts like a formula. A leading apostrophe keeps it text.
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")


def to_cell(value: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if _FORMULA.match(value) else value


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def as_texts(cell: Any) -> Any:
    """The list in a cell that spells one as JSON or as pandas does; any other cell as it is."""
    if not isinstance(cell, str) or not (cell.lstrip()[:1] == "[" and cell.rstrip()[-1:] == "]"):
        return cell
    for parse in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):
                items = parse(cell.strip())
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            continue
        if isinstance(items, list) and all(isinstance(item, str | None) for item in items):
            return items
    return cell
