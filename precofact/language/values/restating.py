"""Writes the right value as a draft wrote the wrong one, so that it can take its place."""

import calendar
import re
from dataclasses import replace
from datetime import date

from precofact.language.values import units
from precofact.language.values.bounds import BOUND, Range
from precofact.language.values.dates import Date
from precofact.language.values.quantities import SCALES, Quantity
from precofact.language.values.statuses import (
    Value,
    as_date,
    compare_values,
    find_values,
    in_unit_of,
    is_ambiguous,
)

_BOUND = re.compile(rf"(?:(?:{BOUND})\s+)?", re.IGNORECASE)
_SCALE = re.compile(rf"(?:[\s-]?(?:{'|'.join(SCALES)}|dozen|mn|m|b)s?\b)+", re.IGNORECASE)
_MINUS = re.compile(r"[-−(]|minus ", re.IGNORECASE)
_MONTH = re.compile("|".join(rf"{name[:3]}[a-z]*\.?" for name in calendar.month_name[1:]))
_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_OUT_OF_SCALE = 100  # times larger or smaller than the draft's figure: its "million" is wrong too
_MOST_DECIMALS = 9


def restated(claim_text: str, claimed: Value, source_text: str, found: Value) -> str | None:
    """What should stand in place of `claim_text[claimed.start : claimed.end]`. None if unsure."""
    if is_ambiguous(found):
        return None
    if isinstance(claimed, Quantity) and isinstance(found, Quantity):
        written = _amount(claim_text, claimed, source_text, found)
    else:
        written = _time(claim_text, claimed, source_text, found)
    read = _read_back(claim_text, claimed, written) if written else None
    return written if read and compare_values(read, found) == "agrees" else None


def written_like(claim_text: str, claimed: Quantity, number: float) -> str:
    """A number in the claim's unit, in its style. Of its bounds, only "about" is kept."""
    return _written(claim_text, claimed, number, 0.0)


def _read_back(text: str, claimed: Value, written: str) -> Value | None:
    values = find_values(text[: claimed.start] + written + text[claimed.end :])
    return next((value for value in values if value.end > claimed.start), None)


def _bound_words(text: str, value: Value) -> str:
    return match[0] if (match := _BOUND.match(text, value.start, value.end)) else ""


def _amount(text: str, claimed: Quantity, source: str, found: Quantity) -> str | None:
    if claimed.year and found.year:
        return _time(text, claimed, source, found)
    if found.unit or found.scale > 1:  # which tells whether the draft's "5m" is metres
        claimed = next((r for r in claimed.readings if r.unit == found.unit), claimed)
    ours = in_unit_of(claimed, found)
    if not ours or ours.stated.low != ours.stated.high:
        return None
    level_or_change = claimed.unit in units.AS_A_CHANGE and claimed.unit != found.unit
    sign_in_words = ours.stated.low < 0 <= claimed.stated.low  # "a loss of", perhaps
    scale_elsewhere = found.scale == 1 and claimed.scale / 100 > abs(ours.stated.low) > 0
    if level_or_change or sign_in_words or scale_elsewhere:
        return None
    known_within = 0.0 if units.is_money(found.unit) and found.scale == 1 else ours.rounding
    if not found.bound or found.bound == claimed.bound == "about":
        return _written(text, claimed, ours.stated.low, known_within)
    same = found.bound == claimed.bound
    bound = _bound_words(text, claimed) if same else _bound_words(source, found).lower()
    return bound + _written(text, replace(claimed, bound=None), ours.stated.low, known_within)


def _written(text: str, claimed: Quantity, number: float, known_within: float) -> str:
    if not claimed.figure:  # "between 3 and 5 million" is in the style of its last figure
        text = text[claimed.start + len("between") : claimed.end]
        last = find_values(text)[-1]
        assert isinstance(last, Quantity)
        return _written(text, last, number, known_within)
    bound = _bound_words(text, claimed)
    figure = text[slice(*claimed.figure)]
    before = _signed(text[claimed.start + len(bound) : claimed.figure[0]], number)
    scale, after = _scaled(claimed, figure, text[claimed.figure[1] : claimed.end], number)
    if after == "%" and not figure[0].isdigit():
        figure = "1"  # the sign goes with digits
    about = claimed.bound == "about"
    decimals = len(re.sub(r"^.*\.|^[^.]*$", "", figure))
    while decimals and 10.0**-decimals * scale < known_within and not about:
        decimals -= 1  # or it would invent digits
    if about and figure.endswith("0") and "." not in figure and not claimed.year:
        telling = max(2, len(figure.replace(",", "").rstrip("0")))
        number = float(f"{number:.{telling}g}")

    for places in range(decimals, max(decimals, _MOST_DECIMALS) + 1):  # as few as are fair
        shown = round(abs(number) / scale * (1 + 1e-14), places)  # halves go up
        body = _numeral(shown, places, figure, claimed) + ")" * ("(" in before)
        written = bound * about + before + body + _in_number(after, claimed, shown * scale)
        read = _read_back(text, claimed, written)
        if isinstance(read, Quantity) and read.fits(number) and (shown or not number):
            hides_the_fault = read.stated == claimed.stated and not claimed.fits(number)
            if not hides_the_fault or shown * scale == abs(number):
                break
    capital = text[claimed.start].isupper() and written[0].islower()
    return written[0].upper() + written[1:] if capital else written


