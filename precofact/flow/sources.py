"""The stages that find a claim's evidence in an index, and keep what bears on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from precofact.answering.judge import Judge
from precofact.cases import Case
from precofact.evidence.context import Excerpt, select_in_context
from precofact.evidence.selection import evidence_of
from precofact.evidence.terms import terms
from precofact.index.search import Hit, Index
from precofact.index.subjects import on_subject
from precofact.records import Conflict

_DOCUMENTS, _EACH, _PASSAGES = 4, 3, 4
_SOURCE_TOKENS = 160
_CERTAINTY = 0.6
_READ_TOGETHER = 2  # where none decides alone


@dataclass(frozen=True)
class _Bar:
    """A hit needs one of the first two, and the third."""

    words: float  # the share of the claim's that it has
    cosine: float
    score: float  # as a share of the best hit's

    def passes(self, hit: Hit, claim: str, best: Hit) -> bool:
        wanted = set(terms(claim))
        shared = len(wanted.intersection(terms(hit.passage.text)))
        related = shared >= self.words * len(wanted) or (hit.cosine or 0) >= self.cosine
        return related and hit.score >= self.score * best.score


# Unrelated text seldom seems to support a claim, but it often seems to refute one.
_TO_SUPPORT, _TO_REFUTE = _Bar(0.25, 0.25, 0.6), _Bar(0.4, 0.5, 0.75)


def find_sources(index: Index, cases: Sequence[Case]) -> list[Case]:
    found = index.search([case.claim for case in cases], _DOCUMENTS, _EACH)
    return [_with_sources(index, case, hits) for case, hits in zip(cases, found, strict=True)]


def _with_sources(index: Index, case: Case, hits: list[Hit]) -> Case:
    # Copies of one file would crowd out a source that disagrees.
    first = {hit.passage.text: hit for hit in reversed(hits)}
    kept = [
        (hit.passage, holds and _TO_REFUTE.passes(hit, case.claim, hits[0]))
        for hit, holds in zip(hits, on_subject(index, case.claim, hits), strict=True)
        if first[hit.passage.text] is hit and _TO_SUPPORT.passes(hit, case.claim, hits[0])
    ][:_PASSAGES]
    return replace(
        case,
        documents=tuple(passage.text for passage, _ in kept),
        provenance=tuple(passage.provenance for passage, _ in kept),
        near_misses=tuple(number for number, (_, close) in enumerate(kept) if not close),
        searched=True,
    )


def needs_weighing(case: Case) -> bool:
    return case.searched and (len(case.documents) > 1 or bool(case.near_misses))


def weigh_sources(judge: Judge, cases: Sequence[Case]) -> list[Case]:
    """Reads each passage apart. The best for the claim and the best against it go on."""

    def read(case: Case, document: str) -> Excerpt:
        count = judge.tokenizer.count
        return select_in_context(evidence_of((document,)), case.claim, _SOURCE_TOKENS, count, None)

    excerpts = [[read(case, document) for document in case.documents] for case in cases]
    pairs = [(e.text, case.claim) for case, own in zip(cases, excerpts, strict=True) for e in own]
    judged = iter(judge(pairs))
    return [
        _weighed(case, own, [next(judged) for _ in own])
        for case, own in zip(cases, excerpts, strict=True)
    ]


def _weighed(case: Case, excerpts: list[Excerpt], odds: list[np.ndarray]) -> Case:
    close = [number for number in range(len(odds)) if number not in case.near_misses]
    supporting = [number for number, found in enumerate(odds) if found[0] >= _CERTAINTY]
    refuting = [number for number in close if odds[number][-1] >= _CERTAINTY]
    kept = supporting[:1] + refuting[:1] or close[:_READ_TOGETHER]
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
        near_misses=(),
        conflict=conflict,
    )
