"""Puts a record, its explanation and the members' opinions together into an output row."""

from collections.abc import Mapping

import numpy as np

from precofact.ensemble.formulas import Ensemble
from precofact.evidence.selection import merge_passages
from precofact.models.opinion import Opinion
from precofact.records import LABELS, Explanation, Record, Row, Verdict, label_named

NO_OPINION = [1 / 3] * 3


def _kept_columns(record: Record) -> Row:
    """The input's other columns. One that has an output field's name moves aside."""
    kept = {}
    for name, value in (record.model_extra or {}).items():
        if name not in Verdict.model_fields:
            kept[name] = value
            continue
        repeats_gold = name == "gold_label" and label_named(str(value)) == record.gold
        if not (record.is_verdict or repeats_gold):
            kept[f"input_{name}"] = value
    return kept


def make_verdict(
    record: Record,
    explanation: Explanation,
    opinions: Mapping[str, Opinion],
    ensemble: Ensemble,
    show_answers: bool,
) -> Verdict:
    label = probabilities = None
    unsure = True
    if any(opinion.probabilities for opinion in opinions.values()):
        given = {name: np.array([o.probabilities or NO_OPINION]) for name, o in opinions.items()}
        [combined] = ensemble(given)
        label = LABELS[combined.argmax()]
        probabilities = dict(zip(LABELS, combined.tolist(), strict=True))
        unsure = bool(combined.max() < ensemble.review_below)
    doubts = [f"{name}: {text}" for name, o in opinions.items() for text in o.warnings]

    case = explanation.case
    blank = [""] * len(record.question)
    passages = [passage for opinion in opinions.values() for passage in opinion.passages]
    fields = {
        "id": record.id,
        "claim": record.claim,
        "evidence": record.evidence,
        "question": case.questions if show_answers else record.question,
        "claim_answer": case.claim_answers if show_answers else blank,
        "evidence_answer": case.evidence_answers if show_answers else blank,
        "label": label,
        "probabilities": probabilities,
        "gold_label": record.gold,
        "passages": merge_passages(record.documents, passages),
        "aspects": explanation.aspects if show_answers else [],
        "conflict": explanation.conflict,
        "needs_review": unsure or bool(doubts) or explanation.conflict is not None,
        "warnings": doubts + explanation.warnings,
    }
    return Verdict.model_validate(fields | _kept_columns(record))
