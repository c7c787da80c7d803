"""From ranked statements to what a model reads: the few that decide, and the arithmetic on them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from textwrap import shorten

from precofact.language.figures import (
    Figure,
    Period,
    amounts_in,
    figure_in,
    states,
    without_amounts,
)
from precofact.language.tables import CellStatement
from precofact.language.terms import terms
from precofact.retrieval.arithmetic import arithmetic, is_its_change
from precofact.retrieval.evidence import Evidence
from precofact.retrieval.excerpts import ended, excerpt_of, with_context
from precofact.retrieval.leads import Lead, Query
from precofact.schema.cases import Excerpt

_CHARACTERS, _MOST_LEADS = 850, 5
_NEAR_BEST = 0.85  # of the best score, for a statement that brings nothing new
_FAR_BEHIND = {True: 0.45, False: 0.28}  # for a cell, and for prose, which may hold a second fact
_WORTH_ADDING = 0.12  # of the claim's words
_CAPTION_CHARACTERS = 100
_NEW_WEIGHT = 0.8  # of the share of the claim's words and amounts that a statement adds
_RIVALLED = 40  # leads
_IN_ITS_STEAD = (
    0.3  # for the cell that a claim names, where it gives the figure of the one beside it
)


def choose(query: Query, evidence: Evidence, leads: Sequence[Lead], is_complete: bool) -> Excerpt:
    """`is_complete` says that the evidence is all there is, and not what a search found."""
    figures = _figures_near(evidence, leads[:_RIVALLED])
    kept, displaced, in_its_stead = [], [], set()
    for lead in leads[:_RIVALLED]:
        rivals = _named_instead(query, lead.figure, figures) if lead.figure else []
        if rivals or _is_of_another_year(query, lead, leads):
            displaced += [lead] * bool(lead.stated)
            in_its_stead |= {*rivals} if lead.stated else set()
        else:
            kept.append(lead)
    kept = [replace(x, score=x.score + _IN_ITS_STEAD * (x.figure in in_its_stead)) for x in kept]
    kept.sort(key=lambda lead: -lead.score)
    chosen = _chosen(query, kept)
    named = any(x.figure and (x.stated or query.names_cell(x.figure) >= 0.5) for x in chosen)
    if last := [lead for lead in leads if lead.was_last and lead.figure and lead not in chosen]:
        # "That was 1% less" and "it is the larger" lean on the figure before.
        if not named and (amounts_in(query.claim) or not chosen):
            chosen = last + chosen[:2] * (not is_its_change(query, last[0], figures))
        elif named and not amounts_in(query.claim) and chosen[0].figure:
            chosen += last
    stated = {at for lead in chosen for at in lead.stated}
    displaced = [lead for lead in displaced if lead.stated - stated][:1]
    lines, instead = arithmetic(query, chosen, figures, bool(displaced), is_complete)
    notes = [
        f"The figure given is that of {'; '.join(x.figure.labels[-2:])}."
        for x in displaced
        if x.figure
    ]

    numbers = _with_context(query, evidence, chosen)
    best = max([1e-9, *(lead.score for lead in chosen)])
    return replace(
        excerpt_of(evidence, numbers),
        text=" ".join([*_wording(evidence, numbers), *lines]),
        leads=[(evidence.span_of(lead.number), lead.score / best) for lead in chosen],
        working=" ".join([*notes, *lines]) or None,
        instead=instead,
    )


def _figures_near(evidence: Evidence, leads: Sequence[Lead]) -> list[Figure]:
    """The cells in the leads' rows and columns."""
    cells = [lead.figure for lead in leads if lead.figure]
    labels, topics = (
        {label for cell in cells for label in cell.labels[-2:]},
        {cell.topic for cell in cells},
    )
    return [
        f for f in evidence.figures if f.topic in topics or not labels.isdisjoint(f.labels[-2:])
    ]


