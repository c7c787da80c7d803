"""The stage that chooses statements, from what a search found or from evidence with tables."""

from collections.abc import Sequence
from dataclasses import replace

from precofact.language.exact import misquoted
from precofact.language.figures import Period
from precofact.retrieval.choosing import choose
from precofact.retrieval.evidence import evidence_of
from precofact.retrieval.leads import Lead, Query, rank_statements
from precofact.schema.cases import Case, Excerpt, Match
from precofact.schema.verdicts import Span

_A_SIDE, _MOST_SIDES = 0.6, 3  # of the best statement's score
# A passage needs this share of the claim's wording, or this cosine. Unrelated text seldom seems to
# support a claim, but it often seems to refute one.
_TO_SUPPORT, _TO_REFUTE = (0.2, 0.25), (0.4, 0.6)


def may_support(match: Match) -> bool:
    return match.covered >= _TO_SUPPORT[0] or match.cosine >= _TO_SUPPORT[1]


def may_refute(match: Match) -> bool:
    is_close = match.covered >= _TO_REFUTE[0] or match.cosine >= _TO_REFUTE[1]
    return is_close and not match.is_of_another


def needs_choosing(case: Case) -> bool:
    return case.has_evidence and (case.searched or bool(evidence_of(case.documents).figures))


def choose_statements(cases: Sequence[Case]) -> list[Case]:
    return list(map(_with_excerpt, cases))


def _with_excerpt(case: Case) -> Case:
    query = Query(case.claim, case.origin.setting if case.origin else ())
    evidence, count = evidence_of(case.documents), len(case.documents)
    fits = [match.fit for match in case.matches] or [0.0] * count
    sources = [known.source for known in case.provenance] if case.searched else range(count)
    leads = rank_statements(query, evidence, fits, list(map(str, sources)))
    if not (case.origin or any(lead.figure for lead in leads[:1])):
        return case  # a lone claim about prose: its members choose for themselves
    if case.searched:
        leads = [x for x in leads if x.stated or x.figure or may_support(case.matches[x.document])]
    excerpt = choose(query, evidence, leads, not case.searched)
    if not case.searched:  # a table that has no bearing must not change how prose is read
        chosen = {span for span, _ in excerpt.leads}
        cells = {evidence.span_of(lead.number) for lead in leads if lead.figure}
        is_about_cells = chosen and (leads[0].figure or chosen & cells)
        return replace(case, excerpt=excerpt) if is_about_cells else case
    if excerpt.leads:
        best = case.matches[excerpt.leads[0][0].document]
        on_subject = bool(leads[0].figure) or may_refute(best)
        unnamed = [
            name for name in best.subject.split() if name.lower() not in excerpt.text.lower()
        ]
        text = f"{' '.join(unnamed)}: {excerpt.text}" if unnamed else excerpt.text
        excerpt = replace(
            excerpt, text=text, on_subject=on_subject, sides=_sides(query, case, leads)
        )
    return _narrowed(case, excerpt)


def _sides(query: Query, case: Case, leads: Sequence[Lead]) -> list[Span]:
    """Where files may disagree. A report on another year is no dispute."""
    best: dict[str | None, Lead] = {}
    for lead in leads:
        is_close = lead.score >= _A_SIDE * leads[0].score and may_refute(
            case.matches[lead.document]
        )
        years = Period.of(lead.text).years
        is_earlier = (
            years
            and query.period.years
            and not Period.of(case.claim).years
            and max(years) not in query.period.years
        )
        if is_close and not (lead.figure or is_earlier):
            best.setdefault(case.provenance[lead.document].source, lead)
    sides = list({lead.text: lead for lead in best.values()}.values())[:_MOST_SIDES]
    return [evidence_of(case.documents).span_of(lead.number) for lead in sides if len(sides) > 1]


def _with_its_quotations(case: Case) -> list[int]:
    """So that a right quotation is not faulted for standing in a passage that was not chosen."""
    if not (quoted := len(misquoted(case.claim, [""]))):
        return []
    faults = [len(misquoted(case.claim, [document])) for document in case.documents]
    return [number for number, count in enumerate(faults) if count < quoted][:quoted]


def _narrowed(case: Case, excerpt: Excerpt) -> Case:
    """To the passages that are read, best first."""
    spans = [span for span, _ in excerpt.leads] + excerpt.passages + excerpt.sides
    kept = list(dict.fromkeys([*(span.document for span in spans), *_with_its_quotations(case)]))

    def moved(span: Span) -> Span:
        return span.model_copy(update={"document": kept.index(span.document)})

    passages, sides = (list(map(moved, spans)) for spans in (excerpt.passages, excerpt.sides))
    leads = [(moved(span), score) for span, score in excerpt.leads]
    return replace(
        case,
        documents=tuple(case.documents[number] for number in kept),
        provenance=tuple(case.provenance[number] for number in kept),
        matches=(),
        excerpt=replace(excerpt, passages=passages, leads=leads, sides=sides),
    )
