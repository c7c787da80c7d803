"""Decides whether the claim's answer and the evidence's say the same."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from precofact.answering.quantities import compare_quantities, in_full
from precofact.encoders.nli import CrossEncoder
from precofact.evidence.selection import evidence_of
from precofact.evidence.terms import terms
from precofact.recipes import schema
from precofact.records import Case, Conflict, Span, Status

_STATUSES: list[Status] = ["agrees", "unanswered", "differs"]  # in the order of the labels
_TURNS_MEANING = re.compile(r"\b(?:no|not|never|non|without|before|after|under|over)\b|n't", re.I)
_MAX_TOKENS = 512
_NEARBY, _GUESS_COVERAGE = 200, 0.25  # characters either side; share of the question's words

CONFLICT_CERTAINTY = 0.9
_CONFLICT_COVERAGE = 0.5  # NLI models see contradictions in text about something else
_CONFLICT_SENTENCES = 4
_CONFLICT_DOCUMENTS = 16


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
    if status := compare_quantities(pair.claimed, pair.found):
        return status
    if pair.claimed.casefold() == pair.found.casefold():
        return "agrees"
    claimed, found = set(terms(pair.claimed)), set(terms(pair.found))
    turns = [set(_TURNS_MEANING.findall(text.lower())) for text in (pair.claimed, pair.found)]
    if not claimed or not found or turns[0] != turns[1]:
        return None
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
    status = plain_status(AnswerPair.of(case, question, claimed, guess))
    return on_subject and status in ("agrees", "differs")


class Judge:
    def __init__(self, settings: schema.Judge, fast: bool) -> None:
        self._settings = settings
        self._fast = fast

    @cached_property
    def model(self) -> CrossEncoder:
        return CrossEncoder(self._settings.model, self._fast)

    def _entails(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        if not pairs:
            return np.empty((0, 3))
        tokenizer = self.model.tokenizer
        half = (min(tokenizer.max_length or _MAX_TOKENS, _MAX_TOKENS) - 4) // 2
        return self.model.probabilities(
            [tokenizer.pair(tokenizer.ids(a)[:half], tokenizer.ids(b)[:half]) for a, b in pairs]
        )

    def statuses(self, pairs: Sequence[AnswerPair]) -> list[Status]:
        plain = [plain_status(pair) for pair in pairs]
        unsettled = [pair for pair, status in zip(pairs, plain, strict=True) if status is None]
        statements = [(f"{p.question} {p.found}", f"{p.question} {p.claimed}") for p in unsettled]
        judged = iter(self._entails(statements).argmax(1))
        return [status or _STATUSES[next(judged)] for status in plain]

    def conflicts(self, cases: Sequence[Case]) -> list[Conflict | None]:
        """Reads the sentences closest to the claim one by one, to see if they take sides."""
        sentences = [_closest_sentences(case) for case in cases]
        pairs = [
            (sentence.text, case.claim)
            for case, found in zip(cases, sentences, strict=True)
            for sentence in found
        ]
        certain = iter(self._entails(pairs) >= CONFLICT_CERTAINTY)
        conflicts = []
        for found in sentences:
            sides = [(sentence, next(certain)) for sentence in found]
            supporting = [sentence for sentence, (supports, _, _) in sides if supports]
            refuting = [sentence for sentence, (_, _, refutes) in sides if refutes]
            both = supporting and refuting
            conflicts.append(Conflict(supporting=supporting, refuting=refuting) if both else None)
        return conflicts


def _closest_sentences(case: Case) -> list[Span]:
    """The few closest of all, and each document's closest. One alone cannot conflict."""
    evidence = evidence_of(case.documents)
    coverage = evidence.coverage(case.claim)
    ranked = np.argsort(-coverage, kind="stable")
    close = ranked[coverage[ranked] >= _CONFLICT_COVERAGE].tolist()
    best_of_document: dict[int, int] = {}
    for number in close:
        best_of_document.setdefault(evidence.sentences[number][0], number)
    chosen = {*close[:_CONFLICT_SENTENCES], *[*best_of_document.values()][:_CONFLICT_DOCUMENTS]}
    return [evidence.span(number) for number in sorted(chosen)] if len(chosen) > 1 else []
