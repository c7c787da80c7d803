"""Cases as Arrow columns, for the way from one pool of actors to the next."""

import json
from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import islice
from typing import Any, get_type_hints

import pyarrow as pa
from pydantic import TypeAdapter

from precofact.schema.cases import Case, TextCase
from precofact.schema.records import OpenRecord

_TEXT = pa.large_string()
_ARROW_TYPES: dict[Any, pa.DataType] = {str: _TEXT, list[str]: pa.list_(_TEXT)}
_HINTS: dict[str, Any] = get_type_hints(Case) | {"record": OpenRecord | None}
_NAMES = [field.name for field in fields(Case) if field.name != "documents"]
# The rest nest, or hold users' own columns, which have no fixed type. They go as JSON.
_AS_JSON: dict[str, TypeAdapter[Any]] = {
    name: TypeAdapter(_HINTS[name]) for name in _NAMES if _HINTS[name] not in _ARROW_TYPES
}

COLUMNS = {
    "documents": pa.list_(_TEXT),  # each once: a text's claims share theirs
    "cases": pa.list_(
        pa.struct(
            {name: _ARROW_TYPES.get(_HINTS[name], _TEXT) for name in _NAMES}
            | {"documents": pa.list_(pa.int32())}
        )
    ),
    "texts": pa.list_(pa.struct({"text": _TEXT, "claims": pa.int32()})),  # how many of the cases
}
_WHOLE = TypeAdapter(TextCase)


def to_columns(given: Sequence[Any]) -> dict[str, list[Any]]:
    """Claims' cases, or texts'."""
    numbers: dict[str, int] = {}

    def row_of(case: Case) -> dict[str, Any]:
        row = {name: getattr(case, name) for name in _NAMES}
        for name, adapter in _AS_JSON.items():
            row[name] = adapter.dump_json(row[name]).decode()
        documents = [numbers.setdefault(text, len(numbers)) for text in case.documents]
        return row | {"documents": documents}

    texts = [each for each in given if isinstance(each, TextCase)]
    cases = list(
        map(row_of, [claim for text in texts for claim in text.claims] if texts else given)
    )
    wholes = [
        {"text": _WHOLE.dump_json(replace(text, claims=[])).decode(), "claims": len(text.claims)}
        for text in texts
    ]
    return {"documents": list(numbers), "cases": cases, "texts": wholes}


def from_columns(
    documents: list[str], cases: list[dict[str, Any]], texts: list[dict[str, Any]]
) -> list[Any]:
    def case_of(row: dict[str, Any]) -> Case:
        values = {name: row[name] for name in _NAMES}
        for name, adapter in _AS_JSON.items():
            values[name] = adapter.validate_python(json.loads(row[name]))
        return Case(documents=tuple(documents[number] for number in row["documents"]), **values)

    claims = map(case_of, cases)
    return [
        replace(
            _WHOLE.validate_python(json.loads(t["text"])), claims=[*islice(claims, t["claims"])]
        )
        for t in texts
    ] or list(claims)
