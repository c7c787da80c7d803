"""Finds dates and times of day in text, and compares two of them as stretches of time."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

from dateutil import parser

from precofact.language.values.bounds import OF_TIME, Range, bound_named
from precofact.schema.verdicts import Status

MONTHS = "january february march april may june july august september october november december"

_NAMES = MONTHS.title().split()
_MONTH = rf"(?:{'|'.join(_NAMES)}|(?:{'|'.join(name[:3] for name in _NAMES)}|Sept)\b\.?)"
_DAY, _YEAR = r"[0-3]?\d(?:st|nd|rd|th)?(?!\d|[.,:]\d)", r"(?:1\d|20)\d\d(?!\d)"
_IN_YEAR = rf" ?,? (?:of )?{_YEAR}"
_ORDINALS = ["first", "second", "third", "fourth"]
_FORMS = {
    "day": rf"{_DAY} (?:of )?{_MONTH}(?:{_IN_YEAR})?|{_MONTH} (?:the )?{_DAY}(?:{_IN_YEAR})?"
    rf"|{_YEAR}[-/][01]?\d[-/][0-3]?\d|[0-3]?\d[-/.][0-3]?\d[-/.]{_YEAR}|[0-3]?\d/[0-3]?\d/\d\d"
    rf"|{_MONTH}{_IN_YEAR}|(?:(?<=\b[Ii]n )|(?<=fore )|(?<=fter ))(?:{'|'.join(_NAMES)})",
    "quarter": rf"(?:Q[1-4]|(?:{'|'.join(_ORDINALS)}) (?:quarter|half)){_IN_YEAR}",
    "decade": r"(?:(?:early|mid|late)[ -])?(?:1\d|20)\d0'?s",
    "century": r"[12]?\d(?:st|nd|rd|th)[ -]century",
    "clock": r"[01]?\d(?:[:.][0-5]\d)? ?(?i:[ap]\.m\.|[ap]m)|[012]?\d:[0-5]\d(?!:)|noon|midnight",
}
_DATE = re.compile(
    rf"(?:\b(?P<bound>(?i:{OF_TIME}))\s+(?:the\s+)?)?(?<![\w/.:-])"
    rf"(?:{'|'.join(f'(?P<{name}>{form})' for name, form in _FORMS.items())})(?![^\WT]|/\d)"
)
_LEAP_YEAR = 2000  # stands in where none is given
_THIRDS = {"early": (0, 3), "mid": (3, 6), "late": (6, 9)}


@dataclass(frozen=True)
class Date:
    start: int
    end: int
    readings: tuple[Range, ...]  # in days, or minutes of a day; two for 3/5/2019
    bound: str | None = None
    has_year: bool = True
    clock: bool = False


def _days(first: date, last: date) -> Range:
    return Range(first.toordinal(), last.toordinal())


def _months(year: int, first: int, last: int) -> Range:
    return _days(date(year, first, 1), date(year, last, calendar.monthrange(year, last)[1]))


def years(first: int, last: int) -> Range:
    return _days(date(first, 1, 1), date(last, 12, 31))


def _calendar_date(text: str, day_first: bool) -> tuple[Range, bool]:
    # What the text leaves out comes from the default, and so differs between these two.
    one, other = (
        parser.parse(
            text.replace(" ,", ",").replace(" the ", " "), default=base, dayfirst=day_first
        )
        for base in (datetime(_LEAP_YEAR, 1, 1), datetime(_LEAP_YEAR + 4, 1, 2))
    )
    stretch = _days(one, one) if one.day == other.day else _months(one.year, one.month, one.month)
    return stretch, one.year == other.year


def _date(match: re.Match[str]) -> Date:
    text, has_year = match[match.lastgroup or 0], True
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    if match["day"]:
        orders = (False, True) if re.match(r"\d\d?[-/.]", text) else (False,)
        read = [_calendar_date(text, day_first) for day_first in orders]
        readings, has_year = [stretch for stretch, _ in read], read[0][1]
    elif match["quarter"]:
        nth = numbers[0] if text[0] == "Q" else _ORDINALS.index(text.split()[0]) + 1
        length = 6 if "half" in text else 3
        readings = [_months(numbers[-1], length * (nth - 1) + 1, length * nth)]
    elif match["decade"]:
        first, last = _THIRDS.get(re.split("[ -]", text)[0], (0, 9))
        readings = [years(numbers[0] + first, numbers[0] + last)]
    elif match["century"]:
        readings = [years(max(1, 100 * numbers[0] - 100), 100 * numbers[0])]
    else:
        spelt = {"noon": "12:00", "midnight": "0:00"}.get(text) or re.sub(r"\.(?=\d)", ":", text)
        time = parser.parse(spelt.replace(".", ""))  # or it takes the M of "P.M." for a time zone
        minute = 60 * time.hour + time.minute
        readings = [Range(minute, minute)]
        if 0 < time.hour < 12 and re.fullmatch(r"[1-9]\d?:\d\d", text):  # or in the afternoon
            readings.append(Range(minute + 720, minute + 720))
    bound = bound_named(match["bound"])
    return Date(*match.span(), tuple(readings), bound, has_year, bool(match["clock"]))


def find_dates(text: str) -> Iterator[Date]:
    for match in _DATE.finditer(text):
        try:
            yield _date(match)
        except (ValueError, OverflowError):  # 31 February
            continue


def _without_year(stretch: Range) -> Range:
    first, last = (date.fromordinal(int(day)) for day in (stretch.low, stretch.high))
    if first.year != last.year:
        return years(_LEAP_YEAR, _LEAP_YEAR)
    return _days(first.replace(year=_LEAP_YEAR), last.replace(year=_LEAP_YEAR))


def compare_dates(claimed: Date, found: Date) -> Status | None:
    """Unanswered where the order of day and month would decide. None for a date and a time."""
    if claimed.clock != found.clock:
        return None
    ours, theirs = claimed.readings, found.readings
    if claimed.has_year != found.has_year:
        ours, theirs = tuple(map(_without_year, ours)), tuple(map(_without_year, theirs))
    # Two dates in figures are taken to be in the same order.
    pairs = [(ours[at], theirs[at]) for at in (0, -1)]
    statuses = {a.bounded(claimed.bound).status_of(b.bounded(found.bound)) for a, b in pairs}
    if claimed.has_year and not found.has_year and (statuses == {"agrees"} or claimed.bound):
        return "unanswered"
    return statuses.pop() if len(statuses) == 1 else "unanswered"
