"""A checked text as people read it, in a terminal or on a page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from precofact.schema.checked import CheckedClaim, CheckedText
from precofact.schema.verdicts import Span

_LEADS = {"conflict": "says", "baseless": "comes closest"}
_MEANINGS = {"conflict": "a source says otherwise", "baseless": "no source was found to say this"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def where(span: Span) -> str:
    name = span.source or f"source {span.document + 1}"
    return f"{name} ({span.place})" if span.place else name


def fit_for_xml(text: str) -> str:
    """With a space for each character that XML cannot hold, even escaped."""
    return _NOT_XML.sub(" ", text)


@dataclass(frozen=True)
class Quote:
    passage: Span
    verb: str = "says"

    @property
    def lead(self) -> str:
        return f"{where(self.passage)} {self.verb}"

    @property
    def words(self) -> str:
        return " ".join(self.passage.text.split())


@dataclass(frozen=True)
class Finding:
    start: int
    end: int
    kind: str  # conflict, baseless, miscited, disputed or doubtful
    note: str
    quotes: list[Quote]
    suggestion: str | None = None
    working: str | None = None

    @property
    def advice(self) -> list[tuple[str, str]]:
        both = [("Working", self.working), ("Suggestion", self.suggestion)]
        return [(name, value) for name, value in both if value]

    def explained(self) -> list[str]:
        """What is wrong and how we know, as lines of plain text."""
        return [
            f"{self.kind.capitalize()}: {self.note or _MEANINGS[self.kind]}.",
            *(f"{quote.lead}: “{quote.words}”" for quote in self.quotes),
            *(f"{name}: {value}" for name, value in self.advice),
        ]


def findings_of(checked: CheckedText) -> list[Finding]:
    """The words that fail, and the claims that pass but should be looked at. None overlap."""
    found = []
    for span in checked.spans:
        claim = next((c for c in checked.claims if c.start <= span.start < c.end), None)
        quotes = [Quote(span.passage, _LEADS[span.kind])] if span.passage else []
        note = "" if quotes else "no source speaks of it"
        working = claim.working if claim else None
        found.append(
            Finding(span.start, span.end, span.kind, note, quotes, span.suggestion, working)
        )
    for claim in checked.claims:
        if claim.is_doubtful and not any(claim.start <= s.start < claim.end for s in checked.spans):
            sides = claim.conflict.supporting + claim.conflict.refuting if claim.conflict else []
            quotes = [Quote(passage) for passage in sides]
            found.append(
                Finding(claim.start, claim.end, *_doubt(claim), quotes, None, claim.working)
            )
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
