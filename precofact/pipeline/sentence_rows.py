"""Puts what the stages found of one sentence together: it is skipped, passes, or has faults."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from precofact.language.exact import Mismatch, misquoted
from precofact.language.figures import misscaled
from precofact.language.terms import terms
from precofact.pipeline.bundle import Bundle
from precofact.pipeline.faults import (
    Stretch,
    at_the_value,
    deciding_statement,
    failing_words,
    fault_at,
)
from precofact.pipeline.review import review_reasons
from precofact.pipeline.score import SUPPORTED_FROM, probabilities_for
from precofact.pipeline.verdict_rows import NO_EVIDENCE, NOTHING_FOUND, combined_odds
from precofact.retrieval.evidence import evidence_of, merge_passages
from precofact.schema.cases import Case, Origin
from precofact.schema.checked import CheckedClaim, Fault, Skipped, SkipReason
from precofact.schema.labels import Label
from precofact.schema.verdicts import Span

_OPENS_QUOTATION = re.compile(r"[\"“‘«]")
_SURELY_WRONG = 0.05  # the score of what code finds at fault


@dataclass(frozen=True)
class Judged:
    claim: CheckedClaim
    faults: list[Fault] = field(default_factory=list)


@dataclass(frozen=True)
class _SureFault:
    words: list[Stretch]
    conflicts: bool
    source: Span | None = None


def judge_sentence(case: Case, prompt: str, bundle: Bundle) -> Judged | Skipped:
    origin = case.origin
    assert origin
    of_members = combined_odds(case, bundle) if case.opinions else None
    odds = of_members or (case.marks.odds if case.marks and case.has_evidence else [0.0, 1.0, 0.0])
    score = bundle.text_score.of(case, of_members) if case.has_evidence else 0.0
    if case.role != "asserts" and (score >= SUPPORTED_FROM or not case.has_evidence):
        return Skipped(start=origin.start, end=origin.end, reason=_reason(case, origin))

    if case.excerpt and not case.excerpt.on_subject:  # what is about something else refutes nothing
        odds = [odds[0], sum(odds[1:]), 0.0]
    if sure := _found_by_code(case, prompt):
        score, odds = (
            min(score, _SURELY_WRONG),
            [0.0, float(not sure.conflicts), float(sure.conflicts)],
        )
    probabilities = probabilities_for(score, odds)
    label = max(probabilities, key=probabilities.__getitem__)
    read = merge_passages(case.documents, case.passages)
    deciding, faults = _faults(case, label, read, sure)

    reasons = review_reasons(case, [max(score, 1 - score)], bundle.text_score.sure_from, ())
    warnings = _warnings(case)
    if miscited := bool(case.should_cite) and not faults:
        reasons.append("miscited")
        warnings.append(
            f"cites {list(origin.cited)}, but it is {list(case.should_cite)} that supports it"
        )
    claim = CheckedClaim(
        start=origin.start,
        end=origin.end,
        text=origin.written,
        claim=case.claim,
        score=score,
        label=label,
        probabilities=probabilities,
        passages=[deciding, *(s for s in read if s != deciding)] if deciding else read,
        aspects=case.aspects,
        conflict=case.conflict,
        working=case.excerpt.working if case.excerpt else None,
        miscited=miscited,
        needs_review=bool(reasons),
        review_reasons=reasons,
        warnings=warnings,
    )
    return Judged(claim, faults)


def _found_by_code(case: Case, prompt: str) -> _SureFault | None:
    if not case.has_evidence:
        return None
    if wrong := list(_misquoted(case, prompt)):
        source = _quoted(case, wrong)
        return _SureFault([(each.start, each.end) for each in wrong], bool(source), source)
    amounts = misscaled(case.claim, case.excerpt.text) if case.excerpt else []
    return _SureFault([(each.start, each.end) for each in amounts], True) if amounts else None


def _faults(
    case: Case, label: Label, read: list[Span], sure: _SureFault | None
) -> tuple[Span | None, list[Fault]]:
    """With the statement that decides the sentence."""
    failing = sure.words if sure else [] if label == Label.SUPPORT else failing_words(case)
    if label == Label.REFUTE and not sure:
        failing = sorted({at_the_value(case, read, stretch) for stretch in failing})
    deciding = (sure.source if sure else None) or deciding_statement(case, read, failing)
    if label == Label.NEUTRAL and deciding:
        comes_close = set(terms(case.claim)) & set(terms(deciding.text))
        deciding = deciding if comes_close else None
    faults: list[Fault] = []
    for stretch in failing:
        fault = fault_at(
            case, stretch, "conflict" if label == Label.REFUTE else "baseless", deciding
        )
        if faults and fault.start < faults[-1].end:
            faults[-1].end, faults[-1].suggestion = max(faults[-1].end, fault.end), None
        else:
            faults.append(fault)
    return deciding, faults


def _reason(case: Case, origin: Origin) -> SkipReason:
    """The model says that it asserts nothing, and its form tells what it is instead."""
    if case.role == "no_answer":
        return "no_answer"
    if origin.shape == "heading":
        return "heading"
    if origin.shape == "code":
        return "code"
    if case.claim.endswith(("?", ":")):
        return "question" if case.claim.endswith("?") else "lead_in"
    return "opinion" if case.role == "opinion" else "pleasantry"


def _misquoted(case: Case, prompt: str) -> Iterator[Mismatch]:
    if case.origin and case.origin.shape == "code":  # its quotation marks hold strings
        return
    not_asked = {(mismatch.start, mismatch.end) for mismatch in misquoted(case.claim, [prompt])}
    for mismatch in misquoted(case.claim, case.documents):
        # A search would find a quotation's words, but a code may stand in any other passage.
        is_quoted = _OPENS_QUOTATION.search(case.claim, 0, mismatch.start)
        is_sure = mismatch.document is not None or is_quoted or not case.searched
        if is_sure and any(
            start < mismatch.end and mismatch.start < end for start, end in not_asked
        ):
            yield mismatch


def _quoted(case: Case, mismatches: list[Mismatch]) -> Span | None:
    """The statement that has the words as they should be."""
    for near in mismatches:
        if near.document is not None:
            words = Span.of(case.documents, near.document, near.source_start, near.source_end + 1)
            for document, _, statement in evidence_of(case.documents).statements_in(words):
                return Span.of(case.documents, document, statement.start, statement.end)
    return None


def _warnings(case: Case) -> list[str]:
    if not case.has_evidence:
        return [NOTHING_FOUND if case.searched else NO_EVIDENCE]
    doubts = [f"{name}: {text}" for name, o in case.opinions.items() for text in o.warnings]
    return (
        doubts
        + [f"marker: {text}" for text in (case.marks.warnings if case.marks else ())]
        + case.warnings
    )
