"""Every value in a text, and what one makes of another."""

import re

from precofact.language.values.dates import Date, compare_dates, find_dates, years
from precofact.language.values.quantities import Quantity, compare_quantities, find_quantities
from precofact.schema.verdicts import Status

Value = Quantity | Date

_PRONOUN = re.compile(r"one", re.IGNORECASE)  # "one of the", "no one"


def find_values(text: str) -> list[Value]:
    dates = list(find_dates(text))
    rest = list(text)
    for date in dates:
        rest[date.start : date.end] = "_" * (date.end - date.start)
    quantities = find_quantities("".join(rest))
    return sorted([*dates, *quantities], key=lambda value: value.start)


def find_telling_values(text: str) -> list[Value]:
    """In running text, where a bare "one" seldom counts anything."""
    return [v for v in find_values(text) if not _PRONOUN.fullmatch(text, v.start, v.end)]


def is_time(value: Value) -> bool:
    return isinstance(value, Date) or value.year


def _as_date(value: Value) -> Date | None:
    if isinstance(value, Date):
        return value
    if not value.year or value.stated.high > 2999:
        return None
    stretch = years(int(value.stated.low), int(value.stated.high))
    return Date(value.start, value.end, (stretch,), value.bound)


def compare_values(claimed: Value, found: Value) -> Status | None:
    """None where they are not of one kind."""
    if isinstance(claimed, Quantity) and isinstance(found, Quantity):
        return compare_quantities(claimed, found)
    ours, theirs = _as_date(claimed), _as_date(found)
    return compare_dates(ours, theirs) if ours and theirs else None


def compare_answers(claimed: str, found: str) -> Status | None:
    """For two short answers. None unless each states exactly one value, of the same kind."""
    ours, theirs = find_values(claimed), find_values(found)
    return compare_values(ours[0], theirs[0]) if len(ours) == len(theirs) == 1 else None


def in_full(text: str, start: int, end: int) -> str:
    """`text[start:end]`, with the "more than", "million" or "km" that a reader often leaves out."""
    origin = max(0, start - 60)
    for value in find_values(text[origin : end + 60]):
        if origin + value.start < end and start < origin + value.end:
            start, end = min(start, origin + value.start), max(end, origin + value.end)
    return text[start:end]
