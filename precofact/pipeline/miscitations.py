"""Finds claims that cite one source, where it is another that supports them."""

from collections.abc import Sequence
from dataclasses import replace

from precofact.models.judge import Judge
from precofact.retrieval.evidence import evidence_of
from precofact.retrieval.excerpts import select_in_context
from precofact.schema.cases import Case

_SOURCE_TOKENS = 160
_MOST_SOURCES = 4  # of those that a claim does not cite
_SUPPORTS = 0.5


def cites_some(case: Case) -> bool:
    """With one document, or those of a search, a citation's number is no position in the list."""
    return bool(case.origin and case.origin.cited) and len(case.documents) > 1 and not case.searched


def find_miscited(judge: Judge, cases: Sequence[Case]) -> list[Case]:
    def supports(asked: list[tuple[Case, list[int]]]) -> list[bool]:
        pairs = [(_read(judge, case, numbers), case.claim) for case, numbers in asked]
        odds = judge(pairs)[:, 0]
        return [bool(text) and p >= _SUPPORTS for (text, _), p in zip(pairs, odds, strict=True)]

    cited = [(case, list(case.origin.cited if case.origin else ())) for case in cases]
    checked = []
    for (case, numbers), holds in zip(cited, supports(cited), strict=True):
        read = {span.document + 1 for o in case.opinions.values() for span in o.passages}
        others = [] if holds else _closest(case, read - set(numbers))
        found = supports([(case, [number]) for number in others])
        instead = tuple(sorted(number for number, yes in zip(others, found, strict=True) if yes))
        checked.append(replace(case, should_cite=instead))
    return checked


def _closest(case: Case, numbers: set[int]) -> list[int]:
    def coverage(number: int) -> float:
        index = evidence_of((case.documents[number - 1],)).statement_index
        return index.coverage(case.claim).max(initial=0)

    return sorted(sorted(numbers), key=coverage, reverse=True)[:_MOST_SOURCES]


def _read(judge: Judge, case: Case, numbers: list[int]) -> str:
    sources = tuple(case.documents[n - 1] for n in numbers if 1 <= n <= len(case.documents))
    if not any(map(str.strip, sources)):
        return ""
    count = judge.tokenizer.count
    return select_in_context(evidence_of(sources), case.claim, _SOURCE_TOKENS, count, None).text