def _signed(before: str, number: float) -> str:
    """What goes before the figure: the draft's currency, and its way of writing a minus."""
    if number >= 0:
        return _MINUS.sub("", before)
    return before if _MINUS.search(before) else f"-{before}"


def _scaled(claimed: Quantity, figure: str, after: str, number: float) -> tuple[float, str]:
    """The scale to write in, and all that follows the figure."""
    after = after.removeprefix(")")
    if claimed.scale == 1:
        return 1.0, after
    if not (word := _SCALE.match(after)):  # "a third of"
        return 1.0, "%"
    unit, stated = after[word.end() :], abs(claimed.stated.high)
    if claimed.scale < 1000 or re.search("thousand|illion", figure.lower()):
        return 1.0, unit  # "a dozen", "two thousand five hundred"
    if stated / _OUT_OF_SCALE < abs(number) < stated * _OUT_OF_SCALE:
        return claimed.scale, after
    names = [name for name in ("trillion", "billion", "million") if SCALES[name] <= abs(number)]
    return (SCALES[names[0]], f" {names[0]}{unit}") if names else (1.0, unit)


def _numeral(shown: float, places: int, figure: str, claimed: Quantity) -> str:
    if not figure[0].isdigit() and not places and shown < 100:
        tens, ones = divmod(int(shown), 10)
        if tens < 2:
            return _ONES[int(shown)]
        return _TENS[tens - 2] + (f"-{_ONES[ones]}" if ones else "")
    ungrouped = claimed.year or re.match(r"\d{4}", figure)
    digits = f"{shown:{'' if ungrouped else ','}.{places}f}"
    return digits + _ordinal(digits) if re.search(r"\d[a-z]", figure) else digits


def _ordinal(digits: str) -> str:
    if digits[-2:-1] == "1":
        return "th"
    return {"1": "st", "2": "nd", "3": "rd"}.get(digits[-1], "th")


def _in_number(after: str, claimed: Quantity, number: float) -> str:
    """The unit as a singular or a plural, where it has both."""
    if not after.startswith(" ") or (number == 1) == (0 < claimed.stated.high <= 1):
        return after
    singulars = [re.sub("(?<=...)s$", "", after), after[:-2], after.replace("feet", "foot")]
    forms = singulars if number == 1 else [f"{after}s", f"{after}es", after.replace("oot", "eet")]
    spelling = re.compile(rf" (?:{units.UNIT})", re.IGNORECASE)
    known = (form for form in forms if form != after and spelling.fullmatch(form))
    return next((form for form in known if units.unit_named(form[1:]) == claimed.unit), after)


def _time(text: str, claimed: Value, source: str, found: Value) -> str | None:
    """A candidate only: reading it back shows whether the source is as precise as the draft."""
    ours, theirs = as_date(claimed), as_date(found)
    if not ours or not theirs or ours.clock != theirs.clock:
        return None
    if claimed.bound or found.bound or is_ambiguous(claimed):
        return None
    wording, stretch = text[claimed.start : claimed.end], theirs.readings[0]
    if ours.clock:
        return _clock(wording, stretch)
    if re.search("Q|quarter|half|century|early|mid|late", wording):
        alike = abs(_length(ours) - _length(theirs)) <= 3  # days
        return source[found.start : found.end] if alike else None
    return _calendar(wording, date.fromordinal(int(stretch.low)), ours)


def _length(value: Date) -> float:
    return value.readings[0].high - value.readings[0].low


def _clock(wording: str, stretch: Range) -> str:
    hour, minute = divmod(int(stretch.low), 60)
    mark = "." if re.search(r"\d\.\d", wording) else ":"
    if not (half := re.search(r"( ?)([ap])(\.?m\.?)", wording, re.IGNORECASE)):
        return f"{hour:02}:{minute:02}"
    letter = ("AP" if half[2].isupper() else "ap")[hour // 12]
    minutes = f"{mark}{minute:02}" if minute or mark in wording[: half.start()] else ""
    return f"{hour % 12 or 12}{minutes}{half[1]}{letter}{half[3]}"


def _calendar(wording: str, day: date, claimed: Date) -> str | None:
    if re.fullmatch(r"\d{4}'?s", wording):
        return f"{day.year // 10 * 10}{wording[4:]}"
    if parts := re.fullmatch(r"(\d+)([-/.])(\d+)[-/.](\d+)", wording):
        first, mark, second, last = parts.groups()
        old = date.fromordinal(int(claimed.readings[0].low))
        width = 1 if 1 in (len(first), len(second), len(last)) else 2
        month_day = [f"{day.month:0{width}}", f"{day.day:0{width}}"]
        if len(first) == 4:
            return mark.join([str(day.year), *month_day])
        if old.day == old.month:  # 5/5/2020 does not show its order
            return None
        order = -1 if int(first) == old.day else 1
        return mark.join([*month_day[::order], str(day.year)[-len(last) :]])

    def month(old: re.Match[str]) -> str:
        name = calendar.month_name[day.month]
        if old[0] in calendar.month_name or len(name) == 3:
            return name
        return name[:3] + "." * old[0].endswith(".")

    def number(old: re.Match[str]) -> str:
        if len(old[1]) == 4:
            return str(day.year)
        return f"{day.day}{_ordinal(str(day.day)) if old[2] else ''}"

    return re.sub(r"(\d+)(st|nd|rd|th)?", number, _MONTH.sub(month, wording))
