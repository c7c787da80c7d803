"""The paper's first phase: each question is asked of the claim and of the evidence."""

from collections.abc import Sequence
from dataclasses import replace

from precofact.models.aspects.agreement import claim_guess_stands, guess_stands
from precofact.models.aspects.questions import kind_of
from precofact.models.aspects.reader import Answer, ExtractiveReader, Query, Reader
from precofact.schema import spec
from precofact.schema.cases import Case
from precofact.schema.verdicts import Aspect


def load_reader(settings: spec.Reader | spec.PromptedReader, fast: bool) -> Reader:
    """A reader that answers a repeated query once."""
    read: Reader
    if isinstance(settings, spec.PromptedReader):
        from precofact.models.aspects.prompted_reader import PromptedReader

        read = PromptedReader(settings)
    else:
        read = ExtractiveReader(settings, fast)

    def read_distinct(queries: Sequence[Query]) -> list[Answer]:
        distinct = list(dict.fromkeys(queries))
        answers = dict(zip(distinct, read(distinct), strict=True)) if distinct else {}
        return [answers[query] for query in queries]

    return read_distinct


def answer(read: Reader, cases: Sequence[Case]) -> list[Case]:
    """Their aspects stay "unanswered" until they are compared."""
    queries = [
        query
        for case in cases
        for question in case.questions
        for query in (
            Query(question, (case.claim,), read_all=True),
            Query(question, case.documents),
        )
    ]
    answers = iter(read(queries))
    return [_answered(c, [(next(answers), next(answers)) for _ in c.questions]) for c in cases]


def _answered(case: Case, pairs: list[tuple[Answer, Answer]]) -> Case:
    aspects = [_aspect(case, q, *pair) for q, pair in zip(case.questions, pairs, strict=True)]
    warnings = {f"reader: {given.warning}" for pair in pairs for given in pair if given.warning}
    return replace(
        case,
        claim_answers=[aspect.claim_answer for aspect in aspects],
        evidence_answers=[aspect.evidence_answer for aspect in aspects],
        aspects=aspects,
        warnings=case.warnings + sorted(warnings),
    )


def _aspect(case: Case, question: str, claimed: Answer, found: Answer) -> Aspect:
    asks_value = kind_of(question) in ("when", "how many", "how")
    if claimed.guess and asks_value and claim_guess_stands(case.claim, question, claimed.guess):
        claimed = replace(claimed, span=claimed.guess)
    if claimed.span and found.guess and guess_stands(case, question, claimed.span, found.guess):
        found = replace(found, span=found.guess)
    return Aspect(
        kind=kind_of(question),
        question=question,
        claim_answer=claimed.text,
        evidence_answer=found.text,
        claim_span=claimed.span,
        evidence_span=found.span,
        status="unanswered",
    )
