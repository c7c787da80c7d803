"""Cases as Arrow columns, for the way from one pool of actors to the next."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any, get_type_hints

import pyarrow as pa
from pydantic import TypeAdapter

from precofact.cases import Case
from precofact.records import OpenRecord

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
            | {"documents": pa.list_(pa.int32()), "claims": pa.int32()}
        )
    ),
}


def to_columns(cases: Sequence[Case]) -> dict[str, list[Any]]:
    """A text's claims follow it."""
    numbers: dict[str, int] = {}

    def rows(case: Case) -> Iterator[dict[str, Any]]:
        claims = case.whole.claims if case.whole else []
        alone = replace(case, whole=case.whole and replace(case.whole, claims=[]))
        row = {name: getattr(alone, name) for name in _NAMES}
        for name, adapter in _AS_JSON.items():
            row[name] = adapter.dump_json(row[name]).decode()
        documents = [numbers.setdefault(text, len(numbers)) for text in case.documents]
        yield row | {"documents": documents, "claims": len(claims)}
        for claim in claims:
            yield from rows(claim)

    flat = [row for case in cases for row in rows(case)]
    return {"documents": list(numbers), "cases": flat}


def from_columns(documents: list[str], cases: list[dict[str, Any]]) -> list[Case]:
    rows = iter(cases)

    def case_of(row: dict[str, Any]) -> Case:
        values = {name: row[name] for name in _NAMES}
        for name, adapter in _AS_JSON.items():
            values[name] = adapter.validate_python(json.loads(row[name]))
        if claims := [case_of(next(rows)) for _ in range(row["claims"])]:
            values["whole"] = replace(values["whole"], claims=claims)
        return Case(documents=tuple(documents[number] for number in row["documents"]), **values)

    return list(map(case_of, rows))