def _named_instead(query: Query, figure: Figure, figures: Sequence[Figure]) -> list[Figure]:
    """The cells of its row or its column that the claim names, where it does not name this one."""
    period, claimed = query.period, amounts_in(query.claim)

    def is_named(rival: Figure) -> bool:
        if figure.topic == rival.topic and figure.time != rival.time:
            return _fit(period, rival.period) > _fit(period, figure.period)
        if (part := figure.differs_in(rival)) is None:
            return False
        own, theirs = (set(terms(each.labels[part])) for each in (figure, rival))
        own, theirs = own - theirs, theirs - own
        return not query.names(own) and query.names(theirs) >= 0.5

    rivals = list(filter(is_named, figures))
    # Where the claim gives both figures, it compares them: "44.5%, up from 43.3%".
    others = [own for own in claimed if not states(own, figure.amount)]
    compares = len(others) < len(claimed) and any(
        states(own, f.amount) for own in others for f in rivals
    )
    return [] if compares else rivals


def _is_of_another_year(query: Query, lead: Lead, leads: Sequence[Lead]) -> bool:
    """Than the one that the claim itself names, and not there to be compared with that year's."""
    own = Period.of(query.claim)
    if not (lead.figure and own.rules_out(lead.figure.period)):
        return False
    in_year = (x for x in leads if x.figure and own.years & x.figure.period.years)
    return not (lead.stated and any(other.stated - lead.stated for other in in_year))


def _fit(asked: Period, given: Period) -> tuple[bool, bool]:
    return bool(asked.years & given.years), bool(asked.months & given.months)


def _chosen(query: Query, leads: Sequence[Lead]) -> list[Lead]:
    """Each next one is judged by what it adds, since a claim may need two places."""
    unmet: set[str | int] = {
        *terms(without_amounts(query.claim)),
        *range(len(amounts_in(query.claim))),
    }
    wanted, chosen, room = max(1, len(unmet)), list[Lead](), _CHARACTERS
    held: dict[Lead, set[str | int]] = {x: {*terms(x.text), *x.stated} for x in leads}
    waiting = [
        lead for lead in leads if lead.score >= _FAR_BEHIND[bool(lead.figure)] * leads[0].score
    ]
    while waiting and len(chosen) < _MOST_LEADS:
        best = max(waiting, key=lambda x: x.score + _NEW_WEIGHT * len(held[x] & unmet) / wanted)
        waiting.remove(best)
        new = held[best] & unmet
        adds = len(new) >= _WORTH_ADDING * wanted or bool(new & best.stated)
        if best.figure:  # the first cell that the claim names, even if prose has said it all
            adds = adds or (
                query.names_cell(best.figure) >= 0.5 and not any(x.figure for x in chosen)
            )
        else:
            adds = adds or best.score >= _NEAR_BEST * leads[0].score
        if not chosen or (
            adds and len(best.text) <= room and not any(_repeats(best, x) for x in chosen)
        ):
            chosen.append(best)
            unmet -= held[best]
            room -= len(best.text)
    return chosen


def _repeats(lead: Lead, other: Lead) -> bool:
    """A report gives one figure in several tables."""
    if lead.figure and other.figure:
        return (lead.figure.value, lead.figure.labels[-1]) == (
            other.figure.value,
            other.figure.labels[-1],
        )
    return lead.text == other.text


def _with_context(query: Query, evidence: Evidence, chosen: Sequence[Lead]) -> list[int]:
    numbers, said = [lead.number for lead in chosen], set(terms(query.claim))
    room = _CHARACTERS - sum(len(lead.text) for lead in chosen)
    for number in (n for x in chosen if not x.figure for n in with_context(evidence, x.number)):
        text = evidence.statements[number][2].text
        if number not in numbers and len(text) <= room and not figure_in(text):
            numbers.append(number)
            room -= len(text)
    corrections = [number for number, words in evidence.corrections.items() if said & words]
    return sorted({*numbers, *corrections[:2]})


def _wording(evidence: Evidence, numbers: Sequence[int]) -> Iterator[str]:
    """A caption is read once."""
    caption = None
    for text in dict.fromkeys(evidence.statements[number][2].text for number in numbers):
        figure = figure_in(text)
        text = str(CellStatement(figure.labels, figure.value)) if figure else text
        if figure and len(figure.labels) > 2 and figure.labels[0] == caption:
            text = text.partition("; ")[2]
        elif figure and len(figure.labels) > 2 and figure.has_own_time:
            short = shorten(figure.labels[0], _CAPTION_CHARACTERS, placeholder="")
            text = short + text.removeprefix(figure.labels[0])
        caption = figure.labels[0] if figure else None
        if text:
            yield ended(": ".join(text[2:].split(": ")[-2:]) if text.startswith("# ") else text)
