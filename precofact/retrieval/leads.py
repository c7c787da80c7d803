"""Ranks the statements of some documents against a claim, as a reader of the draft would.

A writer names the subject and the period once, so what stands before the claim counts too.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from precofact.language.figures import (
    Figure,
    Period,
    amounts_in,
    digits_of,
    figure_in,
    states,
    undated,
    without_amounts,
)
from precofact.language.terms import terms
from precofact.language.values.quantities import Quantity
from precofact.retrieval.evidence import Evidence

_BY_WORDS, _BY_DIGITS = 80, 24  # candidates, whose values are then read
_FADING = 0.75  # of each earlier part of the setting
_USUAL_CHARACTERS = 160  # a longer statement has more of any claim's words by chance
_STEM = 5  # letters that "Europe" and "European" share
# Beside the share of the claim's words that a statement has.
WEIGHTS = {
    "caption": 0.35,
    "heading": 0.3,
    "setting": 0.2,
    "passage": 0.5,
    "amount": 0.6,
    "label": 0.4,
    "year": 0.1,
    "month": 0.1,
    "same_column": 0.25,
    "same_source": 0.15,
}


@dataclass(frozen=True)
class Query:
    claim: str
    setting: tuple[str, ...] = ()  # nearest first

    @cached_property
    def period(self) -> Period:
        periods = [Period.of(text) for text in (self.claim, *self.setting)]
        dated = next((period for period in periods if period.years), periods[0])
        return Period(dated.years, periods[0].months or dated.months)

    @cached_property
    def _stems(self) -> set[str]:
        return {term[:_STEM] for term in terms(without_amounts(self.claim))}

    def names(self, words: Collection[str]) -> float:
        """The share of a label's terms that the claim has."""
        return sum(word[:_STEM] in self._stems for word in words) / max(1, len(words))

    def names_cell(self, figure: Figure) -> float:
        levels = (terms(undated(label.rpartition(", ")[2])) for label in figure.labels[-2:])
        return max(map(self.names, levels))


@dataclass(frozen=True)
class Lead:
    number: int  # among the evidence's statements
    document: int
    text: str
    score: float
    stated: frozenset[int]  # which of the claim's amounts it has
    was_last: bool = False  # the sentence before the claim gives its figure

    @property
    def figure(self) -> Figure | None:
        return figure_in(self.text)


def rank_statements(
    query: Query, evidence: Evidence, fits: Sequence[float], sources: Sequence[str | None]
) -> list[Lead]:
    """Best first. `fits` is how well a search liked each document, and `sources` its file."""
    index, statements = evidence.statement_index, evidence.statements
    documents = np.array([document for document, _, _ in statements])
    words = without_amounts(query.claim)
    own = evidence.label_index.weighted_coverage(words) * (1 - WEIGHTS["caption"])
    own += index.weighted_coverage(words) * WEIGHTS["caption"]
    earlier = (index.weighted_coverage(without_amounts(text)) for text in query.setting)
    around = sum(_FADING**at * shares for at, shares in enumerate(earlier))
    leaned_on = [own[first + s.context[-1]] if s.context else 0 for _, first, s in statements]
    lengths = np.array([len(statement.text) for _, _, statement in statements])
    rough = (own + WEIGHTS["setting"] * around) / np.maximum(1, lengths / _USUAL_CHARACTERS) ** 0.4
    rough += (
        WEIGHTS["heading"] * np.array(leaned_on) + WEIGHTS["passage"] * np.array(fits)[documents]
    )
    rough[[not s.text or s.text.startswith("# ") for _, _, s in statements]] = -np.inf

    anchors = [_anchor(text, query, evidence) for text in query.setting]
    anchor, last = next(filter(None, anchors), None), anchors[0] if anchors else None
    numbers = {*_best(rough, _BY_WORDS), *_with_its_digits(query.claim, evidence, rough)}
    numbers |= {last.number} if last else set()
    leads = []
    for number in sorted(numbers):
        lead = _lead(query.claim, evidence, number, rough[number])
        score = lead.score + _as_a_cell(query, lead, anchor.figure if anchor else None)
        if anchor and sources[lead.document] == sources[anchor.document]:
            score += WEIGHTS["same_source"]
        leads.append(replace(lead, score=score, was_last=bool(last and last.number == number)))
    return sorted(leads, key=lambda lead: -lead.score)


def _best(scores: np.ndarray, count: int) -> list[int]:
    return [
        at for at in np.argsort(-scores, kind="stable")[:count].tolist() if scores[at] > -np.inf
    ]


def _with_its_digits(text: str, evidence: Evidence, scores: np.ndarray) -> list[int]:
    """A rounded figure shares no word with the cell that it comes from."""
    patterns = list(filter(None, map(digits_of, amounts_in(text))))
    held = evidence.statement_index.holding(re.compile("|".join(patterns))) if patterns else []
    return [held[at] for at in _best(scores[held], _BY_DIGITS)]


def _lead(claim: str, evidence: Evidence, number: int, score: float) -> Lead:
    document, _, statement = evidence.statements[number]
    figure, claimed = figure_in(statement.text), amounts_in(claim)
    given = [figure.amount] if figure else amounts_in(statement.text) if claimed else ()
    stated = frozenset(at for at, own in enumerate(claimed) if any(states(own, g) for g in given))
    telling = [max(_telling(claim, claimed[at], other) for other in given) for at in stated]
    score += WEIGHTS["amount"] * (max(telling, default=0) + sum(telling)) / 2
    return Lead(number, document, statement.text, float(score), stated)


def _telling(claim: str, claimed: Quantity, found: Quantity) -> float:
    """A figure of one or two digits, or one that is only near, stands in many places by chance."""
    digits = re.sub(r"\D", "", claim[claimed.start : claimed.end]).strip("0")
    gap = abs(abs(found.stated.low) - abs(claimed.stated.low))
    is_rough = claimed.bound and gap > abs(claimed.stated.low) / 300
    return min(1, (len(digits) + 1) / 4) * (0.6 if is_rough else 1) * states(claimed, found)


def _anchor(earlier: str, query: Query, evidence: Evidence) -> Lead | None:
    """Where an earlier sentence has its figure from. The claim most likely goes on there."""
    scores = evidence.statement_index.weighted_coverage(without_amounts(earlier))
    leads = [
        _lead(earlier, evidence, n, scores[n]) for n in _with_its_digits(earlier, evidence, scores)
    ]
    period = query.period
    fitting = [
        x for x in leads if x.stated and not (x.figure and period.rules_out(x.figure.period))
    ]
    said = Query(earlier, query.setting)
    return max(
        fitting, key=lambda x: (bool(x.figure), x.score + _as_a_cell(said, x, None)), default=None
    )


def _as_a_cell(query: Query, lead: Lead, anchor: Figure | None) -> float:
    period, figure = query.period, lead.figure
    own = figure.period if figure else Period.of(lead.text)
    score = WEIGHTS["year"] * ((max(own.years, default=0) in period.years) - period.rules_out(own))
    score += WEIGHTS["month"] * bool(period.months & own.months)
    if figure:
        score += WEIGHTS["label"] * query.names_cell(figure)
        score += WEIGHTS["same_column"] * bool(anchor and anchor.labels[-1] == figure.labels[-1])
    return score
