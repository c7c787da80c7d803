"""A checked text as people read it, in a terminal or on a page."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from precofact.schema.checked import CheckedClaim, CheckedText
from precofact.schema.verdicts import Span

_LEADS = {"conflict": "says", "baseless": "comes closest"}


@dataclass(frozen=True)
class Finding:
    start: int
    end: int
    kind: str  # conflict, baseless, miscited, disputed or doubtful
    note: str
    quotes: list[tuple[str, str]]  # "report.md says", and its words


def where(span: Span) -> str:
    name = span.source or f"source {span.document + 1}"
    return f"{name} ({span.place})" if span.place else name


def findings_of(checked: CheckedText) -> list[Finding]:
    """The words that fail, and the claims that pass but should be looked at. None overlap."""

    def quote(passage: Span, lead: str) -> tuple[str, str]:
        return f"{where(passage)} {lead}", passage.text

    found = []
    for span in checked.spans:
        quotes = [quote(span.passage, _LEADS[span.kind])] if span.passage else []
        note = "" if quotes else "no source speaks of it"
        found.append(Finding(span.start, span.end, span.kind, note, quotes))
    for claim in checked.claims:
        if claim.is_doubtful and not any(claim.start <= s.start < claim.end for s in checked.spans):
            sides = claim.conflict.supporting + claim.conflict.refuting if claim.conflict else []
            quotes = [quote(passage, "says") for passage in sides]
            found.append(Finding(claim.start, claim.end, *_doubt(claim), quotes))
    return sorted(found, key=lambda finding: finding.start)


def _doubt(claim: CheckedClaim) -> tuple[str, str]:
    if claim.conflict:
        return "disputed", "the sources disagree"
    notes = claim.warnings or ["it does not look like English"]
    return "miscited" if claim.miscited else "doubtful", "; ".join(notes)


def pieces_of(checked: CheckedText, findings: list[Finding]) -> Iterator[tuple[str, str, int]]:
    """All of the text in order: words, their kind, and their finding's number or 0."""
    marks = [(f.start, f.end, f.kind, number) for number, f in enumerate(findings, 1)]
    marks += [(part.start, part.end, "skipped", 0) for part in checked.skipped]
    by_start = {start: (kind, number) for start, _, kind, number in marks}
    edges = {0, len(checked.text), *(edge for mark in marks for edge in mark[:2])}
    for start, end in pairwise(sorted(edges)):
        yield checked.text[start:end], *by_start.get(start, ("", 0))
