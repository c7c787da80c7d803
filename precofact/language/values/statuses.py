"""Every value in a text, and what one makes of another."""

import re
from dataclasses import replace

from precofact.language.values import units
from precofact.language.values.bounds import LIMITS, Range
from precofact.language.values.dates import Date, compare_dates, find_dates, years
from precofact.language.values.quantities import Quantity, find_quantities
from precofact.schema.verdicts import Status

Value = Quantity | Date

_PRONOUN = re.compile(r"one", re.IGNORECASE)  # "one of the", "no one"
_CONVERTED = 0.02  # 8 km is 5 miles, as anyone would put it
# Fixed spaces become plain ones. The four letters would pass for i, s and k where case is ignored.
_PLAIN = str.maketrans("\u00a0\u2009\u202f\u0130\u0131\u017f\u212a", "   xxxx")
_BEST_FIRST: tuple[Status, ...] = ("agrees", "unanswered", "differs")


def find_values(text: str) -> list[Value]:
    text = text.translate(_PLAIN)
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


def as_date(value: Value) -> Date | None:
    if isinstance(value, Date):
        return value
    if not value.year or value.stated.high > 2999:
        return None
    stretch = years(int(value.stated.low), int(value.stated.high))
    return Date(value.start, value.end, (stretch,), value.bound)


def in_unit_of(claimed: Quantity, found: Quantity) -> Quantity | None:
    """`found`, converted. None where the two measure different things, or are in two currencies."""
    ours, theirs = units.settle(claimed.unit, found.unit), units.settle(found.unit, claimed.unit)
    if (ours == units.PERCENT) != (theirs == units.PERCENT):
        return None
    if not ours or not theirs or ours == theirs:
        return found
    ends = (found.stated.low, found.stated.high, found.stated.high + found.rounding)
    low, high, most = (units.convert(end, theirs, ours) for end in ends)
    if low is None or high is None or most is None:
        return None
    return replace(found, stated=Range(low, high), unit=ours, rounding=most - high)


def _compare_quantities(claimed: Quantity, given: Quantity) -> Status | None:
    if units.is_money(claimed.unit) and units.is_money(given.unit) and claimed.unit != given.unit:
        # Without a rate, only the same figure in another currency is surely another sum.
        return "differs" if claimed.stated == given.stated else "unanswered"
    if not (found := in_unit_of(claimed, given)):
        return None
    if found.unit != given.unit:
        slack = max(claimed.rounding, abs(found.stated.high) * _CONVERTED)
        claimed = replace(claimed, rounding=slack)
    if claimed.bound == found.bound and claimed.bound in LIMITS:
        claimed, found = replace(claimed, bound=None), replace(found, bound=None)
    status = claimed.allowed.status_of(found.stated.bounded(found.bound))
    # "2,987,412" is not refuted by "about 3 million", and not confirmed by it either.
    if status == "differs" and (claimed.bound in (None, "about") or found.bound == "about"):
        vague = claimed.stated.bounded(claimed.bound).status_of(found.allowed)
        return status if vague == "differs" else "unanswered"
    return status


def compare_readings(claimed: Value, found: Value) -> Status | None:
    """Takes each at its likeliest meaning."""
    if isinstance(claimed, Quantity) and isinstance(found, Quantity):
        return _compare_quantities(claimed, found)
    ours, theirs = as_date(claimed), as_date(found)
    return compare_dates(ours, theirs) if ours and theirs else None


def compare_values(claimed: Value, found: Value) -> Status | None:
    """None where they are not of one kind. "5m" agrees with whatever it may mean."""
    ours, theirs = (v.readings if isinstance(v, Quantity) else (v,) for v in (claimed, found))
    statuses = {compare_readings(one, other) for one in ours for other in theirs}
    return next((status for status in _BEST_FIRST if status in statuses), None)


def is_ambiguous(value: Value) -> bool:
    """Whether it is unclear what it states. A temperature is clear, be it a level or a change."""
    if isinstance(value, Date):
        return len(set(value.readings)) > 1
    return bool(value.otherwise) and value.unit not in units.AS_A_CHANGE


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
