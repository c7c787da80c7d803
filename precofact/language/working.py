"""Sums, differences, shares and changes, worked out and put in words. Each line is true."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

from precofact.language.figures import Figure, amounts_in, states, undated
from precofact.language.values import units
from precofact.language.values.quantities import Quantity
from precofact.language.values.restating import written_like

_MOST_OPERANDS = 6  # among more, some two would fit any figure by chance
_FEWEST_RANKED = 4
_SMALLEST = 10  # and so would a small count


@dataclass(frozen=True)
class Operand:
    text: str  # what its amount's offsets point into
    amount: Quantity
    name: str = ""

    @property
    def number(self) -> float:
        return self.amount.stated.low

    def __str__(self) -> str:
        written = self.text[self.amount.start : self.amount.end]
        return f"{written} ({self.name})" if self.name else written


def _written(number: float, *operands: Operand) -> str:
    """In the style of the most precise of those that it comes from."""
    finest = min(operands, key=lambda operand: operand.amount.rounding)
    return written_like(finest.text, finest.amount, number)


def change(earlier: Figure, later: Figure) -> tuple[str, float | None]:
    """In words, and as a percentage where that means something."""
    part = earlier.differs_in(later)
    labels = [
        label for at, label in enumerate(later.labels) if at != part and undated(label).strip()
    ]
    subject = ", ".join(labels[-1:]) or "It"
    before, after = (
        Operand(figure.value, figure.amount, figure.labels[-1 if part is None else part])
        for figure in (earlier, later)
    )
    gain, share = after.number - before.number, None
    if not gain:
        return f"{subject} was unchanged, from {before} to {after}.", 0.0
    if max(before.number, after.number) < 0:  # a loss that grows is a figure that falls
        return f"{subject} went from {before} to {after}.", None
    if later.amount.unit == units.PERCENT:
        size = f"{_plain(abs(gain))} percentage points"
    elif before.number > 0 and after.number >= 0:
        share = 100 * abs(gain) / before.number
        size = f"{_plain(share)}%, or {_written(abs(gain), after, before)}"
    else:
        size = _written(abs(gain), after, before)
    return f"{subject} {'rose' if gain > 0 else 'fell'} by {size}, from {before} to {after}.", share


def extreme(cell: Figure, parts: Sequence[Figure]) -> str | None:
    """Where it is the highest or the lowest of a column's parts, which it is one of."""
    numbers = sorted(part.number for part in parts)
    if len(numbers) < _FEWEST_RANKED or numbers.count(cell.number) != 1:
        return None
    word = {numbers[0]: "lowest", numbers[-1]: "highest"}.get(cell.number)
    return word and f"{cell.labels[-2]} is the {word} of all {len(numbers)}."


def whole_among(column: Sequence[Figure]) -> Figure | None:
    """The total, if the others add up to it. A part may also happen to equal the rest."""
    largest = max(column, key=lambda cell: cell.number)
    rest = sum(cell.number for cell in column) - largest.number
    is_total = "total" in largest.labels[-2].lower() and len(column) > 2
    return largest if is_total and math.isclose(rest, largest.number, rel_tol=0.05) else None


def total(parts: Sequence[Operand]) -> str:
    whole = _written(sum(part.number for part in parts), *parts)
    return f"{' and '.join(map(str, parts))} make {whole} in total."


def derived(claimed: Quantity, operands: Sequence[Operand]) -> str | None:
    """How an amount that no source states follows from those that one does, if it does."""
    for unit in dict.fromkeys(operand.amount.unit for operand in operands):
        alike = list(
            {o.number: o for o in operands if o.amount.unit == unit and o.number > 0}.values()
        )
        if len(alike) <= _MOST_OPERANDS:
            for number, words in _outcomes(claimed, alike):
                if claimed.fits(number):
                    return words
    return None


def worked_out(claim: str, evidence: str) -> list[str]:
    """For evidence in prose."""
    given = amounts_in(evidence) if amounts_in(claim) else ()
    operands = [
        Operand(evidence, a) for a in given if not a.bound and a.stated.low == a.stated.high
    ]
    lines = (derived(claimed, operands) for claimed in unstated(claim, given))
    return list(dict.fromkeys(filter(None, lines)))


def unstated(claim: str, given: Sequence[Quantity]) -> list[Quantity]:
    return [own for own in amounts_in(claim) if not any(states(own, other) for other in given)]


def _outcomes(claimed: Quantity, operands: Sequence[Operand]) -> Iterator[tuple[float, str]]:
    if claimed.bound not in (None, "about") or not operands:
        return
    unit = operands[0].amount.unit
    if claimed.unit == units.PERCENT != unit:
        for one, other in permutations(operands, 2):
            gain = 100 * (other.number - one.number) / one.number
            # Prose does not tell code which came first, so this is no rise or fall.
            way = "more" if gain > 0 else "less"
            yield abs(gain), f"{other} is {_plain(abs(gain))}% {way} than {one}."
            if (share := 100 * one.number / other.number) < 100:
                yield share, f"{one} is {_plain(share)}% of {other}."
    elif claimed.unit in (unit, None) and (unit or claimed.stated.low >= _SMALLEST):
        for count in range(2, len(operands) + 1):
            for parts in combinations(operands, count) if count in (2, 3, len(operands)) else ():
                yield sum(part.number for part in parts), total(parts)
        for one, other in permutations(operands, 2):
            if (gap := one.number - other.number) > 0:
                yield gap, f"{one} is {_written(gap, one, other)} more than {other}."


def _plain(number: float) -> str:
    return f"{number:.2f}".rstrip("0").rstrip(".")
