"""Finds amounts in text, in digits or in words, and compares two of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from text_to_num import text2num

from precofact.language.values import units
from precofact.language.values.bounds import BOUND, OF_TIME, Range, bound_named
from precofact.schema.verdicts import Status

SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
SCALES |= {"k": 1e3, "lakh": 1e5, "crore": 1e7, "bn": 1e9}
_MULTIPLES = SCALES | {"dozen": 12.0, "mn": 1e6, "m": 1e6, "b": 1e9}  # the last two, of money
_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_ABOUT = 0.1  # "about 100" allows 90 to 110
_CONVERTED = 0.02  # 8 km is 5 miles, as anyone would put it

_SMALL = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    "|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_IN_WORDS = rf"(?:{_SMALL})\b(?:[ -](?:(?:hundred|thousand|million) (?:and )?)?(?:{_SMALL})\b)*"
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,6}|\d{1,24})(?:\.\d{1,12})?(?!\d)"
_SCALE = rf"(?:{'|'.join(SCALES)}|dozen|mn)s?\b"
_SIGN = rf"(?:{units.CURRENCY_SIGN}) ?"
_UNIT = rf"(?:{units.UNIT})(?!\w)"
_NUMBERS = [
    rf"(?<![\w/])(?<!\d[.,:])(?<![a-z]-)(?P<digits>{_DIGITS})(?P<ordinal>(?:st|nd|rd|th)\b)?"
    rf"(?:[-–](?P<upper>{_DIGITS}))?",
    rf"\b(?P<share>(?:(?:an?|{_SMALL})[ -])?(?:{'|'.join(_FRACTIONS)}))s?"
    rf"(?:(?: of)? an?(?= (?:{_SCALE}|{_UNIT}))|(?P<of>)(?= of\b))",
    rf"\b(?P<words>{_IN_WORDS})",
    rf"\ba(?= {_SCALE})",
]
_QUANTITY = re.compile(
    rf"(?:\b(?P<bound>{BOUND}|between)\s+(?:the\s+)?)?"
    rf"(?P<minus>(?<![\w)%.,-])[-−]|\bminus )?(?P<sign>{_SIGN})?(?:{'|'.join(_NUMBERS)})"
    rf"(?P<half> and a half)?(?P<scale>(?:[\s-]?{_SCALE}){{1,3}}|(?(sign) ?[mb]\b|(?!)))?"
    rf"(?:[\s-]?(?P<unit>{_UNIT}))?(?!\w|[.,:/–-]\d)",
    re.IGNORECASE,
)
_BETWEEN = re.compile(r"\s+and\s+", re.IGNORECASE)


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    stated: Range  # one number, or "20-25"
    bound: str | None = None
    unit: str | None = None
    rounding: float = 0.0  # half of the last stated digit of "2.5 million"
    year: bool = False  # four bare digits, which may be a date

    @property
    def allowed(self) -> Range:
        return self.stated.bounded(self.bound)


def find_quantities(text: str) -> Iterator[Quantity]:
    found = [(match, _quantity(match)) for match in _QUANTITY.finditer(text)]
    joined = False
    for index, (match, quantity) in enumerate(found):
        after = found[index + 1][1] if index + 1 < len(found) else None
        if joined or quantity is None:
            joined = False
        elif (match["bound"] or "").lower() == "between" and after:
            joined = bool(_BETWEEN.fullmatch(text, quantity.end, after.start))
            yield _between(quantity, after) if joined else quantity
        else:
            yield quantity


def _between(first: Quantity, second: Quantity) -> Quantity:
    low, high = first.stated.low, second.stated.high
    if second.rounding and not first.rounding:  # "between 3 and 5 million"
        low *= max((scale for scale in SCALES.values() if low * scale <= high), default=1)
    unit = second.unit or first.unit
    return Quantity(first.start, second.end, Range(low, high), unit=unit, year=first.year)


def _number(match: re.Match[str]) -> float:
    if match["digits"]:
        return float(match["digits"].replace(",", ""))
    if match["share"]:
        *count, name = re.split(r"[\s-]", match["share"].lower())
        parts = 1 if count in ([], ["a"], ["an"]) else text2num(count[0], "en")
        return parts / _FRACTIONS[name]
    return float(text2num(match["words"].lower(), "en")) if match["words"] else 1.0


def _quantity(match: re.Match[str]) -> Quantity | None:
    try:
        number = _number(match) + 0.5 * bool(match["half"])
    except ValueError:  # "one two", as in a score
        return None
    spelling = match["sign"] or match["unit"]
    unit = units.unit_named(spelling.strip()) if spelling else None
    scale = 1.0
    for word in re.findall("[a-z]+", (match["scale"] or "").lower()):
        scale *= _MULTIPLES[word.removesuffix("s")]
    digits = match["digits"] or ""
    rounding = 0.0
    if scale > _MULTIPLES["dozen"]:
        decimals = len(digits.partition(".")[2]) if digits else len(f"{number % 1:.2g}") - 1
        rounding = min(scale * 10.0**-decimals / 2, number * scale * _ABOUT)
    if match["of"] is not None:  # "a third of voters"
        scale, unit, rounding = 100.0, units.PERCENT, 2.0
    low = high = round(number * scale * (-1 if match["minus"] else 1), 9)
    if match["upper"]:
        high = round(float(match["upper"].replace(",", "")) * scale, 9)
        if high <= low:  # a score, or a season such as 2019-20
            return None
    year = bool(re.fullmatch(r"(?:1\d|20)\d\d", digits)) and unit is None and scale == 1
    bound = bound_named(match["bound"])
    if re.fullmatch(OF_TIME, (match["bound"] or "").lower()) and not (year or match["ordinal"]):
        bound = None  # "after 43 reviews" is 43; "after 1990" and "after the 18th" are bounds
    if bound == "about":
        rounding = 2.0 if year else abs(high) * _ABOUT
    start = match.start()
    if match["bound"] and not bound and match["bound"].lower() != "between":
        start = match.end("bound") + 1
    return Quantity(start, match.end(), Range(low, high), bound, unit, rounding, year)


def compare_quantities(claimed: Quantity, found: Quantity) -> Status | None:
    """None where the two do not measure the same thing."""
    ours, theirs = units.settle(claimed.unit, found.unit), units.settle(found.unit, claimed.unit)
    stated, slack = found.stated, claimed.rounding
    if (ours == units.PERCENT) != (theirs == units.PERCENT):
        return None
    if ours and theirs and ours != theirs:
        if units.is_money(ours) and units.is_money(theirs):
            # Without a rate, only the same figure in another currency is surely another sum.
            return "differs" if claimed.stated == stated else "unanswered"
        low, high = (units.convert(end, theirs, ours) for end in (stated.low, stated.high))
        if low is None or high is None:
            return None
        stated, slack = Range(low, high), max(slack, abs(high) * _CONVERTED)
    exact = claimed.bound in (None, "about")
    status = claimed.allowed.widened(slack * exact).status_of(stated.bounded(found.bound))
    # "2,987,412" is not refuted by "about 3 million", and not confirmed by it either.
    vague = claimed.allowed.status_of(stated.bounded(found.bound).widened(found.rounding))
    return "unanswered" if status == "differs" and exact and vague != "differs" else status
