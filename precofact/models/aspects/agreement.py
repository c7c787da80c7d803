"""Decides whether the claim's answer and the evidence's say the same."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from precofact.language.sentences import split_sentences
from precofact.language.terms import terms
from precofact.language.values.statuses import (
    compare_answers,
    find_telling_values,
    in_full,
    is_time,
)
from precofact.models.judge import Judge
from precofact.schema.cases import Case
from precofact.schema.verdicts import Aspect, Span, Status

_STATUSES: list[Status] = ["agrees", "unanswered", "differs"]  # in the order of the labels
_TURNS_MEANING = re.compile(r"\b(?:no|not|never|non|without|before|after|under|over)\b|n't", re.I)
# These make another place of a name: West Virginia is not Virginia, nor New York York.
_ANOTHER_PLACE = re.compile(r"\b(?:(?:North|South|East|West)(?:ern)?|New|Equatorial) (?=[A-Z])")
_NEARBY, _GUESS_COVERAGE = 200, 0.25  # characters either side; share of the question's words
_ON_SUBJECT = 0.5  # of the question's words, in the sentence that gives another answer


@dataclass(frozen=True)
class AnswerPair:
    question: str
    claimed: str
    found: str

    @classmethod
    def of(cls, case: Case, question: str, claimed: Span, found: Span) -> "AnswerPair":
        return cls(
            question,
            in_full(case.claim, claimed.start, claimed.end),
            in_full(case.documents[found.document], found.start, found.end),
        )


def plain_status(pair: AnswerPair) -> Status | None:
    """The status, where it takes no model to tell."""
    if status := compare_answers(pair.claimed, pair.found):
        return status
    if pair.claimed.casefold() == pair.found.casefold():
        return "agrees"
    claimed, found = set(terms(pair.claimed)), set(terms(pair.found))
    turns = [set(_TURNS_MEANING.findall(text.lower())) for text in (pair.claimed, pair.found)]
    if not claimed or not found or turns[0] != turns[1]:
        return None
    places = [set(_ANOTHER_PLACE.findall(text)) for text in (pair.claimed, pair.found)]
    if places[0] != places[1] and claimed ^ found <= set(terms("".join(places[0] ^ places[1]))):
        return "differs"
    # A shorter form of a name is that name, but "May 2019" does not confirm "3 May 2019".
    shorter_name = (
        found <= claimed and pair.claimed.istitle() and not re.search(r"\d", pair.claimed)
    )
    return "agrees" if claimed <= found or shorter_name else None


def guess_stands(case: Case, question: str, claimed: Span, guess: Span) -> bool:
    """Whether to use a span that the reader preferred to withhold.

    Readers learn to decline a question with a false premise, which is what a false claim yields.
    The span stands if the text around it is on the question's subject, and it compares plainly.
    """
    nearby = case.documents[guess.document][max(0, guess.start - _NEARBY) : guess.end + _NEARBY]
    asked = set(terms(question))
    on_subject = len(asked & set(terms(nearby))) >= _GUESS_COVERAGE * len(asked)
    pair = AnswerPair.of(case, question, claimed, guess)
    # A year also reads as a number, but a reader that declined did not take it for one.
    alike = _has_time(pair.claimed) == _has_time(pair.found)
    return on_subject and alike and plain_status(pair) in ("agrees", "differs")


def _has_time(answer: str) -> bool:
    return any(map(is_time, find_telling_values(answer)))


def claim_guess_stands(claim: str, question: str, guess: Span) -> bool:
    """Readers also decline very short texts. A value stands if the claim has all that is asked."""
    asked = set(terms(re.sub(r"(?i)\bhow \w+", "", question)))
    return asked <= set(terms(claim)) and bool(find_telling_values(guess.text))


def can_compare(case: Case) -> bool:
    return any(aspect.claim_span and aspect.evidence_span for aspect in case.aspects)


def compare_aspects(judge: Judge, cases: Sequence[Case]) -> list[Case]:
    pairs = {
        (row, column): AnswerPair.of(case, aspect.question, aspect.claim_span, aspect.evidence_span)
        for row, case in enumerate(cases)
        for column, aspect in enumerate(case.aspects)
        if aspect.claim_span and aspect.evidence_span
    }
    statuses = {at: plain_status(pair) for at, pair in pairs.items()}
    unsettled = {at: pairs[at] for at, status in statuses.items() if status is None}
    asked = [(f"{p.question} {p.found}", f"{p.question} {p.claimed}") for p in unsettled.values()]
    statuses |= {
        at: _STATUSES[best] for at, best in zip(unsettled, judge(asked).argmax(1), strict=True)
    }

    # A value that differs may be something else's. Where the words leave that open, ask.
    doubted = {
        (row, column): (context, cases[row].claim)
        for (row, column), status in statuses.items()
        if status == "differs" and (context := _doubtful(cases[row], cases[row].aspects[column]))
    }
    for at, best in zip(doubted, judge(list(doubted.values())).argmax(1), strict=True):
        statuses[at] = "differs" if _STATUSES[best] == "differs" else "unanswered"

    def compared(row: int, column: int, aspect: Aspect) -> Aspect:
        return aspect.model_copy(update={"status": statuses.get((row, column), aspect.status)})

    return [
        replace(case, aspects=[compared(row, *placed) for placed in enumerate(case.aspects)])
        for row, case in enumerate(cases)
    ]


def _doubtful(case: Case, aspect: Aspect) -> str | None:
    """The text up to the evidence's answer, if its own sentence has little of the question."""
    found = aspect.evidence_span
    assert found
    origin = max(0, found.start - 2 * _NEARBY)
    text = case.documents[found.document][origin : found.end + _NEARBY]
    spans = [span for span in split_sentences(text) if origin + span[0] < found.end]
    asked = set(terms(aspect.question))
    if len(asked & set(terms(text[slice(*spans[-1])]))) > _ON_SUBJECT * len(asked):
        return None
    return text[spans[-3:][0][0] : spans[-1][1]]
