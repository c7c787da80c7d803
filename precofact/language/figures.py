"""A table's cell as a figure: its amount, its period, and how it stands to other cells."""

import calendar
import math
import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from precofact.language.tables import parse_cell
from precofact.language.terms import terms
from precofact.language.values.bounds import Range
from precofact.language.values.quantities import Quantity
from precofact.language.values.statuses import compare_values, find_telling_values, is_time

_YEAR = re.compile(r"(?<![\d.,$€£])(?:19|20)\d\d(?![.,]?\d)")
_MONTH = re.compile(
    rf"\b({'|'.join(calendar.month_name[1:] + calendar.month_abbr[1:])}|Sept)\b\.?(?: \d\d?\b)?"
)
_QUARTER = re.compile(r"\b[QH]([1-4])\b")
_BARE = re.compile(r"-?(?!(?:19|20)\d\d$)[\d.,]+")
_SCALE = re.compile(r"(?<!per )(?<!\d )\b(thousand|million|billion|bn)s?\b", re.IGNORECASE)
_PERCENT = re.compile(r"\((?:in )?%\)")
_TELLING_DIGITS = 3
_NEAR_A_BOUND = 0.1


@dataclass(frozen=True)
class Period:
    """No finer than this: a company's quarter need not be the calendar's."""

    years: frozenset[int]
    months: frozenset[int]

    @classmethod
    def of(cls, text: str) -> "Period":
        months = (list(calendar.month_abbr).index(name[:3]) for name in _MONTH.findall(text))
        return cls(frozenset(map(int, _YEAR.findall(text))), frozenset(months))

    def rules_out(self, other: "Period") -> bool:
        return bool(self.years and other.years) and self.years.isdisjoint(other.years)


@dataclass(frozen=True)
class Figure:
    labels: tuple[str, ...]
    value: str
    amount: Quantity  # its offsets are in `value`

    @property
    def number(self) -> float:
        return self.amount.stated.low

    @cached_property
    def period(self) -> Period:
        """The column's, or else the row's, or else the caption's."""
        periods = [Period.of(label) for label in reversed(self.labels)]
        years = next((each.years for each in periods if each.years), frozenset())
        return Period(years, next((each.months for each in periods if each.months), frozenset()))

    @cached_property
    def time(self) -> tuple[int, ...]:
        """To put the figures of one series in order."""
        quarters = map(int, _QUARTER.findall(" ".join(self.labels[-2:])))
        return tuple(
            max(part, default=0) for part in (self.period.years, self.period.months, quarters)
        )

    @cached_property
    def series(self) -> tuple[frozenset[str], ...]:
        """What it measures, whenever that was."""
        return tuple(frozenset(terms(undated(label))) for label in self.labels)

    @property
    def has_own_time(self) -> bool:
        return any(Period.of(label).years for label in self.labels[-2:])

    @cached_property
    def topic(self) -> frozenset[str]:
        """What its row and column measure, whichever table they are in."""
        words = (
            terms(undated(label).strip(" ,").rpartition(", ")[2]) for label in self.labels[-2:]
        )
        return frozenset(word for level in words for word in level if word.isalpha())

    def differs_in(self, other: "Figure") -> int | None:
        """The one label in which it differs from a cell of its row or its column."""
        if len(self.labels) != len(other.labels):
            return None
        parts = [at for at, label in enumerate(self.labels) if label != other.labels[at]]
        return parts[0] if len(parts) == 1 else None


@lru_cache(maxsize=2**15)
def figure_in(statement: str) -> Figure | None:
    cell = parse_cell(statement)
    if not cell or len(cell.labels) < 2 or len(cell.value.split()) > 5:
        return None
    value = cell.value + _unit_in(cell.labels) * bool(_BARE.fullmatch(cell.value))
    match find_telling_values(value):
        case [Quantity() as amount] if amount.stated.low == amount.stated.high:
            return Figure(cell.labels, value, amount)
    return None


def _unit_in(labels: tuple[str, ...]) -> str:
    """Of a bare figure. A caption's scale may have exceptions, so only its "(%)" counts."""
    own = " ".join(labels[-2:])
    if scale := _SCALE.search(own):
        return " billion" if scale[1].lower() == "bn" else f" {scale[1].lower()}"
    return "%" if _PERCENT.search(" ".join(labels)) else ""


@lru_cache(maxsize=2**13)
def amounts_in(text: str) -> tuple[Quantity, ...]:
    return tuple(v for v in find_telling_values(text) if isinstance(v, Quantity) and not is_time(v))


def states(claimed: Quantity, found: Quantity) -> bool:
    """Whether it is that figure, but for a sign that a writer puts in words: "fell 11%"."""
    size = abs(found.stated.low)
    unsigned = replace(found, stated=Range(size, size)) if found.stated.high < 0 else found
    readings = [claimed]
    if claimed.bound not in (None, "about", found.bound):
        if not abs(size - abs(claimed.stated.low)) <= _NEAR_A_BOUND * size:
            return False  # "over 5" holds of nearly any cell
        readings += [replace(claimed, bound=None)] * (claimed.bound == "at most")  # "edged up to"
    return any(compare_values(a, b) == "agrees" for a in readings for b in (found, unsigned))


def misscaled(claim: str, evidence: str) -> list[Quantity]:
    """The claim's amounts that the evidence has in millions for billions, or the like, only."""
    given = amounts_in(evidence)

    def is_off(own: Quantity, other: Quantity) -> bool:
        is_same_figure = math.isclose(own.stated.low / own.scale, other.stated.low / other.scale)
        is_alike = own.unit == other.unit or not (own.unit and other.unit)
        return min(own.scale, other.scale) >= 1000 and is_same_figure and is_alike

    unstated = (
        own
        for own in amounts_in(claim)
        if not any(compare_values(own, g) == "agrees" or states(own, g) for g in given)
    )
    return [own for own in unstated if any(is_off(own, g) and own.scale != g.scale for g in given)]


def without_amounts(text: str) -> str:
    """The word "billion" says nothing of what a sentence is about."""
    for amount in reversed(amounts_in(text)):
        text = text[: amount.start] + text[amount.end :]
    return text


def undated(label: str) -> str:
    return _QUARTER.sub("", _MONTH.sub("", _YEAR.sub("", label)))


def digits_of(amount: Quantity) -> str | None:
    """A pattern for the terms that may be this amount unrounded: 39669 for "$39.7 billion"."""
    size = abs(amount.stated.low)
    slack = _NEAR_A_BOUND * size / 4 if amount.bound else amount.rounding
    if slack >= size / 9 or not math.isfinite(size):
        return None
    ends = size - slack, size + slack
    low, high = (int(f"{end:.9e}".replace(".", "")[:_TELLING_DIGITS]) for end in ends)
    starts = range(low, high + 1) if low <= high else [*range(low, 1000), *range(100, high + 1)]
    return rf"({'|'.join(r'[.]?'.join(str(start)) for start in starts)})[0-9.]*"
