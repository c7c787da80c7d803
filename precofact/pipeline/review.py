"""Why a person should look at a verdict before acting on it."""

from collections.abc import Collection, Sequence
from typing import get_args

import numpy as np

from precofact.language.english import is_english
from precofact.language.statements import correction_in
from precofact.language.terms import terms
from precofact.retrieval.evidence import evidence_of, join_passages
from precofact.schema.cases import Case
from precofact.schema.labels import LABELS, Label
from precofact.schema.verdicts import Reason, Span, Status

_MATTERS = 0.75  # of the claim's words, in a statement that no member read


def review_reasons(
    case: Case, odds: Sequence[float] | None, review_below: float, review_on: Collection[Reason]
) -> list[Reason]:
    """`review_on` holds those that a recipe may leave out, and has not."""
    read, is_cut = case.passages, bool(case.marks and case.marks.warnings)
    holds: dict[Reason, bool] = {
        "sources_conflict": case.conflict is not None,
        "not_english": not (is_english(case.claim) and is_english(join_passages(read))),
        "evidence_left_out": "evidence_left_out" in review_on and _left_out(case, read),
        "source_corrected": _corrected(case.claim, read),
        "member_warning": is_cut or any(opinion.warnings for opinion in case.opinions.values()),
        "nothing_found": case.searched and not case.has_evidence,
    }
    found = [reason for reason in holds if holds[reason]]
    return with_odds(found, [a.status for a in case.aspects], odds, review_below, review_on)


def with_odds(
    reasons: Collection[Reason],
    statuses: Sequence[Status],
    odds: Sequence[float] | None,
    review_below: float,
    review_on: Collection[Reason],
) -> list[Reason]:
    """`reasons`, with those that turn on the probabilities decided anew."""
    label = LABELS[int(np.argmax(odds))] if odds else None
    decided: dict[Reason, bool] = {
        "unsure": not odds or max(odds) < review_below,
        "aspects_contradict": "aspects_contradict" in review_on and _contradict(statuses, label),
    }
    return [reason for reason in get_args(Reason) if decided.get(reason, reason in reasons)]


def _contradict(statuses: Sequence[Status], label: Label | None) -> bool:
    if label == Label.REFUTE:  # a question or two may well miss what is wrong
        return len(statuses) > 2 and set(statuses) == {"agrees"}
    return label == Label.SUPPORT and "differs" in statuses


def _corrected(claim: str, read: Sequence[Span]) -> bool:
    """Models read both what was withdrawn and what replaced it, and are sure of either."""
    noticed = {term for passage in read for term in terms(correction_in(passage.text))}
    return not noticed.isdisjoint(terms(claim))


def _left_out(case: Case, read: Sequence[Span]) -> bool:
    if not read:  # the members read only answers
        return False
    evidence, seen = evidence_of(case.documents), join_passages(read)
    close = np.flatnonzero(evidence.statement_index.coverage(case.claim) >= _MATTERS)
    return any(
        case.documents[document][statement.start : statement.end] not in seen
        for document, _, statement in map(evidence.statements.__getitem__, close)
    )
