"""Which sums, changes and shares are worth working out from the statements that were chosen."""

from collections.abc import Sequence

from precofact.language import working
from precofact.language.figures import (
    Figure,
    Period,
    amounts_in,
    states,
)
from precofact.language.terms import terms
from precofact.language.values import units
from precofact.language.values.restating import restated, written_like
from precofact.retrieval.leads import Lead, Query


def arithmetic(
    query: Query,
    chosen: Sequence[Lead],
    figures: Sequence[Figure],
    is_displaced: bool,
    is_complete: bool,
) -> tuple[list[str], dict[int, str]]:
    """The lines to read, and what each unstated amount should be, by where it starts."""
    claim, cells = query.claim, [lead.figure for lead in chosen if lead.figure]
    given = [a for x in chosen for a in ([x.figure.amount] if x.figure else amounts_in(x.text))]
    unstated, lines, share = working.unstated(claim, given), [], None
    main = _main(query, chosen, figures)
    # Another year's figure must not come back in through the change from it.
    if main and (pair := _two_times(query, main, figures)) and not is_displaced:
        line, share = working.change(*pair)
        lines.append(line)
        unstated = [own for own in unstated if not any(states(own, a) for a in amounts_in(line))]
    operands = [working.Operand(cell.value, cell.amount, _name(cell, cells)) for cell in cells]
    if cells and chosen[0].figure and not is_displaced:
        column = [f for f in figures if f == cells[0] or _is_below(f, cells[0])]
        whole = working.whole_among([*{*column, cells[0]}])
        if whole or is_complete:  # a search may have found only some of the rows
            lines += filter(None, [working.extreme(cells[0], [f for f in column if f != whole])])
        if whole and whole not in cells:
            operands.append(working.Operand(whole.value, whole.amount, whole.labels[-2]))
    found = [working.derived(amount, operands) for amount in unstated]
    totals = _total_of_named(claim, cells) if not all(found) or not amounts_in(claim) else []
    lines += [*filter(None, found), *totals]
    if not cells:
        lines = working.worked_out(claim, " ".join(lead.text for lead in chosen))

    if len(unstated) != 1 or totals or any(found) or not (chosen and chosen[0].figure):
        return lines, {}
    [amount], cell = unstated, cells[0]
    written = restated(claim, amount, cell.value, cell.amount)
    if not written and amount.unit == units.PERCENT and share is not None:
        written = written_like(claim, amount, share)
    is_named = chosen[0].was_last or query.names_cell(cell) >= 0.5
    return lines, {amount.start: written} if written and is_named else {}


def _is_below(one: Figure, other: Figure) -> bool:
    return one.differs_in(other) == len(other.labels) - 2 and one.amount.unit == other.amount.unit


def _main(query: Query, chosen: Sequence[Lead], figures: Sequence[Figure]) -> Figure | None:
    """The dated cell that the claim is about, whose change it may speak of."""
    cells = [
        x.figure
        for x in chosen
        if x.figure and (x.stated or x.was_last or query.names_cell(x.figure) >= 0.5)
    ]
    if not cells or (dated := [cell for cell in cells if cell.has_own_time]):
        return dated[0] if cells else None
    first = cells[0]
    if first.amount.unit != units.PERCENT:
        return first if any(first.time) else None
    # A column of changes: the figures that changed stand beside it, under the same heading.
    row = [f for f in figures if f.has_own_time and first.differs_in(f) == len(first.labels) - 1]
    return max(row, key=lambda f: (len(f.series[-1] & first.series[-1]), f.time), default=None)


def is_its_change(query: Query, lead: Lead, figures: Sequence[Figure]) -> bool:
    pair = _two_times(query, lead.figure, figures) if lead.figure else None
    return bool(pair and not working.unstated(query.claim, amounts_in(working.change(*pair)[0])))


def _two_times(query: Query, main: Figure, figures: Sequence[Figure]) -> list[Figure] | None:
    """The cell, and the one of its series at another time that the claim names, or else before."""
    series = [f for f in figures if main.differs_in(f) is not None and f.series == main.series]
    series = [f for f in series if f.time != main.time and f.amount.unit == main.amount.unit]
    # A quarter is not set beside a year.
    series = [f for f in series if list(map(bool, f.time)) == list(map(bool, main.time))]
    years = Period.of(query.claim).years - main.period.years
    claimed = amounts_in(query.claim)
    named = [
        f for f in series if f.period.years & years or any(states(a, f.amount) for a in claimed)
    ]
    others = named or [figure for figure in series if figure.time < main.time]
    # A report sets a period beside the same one a year before.
    other = max(
        others,
        key=lambda f: (f.time[0] < main.time[0] and f.labels[0] == main.labels[0], f.time),
        default=None,
    )
    return sorted([main, other], key=lambda figure: figure.time) if other else None


def _name(cell: Figure, cells: Sequence[Figure]) -> str:
    """The label that tells it from the others."""
    parts = (cell.differs_in(other) for other in cells)
    return cell.labels[next((part for part in parts if part is not None), -2)]


def _total_of_named(claim: str, cells: Sequence[Figure]) -> list[str]:
    """Of the cells of one row or column that the claim names."""
    said = set(terms(claim))
    for first in cells:
        alike = [
            c
            for c in cells
            if c is first or (first.differs_in(c) is not None and c.time == first.time)
        ]
        names = [_name(cell, alike) for cell in alike]
        parts = [
            working.Operand(cell.value, cell.amount, name)
            for cell, name in zip(alike, names, strict=True)
            if said.issuperset(terms(name.rpartition(", ")[2]))
            and cell.amount.unit == first.amount.unit
        ]
        if len(parts) > 1:
            return [working.total(parts)]
    return []
