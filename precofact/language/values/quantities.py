"""Finds amounts in text, in digits or in words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from text_to_num import text2num

from precofact.language.values import units
from precofact.language.values.bounds import BOUND, OF_TIME, Range, bound_named

SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
SCALES |= {"k": 1e3, "lakh": 1e5, "crore": 1e7, "bn": 1e9}
_MULTIPLES = SCALES | {"dozen": 12.0, "mn": 1e6, "m": 1e6, "b": 1e9}  # the last two, of money
_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_ABOUT = 0.1  # "about 100" allows 90 to 110
_COARSEST = 0.25  # no rounding moves a figure by more: 600,000 is not "1 million"
_ROUND_NUMBER = 0.01  # how far "650,000" may be off, whose zeros may or may not be meant
_SMALL_COUNT = 100  # below this, whole things and whole dollars are exact

_SMALL = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    "|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_LARGE = "hundred|thousand|million|billion"
_IN_WORDS = (  # the lookahead parts "two hundred and three hundred"
    rf"(?:{_SMALL}|a(?= (?:hundred|thousand) and (?:{_SMALL})\b))\b"
    rf"(?:[ -](?:(?:(?P<large>{_LARGE})[ -]){{1,2}}(?:and )?)?(?:{_SMALL})\b(?![ -](?P=large)))"
    r"{0,12}"
)
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,6}|\d{1,24})(?:\.\d{1,12})?(?!\d)"
_SCALE = rf"(?:{'|'.join(SCALES)}|dozen|mn)s?\b"
_SIGN = rf"(?:{units.CURRENCY_SIGN}) ?"
_UNIT = rf"(?:{units.UNIT})(?!\w)"
_NUMBERS = [
    rf"(?(sign)|(?<![\w/]))(?<!\d[.,:])(?<![a-z]-)(?P<digits>{_DIGITS})"
    r"(?P<ordinal>(?:st|nd|rd|th)\b)?"
    rf"(?:[-–](?P<upper>{_DIGITS}))?",
    rf"\b(?P<share>(?:(?:an?|{_SMALL})[ -])?(?:{'|'.join(_FRACTIONS)}))s?"
    rf"(?:(?: of)? an?(?= (?:{_SCALE}|{_UNIT}))|(?P<of>)(?= of\b))",
    rf"\b(?P<words>{_IN_WORDS})",
    rf"\ba(?= {_SCALE})",
]
_QUANTITY = re.compile(
    rf"(?:\b(?P<bound>{BOUND}|between)\s+(?:the\s+)?)?"
    rf"(?P<minus>(?<![\w)%.,-])[-−]|\bminus )?(?:(?P<sign>{_SIGN})(?P<late_minus>[-−])?)?"
    # Accountants bracket a negative figure, and leave its sign, scale or % outside.
    rf"(?P<bracket>\((?={_DIGITS}\)(?(sign)|(?: ?%| {_SCALE}))))?"
    rf"(?P<figure>{'|'.join(_NUMBERS)})(?(bracket)\))"
    rf"(?P<half> and a half)?(?P<scale>(?:[\s-]?{_SCALE}){{1,3}}|(?(sign) ?[mb]\b|(?!)))?"
    rf"(?:[\s-]?(?P<unit>{_UNIT}))?(?!\w|[.,:/–-]\d)",
    re.IGNORECASE,
)
_SHUT = ("'", "’")  # '98 is a year, but '98' is a quotation
_BETWEEN = re.compile(r"\s+and\s+", re.IGNORECASE)


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    stated: Range  # one number, or "20-25"
    bound: str | None = None
    unit: str | None = None
    rounding: float = 0.0  # how far off it may fairly be: half of its last stated digit, as a rule
    year: bool = False  # four bare digits, which may be a date
    scale: float = 1.0  # of its "million"
    figure: tuple[int, int] | None = None  # where the "2.5" of "$2.5 million" is
    otherwise: tuple["Quantity", ...] = ()  # what else the same words may mean

    @property
    def readings(self) -> tuple["Quantity", ...]:
        return (self, *self.otherwise)

    @property
    def allowed(self) -> Range:
        if self.bound in (None, "about"):
            return self.stated.widened(self.rounding)
        return self.stated.bounded(self.bound)

    def fits(self, number: float) -> bool:
        """Whether this fairly states a number in its own unit: 44.52 for "44.5%" or "over 40%"."""
        return any(r.allowed.low <= round(number, 9) <= r.allowed.high for r in self.readings)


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
    if first.scale == 1 and low * second.scale <= high:  # "between 3 and 5 million"
        low *= second.scale
    stated, unit = Range(*sorted((low, high))), second.unit or first.unit
    year = first.year and second.year
    return Quantity(first.start, second.end, stated, unit=unit, year=year, scale=second.scale)


def _number(match: re.Match[str], scale: float) -> float:
    """Before its scale."""
    if match["digits"]:
        return float(match["digits"].replace(",", ""))
    if match["share"]:
        *count, name = re.split(r"[\s-]", match["share"].lower())
        parts = 1 if count in ([], ["a"], ["an"]) else text2num(count[0], "en")
        return parts / _FRACTIONS[name]
    words = re.sub(r"^a\b", "one", (match["words"] or "a").lower())
    if match["scale"] and re.search("thousand|illion", words):
        # The "hundred" of "two thousand five hundred" multiplies only the five.
        return text2num(words + match["scale"].lower(), "en") / scale
    return float(text2num(words, "en"))


def _rounding(digits: str | None, number: float, scale: float, unit: str | None) -> float:
    if not digits:
        last_digit = 0.01 if number % 1 else 1.0
        return min(last_digit / 2, number * _ABOUT) * scale if scale > _MULTIPLES["dozen"] else 0.0
    half = 10.0 ** -len(digits.partition(".")[2]) / 2
    if unit == units.PERCENT or "." in digits:
        return half * scale
    if scale > _MULTIPLES["dozen"]:
        return min(half, number * _COARSEST) * scale
    if number >= 10_000 and digits.endswith("000"):
        zeros = len(re.sub(r".*[^0,]|,", "", digits))
        return min(half * 10.0**zeros, number * _ROUND_NUMBER)
    counted = number < _SMALL_COUNT and (unit is None or units.is_money(unit))
    return 0.0 if counted else min(half, number * _ABOUT)


def _quantity(match: re.Match[str]) -> Quantity | None:
    scale = 1.0
    for word in re.findall("|".join(_MULTIPLES), (match["scale"] or "").lower()):
        scale *= _MULTIPLES[word]
    try:
        number = _number(match, scale) + 0.5 * bool(match["half"])
    except ValueError:  # "one two", as in a score
        return None
    spelling = match["sign"] or match["unit"]
    unit = units.unit_named(spelling.strip()) if spelling else None
    rounding = _rounding(None if match["half"] else match["digits"], number, scale, unit)
    if match["of"] is not None:  # "a third of voters"
        scale, unit, rounding = 100.0, units.PERCENT, 2.0
    negative = bool(match["minus"] or match["late_minus"] or match["bracket"])
    low = high = round(number * scale * (-1 if negative else 1), 9)
    if match["upper"]:
        high = round(float(match["upper"].replace(",", "")) * scale, 9)
        if high <= low:  # a score, or a season such as 2019-20
            return None
    bare = unit is None and scale == 1 and not negative
    year = bare and bool(re.fullmatch(r"(?:1\d|20)\d\d", match["digits"] or ""))
    bound = bound_named(match["bound"])
    if re.fullmatch(OF_TIME, (match["bound"] or "").lower()) and not (year or match["ordinal"]):
        bound = None  # "after 43 reviews" is 43; "after 1990" and "after the 18th" are bounds
    if year:
        rounding = 2.0 if bound == "about" else 0.0
    elif bound == "about":
        rounding = max(rounding, abs(high) * _ABOUT)
    start = match.start()
    if match["bound"] and not bound and match["bound"].lower() != "between":
        start = match.end("bound") + 1
    quantity = Quantity(
        start, match.end(), Range(low, high), bound, unit, rounding, year, scale,
        (match.start("figure"), max(match.end("figure"), match.end("half"))),
    )  # fmt: skip
    return _with_other_readings(quantity, match)


def _with_other_readings(quantity: Quantity, match: re.Match[str]) -> Quantity:
    text, low, high = match.string, quantity.stated.low, quantity.stated.high
    before, after = (
        text[max(0, match.start() - 2) : match.start()],
        text[match.end() : match.end() + 1],
    )
    others = []
    if re.fullmatch(r"\d\d", match[0]) and re.fullmatch(r"\W?['’‘]", before) and after not in _SHUT:
        years = [Range(low + century, low + century) for century in (1900, 2000)]
        quantity, *others = (
            replace(quantity, start=quantity.start - 1, stated=year, year=True) for year in years
        )
    elif match["unit"] == "m" and match.start("unit") == match.end("digits"):
        rounding = max(_rounding(match["digits"], abs(high), 1e6, None), quantity.rounding * 1e6)
        millions = Range(round(low * 1e6, 3), round(high * 1e6, 3))
        others = [
            replace(quantity, stated=millions, unit=None, rounding=rounding, scale=1e6),
            replace(quantity, unit="minute"),
        ]
    elif other := units.LOOSELY.get(match["unit"]) or units.AS_A_CHANGE.get(quantity.unit or ""):
        others = [replace(quantity, unit=other)]
    elif before.endswith("(") and after == ")" and not (quantity.year or match["unit"]):
        others = [replace(quantity, stated=Range(-high, -low))]  # an aside, or a loss
    return replace(quantity, otherwise=tuple(others))
