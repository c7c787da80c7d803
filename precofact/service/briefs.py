"""Results for an agent, which pays for every token: what to mend, and what the source says."""

from typing import Any

from precofact.io.reports.findings import Finding, findings_of
from precofact.schema.checked import CheckedText
from precofact.schema.labels import Label
from precofact.schema.records import Row
from precofact.schema.verdicts import Span, Verdict

MOST_FINDINGS = 20
_MOST_QUOTES = 3
_QUOTED_CHARACTERS = 500


def brief_check(checked: CheckedText) -> Row:
    findings = findings_of(checked)
    # Words that fail come before those that only need a look, in case there is no room for all.
    findings.sort(key=lambda finding: finding.kind not in ("conflict", "baseless"))
    return {"supported": checked.supported, "score": round(checked.score, 2)} | _those_set(
        declined=checked.declined,
        needs_review=checked.needs_review,
        mend=[_finding(checked, finding) for finding in findings[:MOST_FINDINGS]],
        more_to_mend=len(findings[MOST_FINDINGS:]),
        warnings=checked.warnings,
    )


def brief_verdict(verdict: Verdict) -> Row:
    differing = [a for a in verdict.aspects if a.status == "differs"]
    against = verdict.conflict.refuting if verdict.conflict else []
    return {"label": verdict.label} | _those_set(
        probability=round(max((verdict.probabilities or {}).values(), default=0), 2),
        mend=[
            {"words": aspect.claim_answer, "source_says": aspect.evidence_answer}
            for aspect in differing[:MOST_FINDINGS]
            if verdict.label != Label.SUPPORT
        ],
        sources=list(map(_quote, verdict.passages[:_MOST_QUOTES])),
        disputed_by=list(map(_quote, against[:_MOST_QUOTES])),
        review_reasons=verdict.review_reasons,
        warnings=verdict.warnings,
    )


def brief_hit(hit: Row) -> Row:
    """A passage is what was asked for, so it comes whole."""
    return _those_set(source=hit["source"], place=hit["place"], says=hit["text"])


def _finding(checked: CheckedText, finding: Finding) -> Row:
    words = checked.text[finding.start : finding.end]
    return {"words": words, "start": finding.start, "problem": finding.kind} | _those_set(
        note=finding.note,
        sources=[_quote(quote.passage, quote.words) for quote in finding.quotes[:_MOST_QUOTES]],
        suggestion=finding.suggestion,
        working=finding.working,
    )


def _quote(passage: Span, words: str | None = None) -> Row:
    words = words or passage.text
    says = words[:_QUOTED_CHARACTERS] + "…" * (len(words) > _QUOTED_CHARACTERS)
    source = passage.source or f"source {passage.document + 1}"
    return _those_set(source=source, place=passage.place, says=says)


def _those_set(**fields: Any) -> Row:
    return {name: value for name, value in fields.items() if value}
