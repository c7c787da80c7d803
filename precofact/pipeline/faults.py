"""Marks the words of a failing claim that fail, each with the sentence that decides it."""

import re
from collections.abc import Iterator

from precofact.language.terms import terms
from precofact.language.values.comparing import compare_values, find_telling_values
from precofact.retrieval.evidence import evidence_of
from precofact.schema.cases import Origin
from precofact.schema.checked import Fault
from precofact.schema.labels import Label
from precofact.schema.verdicts import Span, Verdict


def find_faults(
    text: str, origin: Origin, verdict: Verdict, documents: tuple[str, ...]
) -> list[Fault]:
    odds = verdict.probabilities
    closest = _closest(verdict.claim, documents, verdict.passages)
    if not odds or odds[Label.REFUTE] <= odds[Label.NEUTRAL]:
        return [Fault(start=origin.start, end=origin.end, kind="baseless", passage=closest)]
    words = text[origin.start : origin.end]
    differing = (
        list(_differing_values(words, closest))
        or list(_differing_answers(words, verdict, documents))
        or [(0, len(words), closest)]
    )
    faults: list[Fault] = []
    for start, end, passage in sorted(differing, key=lambda found: found[:2]):
        start, end = origin.start + start, origin.start + end
        if faults and start < faults[-1].end:
            faults[-1].end = max(faults[-1].end, end)
        else:
            faults.append(Fault(start=start, end=end, kind="conflict", passage=passage))
    return faults


def _differing_answers(
    words: str, verdict: Verdict, documents: tuple[str, ...]
) -> Iterator[tuple[int, int, Span | None]]:
    for aspect in verdict.aspects:
        if aspect.status == "differs" and aspect.evidence_span:
            # The claim has lost its emphasis and its line breaks.
            answer = r"[\s*_`]+".join(map(re.escape, aspect.claim_answer.split()))
            if found := re.search(rf"(?<!\w){answer}(?!\w)", words):
                yield *found.span(), _closest(verdict.claim, documents, [aspect.evidence_span])


def _differing_values(words: str, closest: Span | None) -> Iterator[tuple[int, int, Span | None]]:
    """Those that the closest sentence gives otherwise, and nowhere as the claim does."""
    given = find_telling_values(closest.text) if closest else []
    for value in find_telling_values(words):
        statuses = {compare_values(value, other) for other in given}
        cites = words[: value.start].endswith("[")
        if "differs" in statuses and "agrees" not in statuses and not cites:
            yield value.start, value.end, closest


def _closest(claim: str, documents: tuple[str, ...], within: list[Span]) -> Span | None:
    """The statement there that has most of the claim's words, if any has one."""
    evidence, wanted = evidence_of(documents), set(terms(claim))
    shared = {
        (document, statement.start, statement.end): len(wanted & set(terms(statement.text)))
        for span in within
        for document, _, statement in evidence.statements_in(span)
        if not statement.text.startswith("# ")  # a heading has the subject's words, and no more
    }
    best = max(shared, key=shared.__getitem__, default=None)
    return Span.of(documents, *best) if best and shared[best] else None
