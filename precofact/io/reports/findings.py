"""What a check found, as people read it in a terminal, on a page or in a comment."""

import re
from dataclasses import dataclass

from precofact.io.reports.quoted_rows import TableRow, row_of
from precofact.schema.checked import CheckedClaim, CheckedText, Fault
from precofact.schema.verdicts import Span

_VERBS = {"conflict": "says", "baseless": "comes closest"}
_MEANINGS = {"conflict": "a source says otherwise", "baseless": "no source was found to say this"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Quote:
    passage: Span
    verb: str
    row: TableRow | None

    @property
    def lead(self) -> str:
        return f"{where(self.passage)} {self.verb}"

    @property
    def words(self) -> str:
        return str(self.row or " ".join(self.passage.text.split()))


@dataclass(frozen=True)
class Finding:
    start: int
    end: int
    kind: str  # conflict, baseless, miscited, disputed or doubtful
    note: str
    quotes: list[Quote]
    working: str | None
    suggestion: str | None = None

    def explained(self) -> list[str]:
        """What is wrong and how we know, as lines. A narrow margin shows only the first few."""
        return [
            f"{self.kind.capitalize()}: {self.note or _MEANINGS[self.kind]}.",
            *[f"Suggestion: {self.suggestion}"] * bool(self.suggestion),
            *(f"{q.lead}: {q.words if q.row else f'“{q.words}”'}" for q in self.quotes),
            *[f"Working: {self.working}"] * bool(self.working),
        ]


def where(span: Span) -> str:
    name = span.source or f"source {span.document + 1}"
    return f"{name} ({span.place})" if span.place else name


def findings_of(checked: CheckedText) -> list[Finding]:
    """The words that fail, and the claims that pass but should be looked at. None overlap."""
    found = [_failing(checked, span) for span in checked.spans]
    for claim in checked.claims:
        if claim.is_doubtful and not any(claim.start <= s.start < claim.end for s in checked.spans):
            quotes = _sides(checked, claim) or deciding_quotes(checked, claim)
            found.append(Finding(claim.start, claim.end, *_doubt(claim), quotes, claim.working))
    return sorted(found, key=lambda finding: finding.start)


def deciding_quotes(checked: CheckedText, claim: CheckedClaim) -> list[Quote]:
    """The sentence that decides the claim, then those of any sources that disagree about it."""
    verb = "comes closest" if claim.label == "Neutral" else "says"
    return _with_sides(checked, claim, [_quote(checked, p, verb) for p in claim.passages[:1]])


def fit_for_xml(text: str) -> str:
    """With a space for each character that XML cannot hold, even escaped."""
    return _NOT_XML.sub(" ", text)


def _quote(checked: CheckedText, passage: Span, verb: str = "says") -> Quote:
    return Quote(passage, verb, row_of(checked, passage))


def _failing(checked: CheckedText, span: Fault) -> Finding:
    claim = next((c for c in checked.claims if c.start <= span.start < c.end), None)
    quotes = [_quote(checked, span.passage, _VERBS[span.kind])] if span.passage else []
    note = "" if quotes else "no source speaks of it"
    if claim and claim.conflict:
        note, quotes = "the sources disagree", _with_sides(checked, claim, quotes)
    working = claim.working if claim else None
    return Finding(span.start, span.end, span.kind, note, quotes, working, span.suggestion)


def _sides(checked: CheckedText, claim: CheckedClaim) -> list[Quote]:
    sides = claim.conflict.supporting + claim.conflict.refuting if claim.conflict else []
    return [_quote(checked, passage) for passage in sides]


def _with_sides(checked: CheckedText, claim: CheckedClaim, quotes: list[Quote]) -> list[Quote]:
    given = [each.passage for each in quotes]
    return quotes + [side for side in _sides(checked, claim) if side.passage not in given]


def _doubt(claim: CheckedClaim) -> tuple[str, str]:
    if claim.conflict:
        return "disputed", "the sources disagree"
    notes = claim.warnings or ["it does not look like English"]
    return "miscited" if claim.miscited else "doubtful", "; ".join(notes)
