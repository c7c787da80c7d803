"""The stages that find a claim's evidence in an index, and keep what bears on it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from precofact.language.terms import terms
from precofact.models.judge import Judge
from precofact.pipeline import finding
from precofact.retrieval.evidence import evidence_of
from precofact.retrieval.excerpts import Excerpt, select_in_context
from precofact.retrieval.index.search import Hit, Index
from precofact.retrieval.subjects import on_subject
from precofact.schema.cases import Case, Match
from precofact.schema.verdicts import Conflict

_DOCUMENTS, _EACH, _PASSAGES = 4, 3, 4
_SOURCE_TOKENS = 160
_READ_TOGETHER = 2  # where none decides alone
_NEAR_BEST, _FAR_BEHIND = 0.9, 0.6  # a hit's score, as a share of the best one's
_CERTAINTY = {True: 0.6, False: 0.9}  # to take a side, by whether it is near the best
# A hit needs this share of the claim's words, or this cosine. Unrelated text seldom seems to
# support a claim, but it often seems to refute one.
_TO_SUPPORT, _TO_REFUTE = (0.25, 0.25), (0.4, 0.5)


def find_sources(index: Index, cases: Sequence[Case]) -> list[Case]:
    found = finding.search(index, [case.claim for case in cases], _DOCUMENTS, _EACH)
    return [_with_sources(index, case, hits) for case, hits in zip(cases, found, strict=True)]


def _with_sources(index: Index, case: Case, hits: list[Hit]) -> Case:
    wanted = set(terms(case.claim))

    def reaches(hit: Hit, words: float, cosine: float) -> bool:
        shared = len(wanted.intersection(terms(hit.passage.text)))
        return shared >= words * len(wanted) or (hit.cosine or 0) >= cosine

    # Copies of one file would crowd out a source that disagrees.
    first = {hit.passage.text: hit for hit in reversed(hits)}
    kept = [
        hit
        for hit in hits
        if first[hit.passage.text] is hit
        and hit.score >= _FAR_BEHIND * hits[0].score
        and reaches(hit, *_TO_SUPPORT)
    ][:_PASSAGES]
    return replace(
        case,
        documents=tuple(hit.passage.text for hit in kept),
        provenance=tuple(hit.passage.provenance for hit in kept),
        matches=tuple(
            Match(hit.score >= _NEAR_BEST * hits[0].score, holds and reaches(hit, *_TO_REFUTE))
            for hit, holds in zip(kept, on_subject(index, case.claim, kept), strict=True)
        ),
        searched=True,
    )


def needs_weighing(case: Case) -> bool:
    return len(case.matches) > 1 or any(not match.on_subject for match in case.matches)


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
    def sure_of(label: int) -> list[int]:
        return [n for n, m in enumerate(case.matches) if odds[n][label] >= _CERTAINTY[m.near_best]]

    on_it = [number for number, match in enumerate(case.matches) if match.on_subject]
    best = [number for number, match in enumerate(case.matches) if match.near_best]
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
