"""Finds parts of the evidence that disagree with each other about the claim."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from precofact.models.judge import Judge
from precofact.retrieval.evidence import evidence_of, merge_passages
from precofact.retrieval.excerpts import select_in_context
from precofact.schema.cases import Case, Excerpt
from precofact.schema.verdicts import Conflict, Span

_CERTAINTY = 0.9  # for a sentence that is read alone
_SOURCE_CERTAINTY = 0.6  # for a source, which is read with its context
_COVERAGE = 0.5  # NLI models see contradictions in text about something else
_SENTENCES, _DOCUMENTS = 4, 16  # the closest of all, and of so many documents
_SOURCES, _SOURCE_TOKENS = 8, 96
_PARAPHRASES = 0.45  # the cosine of a source that shares no word with the claim


def may_conflict(case: Case) -> bool:
    if case.searched and case.excerpt:
        return bool(case.excerpt.sides)
    if case.searched and len(case.documents) > 1:  # they have been weighed apart already
        return False
    return len(case.documents) > 1 or bool(_closest_sentences(case))


def find_conflicts(judge: Judge, cases: Sequence[Case], meaning: str | None = None) -> list[Case]:
    """Reads the parts closest to the claim one by one, to see if they take sides."""
    parts = [_parts(judge, case, meaning) for case in cases]
    pairs = [
        (part.text, c.claim) for c, found in zip(cases, parts, strict=True) for part, _ in found
    ]
    judged = iter(judge(pairs))
    weighed = []
    for case, found in zip(cases, parts, strict=True):
        sides: list[list[Span]] = [[], [], []]  # by label
        for part, certainty in found:
            odds = next(judged)
            if odds.max() >= certainty:
                sides[odds.argmax()] += part.passages
        supporting, _, refuting = sides
        # A source that was read whole and by sentence would be quoted twice, or on both sides.
        refuting = merge_passages(case.documents, _apart_from(supporting, refuting))
        supporting = merge_passages(case.documents, _apart_from(refuting, supporting))
        conflict = Conflict(supporting=supporting, refuting=refuting)
        weighed.append(replace(case, conflict=conflict if supporting and refuting else None))
    return weighed


def _apart_from(others: list[Span], spans: list[Span]) -> list[Span]:
    def holds(span: Span, other: Span) -> bool:
        return (
            span.document == other.document and span.start <= other.start and other.end <= span.end
        )

    return [span for span in spans if not any(holds(span, other) for other in others)]


def _parts(judge: Judge, case: Case, meaning: str | None) -> list[tuple[Excerpt, float]]:
    """Each with how sure the judge must be of it."""
    if case.searched and case.excerpt:
        sources, sentences = [side.document for side in case.excerpt.sides], []
    else:
        sources = _closest_sources(case, meaning) if judge.settings.by_source else []
        sentences = _closest_sentences(case)
    whole = sources if len(sources) > 1 else []
    # A source with several close sentences may disagree with itself, so they are read apart too.
    counts = Counter(span.document for span in sentences)
    apart = [s for s in sentences if s.document not in whole or counts[s.document] > 1]
    parts = [(Excerpt(span.text, [span]), _CERTAINTY) for span in apart]
    for document in whole:
        source = evidence_of((case.documents[document],))
        read = select_in_context(source, case.claim, _SOURCE_TOKENS, judge.tokenizer.count, None)
        passages = [span.model_copy(update={"document": document}) for span in read.passages]
        parts.append((Excerpt(read.text, passages), _SOURCE_CERTAINTY))
    return parts


def _closest_sources(case: Case, meaning: str | None) -> list[int]:
    """Those whose closest sentence has most of the claim's words, and then those that mean it."""
    evidence = evidence_of(case.documents)
    coverage = evidence.sentence_index.coverage(case.claim)
    ranked = np.argsort(-coverage, kind="stable")[: np.count_nonzero(coverage)]
    sources = [*dict.fromkeys(evidence.sentences[number][0] for number in ranked)]
    others = [at for at, text in enumerate(case.documents) if at not in sources and text.strip()]
    if meaning and others and len(case.documents) > 1 and len(sources) < _SOURCES:
        from precofact.models.encoders.meaning import sentence_encoder

        texts = [case.documents[at][:1000] for at in others[:_DOCUMENTS]]
        cosines = sentence_encoder(meaning).similarities(case.claim, texts)
        sources += [
            at for at, cosine in zip(others, cosines, strict=False) if cosine >= _PARAPHRASES
        ]
    return sorted(sources[:_SOURCES])


def _closest_sentences(case: Case) -> list[Span]:
    """The few closest of all, and each document's closest. One alone cannot conflict."""
    evidence = evidence_of(case.documents)
    coverage = evidence.sentence_index.coverage(case.claim)
    ranked = np.argsort(-coverage, kind="stable")
    close = ranked[coverage[ranked] >= _COVERAGE].tolist()
    best_of_document: dict[int, int] = {}
    for number in close:
        best_of_document.setdefault(evidence.sentences[number][0], number)
    chosen = {*close[:_SENTENCES], *[*best_of_document.values()][:_DOCUMENTS]}
    return [evidence.span(number) for number in sorted(chosen)] if len(chosen) > 1 else []
