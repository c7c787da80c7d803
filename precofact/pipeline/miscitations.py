"""Finds claims that cite one source, where it is another that supports them.

Nobody trusts a checker that faults a right citation, so every doubt goes the text's way.
"""

from collections.abc import Sequence
from dataclasses import replace

from precofact.language.citations import cited_names, named_by, numbered_as
from precofact.models.judge import Judge
from precofact.retrieval.evidence import evidence_of
from precofact.retrieval.excerpts import select_in_context
from precofact.schema.cases import Case, Provenance
from precofact.schema.conversation import is_message

_SOURCE_TOKENS = 160
_MOST_SOURCES = 4  # that are read alone, of those cited and again of the rest
_SUPPORTS = 0.5


def cites_some(case: Case) -> bool:
    """With one document there is no other to cite, and a search keeps too few to tell."""
    return len(case.documents) > 1 and not case.searched and bool(_cited(case))


def find_miscited(judge: Judge, cases: Sequence[Case]) -> list[Case]:
    return [_with_rivals(judge, case) for case in cases]


def _with_rivals(judge: Judge, case: Case) -> Case:
    assert case.origin
    cited, coverage = _cited(case), _coverage(case)
    meant = sorted((coverage.keys() & cited) | _also_meant(case, case.origin.cited))
    # Where a source that is meant holds as much of the claim, the judge's doubt is not enough.
    bar = max((coverage[number] for number in meant), default=0)
    ranked = sorted(coverage, key=lambda number: -coverage[number])
    if not (rivals := [number for number in ranked[:_MOST_SOURCES] if coverage[number] > bar]):
        return case
    closest = [number for number in ranked if number in meant][:_MOST_SOURCES]
    if any(_supports(judge, case, [meant, *([n] for n in closest if len(meant) > 1)])):
        return case
    found = _supports(judge, case, [[number] for number in rivals])
    instead = tuple(sorted(number for number, yes in zip(rivals, found, strict=True) if yes))
    return replace(case, origin=replace(case.origin, cited=cited), should_cite=instead)


def _provenance(case: Case) -> tuple[Provenance, ...]:
    return case.provenance or (Provenance(None),) * len(case.documents)


def _cited(case: Case) -> tuple[int, ...]:
    """Positions from 1. Nothing, if a name is unknown here or the numbers start from 0."""
    if not case.origin or 0 in case.origin.cited:
        return ()
    names = cited_names(case.origin.written)
    named = [named_by(name, case.documents, _provenance(case)) for name in names]
    numbers = [*case.origin.cited, *(number for own in named for number in own)]
    return tuple(dict.fromkeys(numbers)) if all(named) else ()


def _also_meant(case: Case, numbers: tuple[int, ...]) -> set[int]:
    """Those that go by one of the numbers; and messages, which may hold sources of their own."""
    sources = zip(case.documents, _provenance(case), strict=True)
    return {
        at
        for at, (document, known) in enumerate(sources, 1)
        if is_message(known.source) or (numbers and numbered_as(document, known) & set(numbers))
    }


def _coverage(case: Case) -> dict[int, float]:
    """For each source, the most of the claim's words that one of its statements holds."""
    evidence = evidence_of(case.documents)
    best = dict.fromkeys(range(1, len(case.documents) + 1), 0.0)
    shares = evidence.statement_index.coverage(case.claim)
    for at in shares.nonzero()[0]:
        number = evidence.statements[at][0] + 1
        best[number] = max(best[number], shares[at])
    return best


def _supports(judge: Judge, case: Case, groups: list[list[int]]) -> list[bool]:
    pairs = [(_read(judge, case, numbers), case.claim) for numbers in groups]
    odds = judge(pairs)[:, 0]
    return [bool(text) and p >= _SUPPORTS for (text, _), p in zip(pairs, odds, strict=True)]


def _read(judge: Judge, case: Case, numbers: list[int]) -> str:
    sources = tuple(case.documents[number - 1] for number in numbers)
    if not any(map(str.strip, sources)):
        return ""
    count = judge.tokenizer.count
    return select_in_context(evidence_of(sources), case.claim, _SOURCE_TOKENS, count, None).text
