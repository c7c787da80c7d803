"""The stage that reads a lone claim's passages apart, and keeps those that take a side."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from precofact.models.judge import Judge
from precofact.pipeline.choosing import may_refute, may_support
from precofact.retrieval.evidence import evidence_of
from precofact.retrieval.excerpts import Excerpt, select_in_context
from precofact.schema.cases import Case
from precofact.schema.verdicts import Conflict

_PASSAGES, _SOURCE_TOKENS = 4, 160
_READ_TOGETHER = 2  # where none decides alone
_NEAR_BEST, _FAR_BEHIND = 0.9, 0.6  # a passage's fit, as a share of the best one's
_CERTAINTY = {True: 0.6, False: 0.9}  # to take a side, by whether it is near the best


def needs_weighing(case: Case) -> bool:
    return bool(case.matches)


def _closest(case: Case) -> Case:
    kept = [n for n, m in enumerate(case.matches) if m.fit >= _FAR_BEHIND and may_support(m)]
    parts: Any = {
        name: tuple(getattr(case, name)[number] for number in kept[:_PASSAGES])
        for name in ("documents", "provenance", "matches")
    }
    return replace(case, **parts)


def weigh_sources(judge: Judge, cases: Sequence[Case]) -> list[Case]:
    """Reads each passage apart. The best for the claim and the best against it go on."""

    def read(case: Case, document: str) -> Excerpt:
        count = judge.tokenizer.count
        return select_in_context(evidence_of((document,)), case.claim, _SOURCE_TOKENS, count, None)

    cases = list(map(_closest, cases))
    excerpts = [[read(case, document) for document in case.documents] for case in cases]
    pairs = [(e.text, case.claim) for case, own in zip(cases, excerpts, strict=True) for e in own]
    judged = iter(judge(pairs))
    return [
        _weighed(case, own, [next(judged) for _ in own])
        for case, own in zip(cases, excerpts, strict=True)
    ]


def _weighed(case: Case, excerpts: list[Excerpt], odds: list[np.ndarray]) -> Case:
    def sure_of(label: int) -> list[int]:
        return [
            n
            for n, m in enumerate(case.matches)
            if odds[n][label] >= _CERTAINTY[m.fit >= _NEAR_BEST]
        ]

    on_it = [number for number, match in enumerate(case.matches) if may_refute(match)]
    best = [number for number, match in enumerate(case.matches) if match.fit >= _NEAR_BEST]
    close = [number for number in best if number in on_it] or on_it[:1]
    supporting = sure_of(0)
    # One that is behind the best may dispute a supported claim, but does not refute it alone.
    refuting = [number for number in sure_of(-1) if number in (on_it if supporting else close)]
    undecided = [number for number in best if number in on_it or odds[number].argmax() == 0]
    kept = supporting[:1] + refuting[:1] or undecided[:_READ_TOGETHER]
    conflict = None
    if supporting and refuting:
        one, other = (
            [span.model_copy(update={"document": at}) for span in excerpts[number].passages]
            for at, number in enumerate(kept)
        )
        conflict = Conflict(supporting=one, refuting=other)
    return replace(
        case,
        documents=tuple(case.documents[number] for number in kept),
        provenance=tuple(case.provenance[number] for number in kept),
        matches=(),
        conflict=conflict,
    )
