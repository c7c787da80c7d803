"""The first and the last stage of a check: from a text to its sentences, and back."""

from collections.abc import Sequence
from dataclasses import replace

from precofact.language.claims import split_claims
from precofact.pipeline.bundle import Bundle
from precofact.pipeline.score import SUPPORTED_FROM
from precofact.pipeline.sentence_rows import Judged, judge_sentence
from precofact.pipeline.verdict_rows import NO_EVIDENCE, NOTHING_FOUND, with_spans
from precofact.schema.cases import Case, TextCase
from precofact.schema.checked import CheckedText, Skipped
from precofact.schema.records import Row
from precofact.schema.texts import TextRecord
from precofact.schema.verdicts import Span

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


def score_texts(bundle: Bundle, texts: Sequence[TextCase]) -> list[TextCase]:
    """The claims' cases have done their work, and need not travel on."""
    return [TextCase(whole.record, checked=_checked(whole, bundle)) for whole in texts]


def _checked(whole: TextCase, bundle: Bundle) -> CheckedText:
    record, skipped, judged = whole.record, list(whole.skipped), []
    found: dict[tuple[str, object], int] = {}  # what an index gave for all of the claims
    for case in whole.claims:
        row = judge_sentence(case, record.prompt, bundle)
        if isinstance(row, Skipped):
            skipped.append(row)
        else:
            judged.append(_placed(row, case, found))
    claims, roles = [row.claim for row in judged], {case.role for case in whole.claims}
    searched = any(case.searched for case in whole.claims)
    lacking = not (found or any(map(str.strip, record.documents)))
    score = min((claim.score for claim in claims), default=1.0)
    fields = {
        "id": record.id,
        "text": record.text,
        "evidence": [text for text, _ in found] if searched else record.evidence,
        "prompt": record.prompt,
        "score": score,
        "supported": score >= SUPPORTED_FROM,
        "declined": "no_answer" in roles and "asserts" not in roles,
        "needs_review": bundle.text_score.is_unsure(score) or any(c.is_doubtful for c in claims),
        "spans": [fault for row in judged for fault in row.faults],
        "claims": claims,
        "skipped": sorted(skipped, key=lambda part: part.start),
        "warnings": [NOTHING_FOUND if searched else NO_EVIDENCE] * (lacking and bool(claims))
        + [_NO_CLAIMS] * (not claims),
    }
    return CheckedText.model_validate(fields | _kept_columns(record))


def _placed(row: Judged, case: Case, found: dict[tuple[str, object], int]) -> Judged:
    """With each span's source, and its document's number among the whole text's."""

    def in_text(span: Span) -> Span:
        number = span.document
        if case.searched:
            number = found.setdefault((case.documents[number], case.provenance[number]), len(found))
        return case.cited(span).model_copy(update={"document": number})

    return Judged(with_spans(row.claim, in_text), [with_spans(f, in_text) for f in row.faults])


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
