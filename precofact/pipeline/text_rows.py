"""The first and the last stage of a check: from a text to its claims, and back."""

from collections.abc import Sequence
from dataclasses import replace

from precofact.language.claims import split_claims
from precofact.pipeline.faults import find_faults
from precofact.pipeline.score import claim_score
from precofact.pipeline.verdict_rows import NO_EVIDENCE, NOTHING_FOUND, with_spans
from precofact.schema.cases import Case, TextCase
from precofact.schema.checked import CheckedClaim, CheckedText, Fault
from precofact.schema.records import Row
from precofact.schema.texts import TextRecord
from precofact.schema.verdicts import Span

SUPPORTED_FROM = 0.5
_SURE_BELOW, _SURE_ABOVE = 0.3, 0.7
_NO_CLAIMS = "the text asserts nothing"
_GOLD = ("supported", "spans")


def find_claims(texts: Sequence[TextCase]) -> list[TextCase]:
    return list(map(_with_claims, texts))


def _with_claims(whole: TextCase) -> TextCase:
    part, documents, provenance = range(*whole.part), whole.documents, whole.provenance
    found = split_claims(whole.record.text, whole.record.prompt)
    claims = [
        Case(claim, documents, origin=origin, provenance=provenance)
        for origin, claim in found.claims
        if origin.start in part
    ]
    skipped = [each for each in found.skipped if each.start in part]
    return replace(whole, claims=claims, skipped=skipped)


def score_texts(texts: Sequence[TextCase]) -> list[TextCase]:
    """The claims' cases have done their work, and need not travel on."""
    return [TextCase(whole.record, checked=_checked(whole)) for whole in texts]


def _checked(whole: TextCase) -> CheckedText:
    record = whole.record
    found = list(dict.fromkeys(d for case in whole.claims if case.searched for d in case.documents))
    checked = [_checked_claim(record.text, case, found) for case in whole.claims]
    searched = any(case.searched for case in whole.claims)
    lacking = not (found or any(map(str.strip, record.documents)))
    claims = [claim for claim, _ in checked]
    score = min((claim.score for claim in claims), default=1.0)
    fields = {
        "id": record.id,
        "text": record.text,
        "evidence": found if searched else record.evidence,
        "prompt": record.prompt,
        "score": score,
        "supported": score >= SUPPORTED_FROM,
        "needs_review": _SURE_BELOW < score < _SURE_ABOVE or any(c.is_doubtful for c in claims),
        "spans": [fault for _, faults in checked for fault in faults],
        "claims": claims,
        "skipped": whole.skipped,
        "warnings": [NOTHING_FOUND if searched else NO_EVIDENCE] * (lacking and bool(claims))
        + [_NO_CLAIMS] * (not claims),
    }
    return CheckedText.model_validate(fields | _kept_columns(record))


def _checked_claim(text: str, case: Case, found: list[str]) -> tuple[CheckedClaim, list[Fault]]:
    """`found` is what an index gave for all of the text's claims."""

    def in_text(span: Span) -> Span:
        number = found.index(case.documents[span.document]) if case.searched else span.document
        return case.cited(span).model_copy(update={"document": number})

    origin, verdict = case.origin, case.verdict
    assert origin and verdict
    odds, words = verdict.probabilities, text[origin.start : origin.end]
    score = claim_score(case.claim, case.documents, odds) if odds and case.has_evidence else 0.0
    miscited = bool(case.should_cite) and score >= SUPPORTED_FROM
    fields = dict(verdict) | {"start": origin.start, "end": origin.end, "text": words}
    if miscited:
        warning = f"cites {list(origin.cited)}, but it is {list(case.should_cite)} that supports it"
        fields |= {
            "needs_review": True,
            "review_reasons": [*verdict.review_reasons, "miscited"],
            "warnings": [*verdict.warnings, warning],
        }
    claim = CheckedClaim.model_validate(fields | {"score": score, "miscited": miscited})
    faults = find_faults(text, origin, verdict, case.documents) if score < SUPPORTED_FROM else []
    return with_spans(claim, in_text), [with_spans(fault, in_text) for fault in faults]


def _kept_columns(record: TextRecord) -> Row:
    """The input's other columns. One that has an output field's name moves aside."""
    given, kept = record.model_extra or {}, {}
    for name, value in given.items():
        if name not in CheckedText.model_fields or name.startswith("gold_"):
            kept[name] = value
        elif not record.is_checked:
            is_gold = name in _GOLD and f"gold_{name}" not in given
            kept[f"gold_{name}" if is_gold else f"input_{name}"] = value
    return kept
