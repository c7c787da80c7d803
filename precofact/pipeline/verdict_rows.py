"""Puts what the stages found together into an output row."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel

from precofact.pipeline.bundle import Bundle
from precofact.pipeline.cascade import CASCADE
from precofact.pipeline.review import review_reasons
from precofact.retrieval.evidence import merge_passages
from precofact.schema.cases import Case
from precofact.schema.labels import LABELS, label_named
from precofact.schema.records import Record, Row
from precofact.schema.verdicts import Span, Verdict

NO_OPINION = [1 / 3] * 3
NO_EVIDENCE = "there is no evidence to check it against"
NOTHING_FOUND = "nothing relevant was found in the sources"
Model = TypeVar("Model", bound=BaseModel)


def with_spans(model: Model, change: Callable[[Span], Span]) -> Model:
    """With `change` made to every span that points into the evidence."""

    def changed(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(changed, value))
        if isinstance(value, Span):
            return change(value)
        return with_spans(value, change) if isinstance(value, BaseModel) else value

    names = [name for name in type(model).model_fields if name != "claim_span"]
    return model.model_copy(update={name: changed(getattr(model, name)) for name in names})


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


def combined_odds(case: Case, bundle: Bundle) -> list[float] | None:
    """In label order. None if no member gave an answer."""
    if not case.has_evidence:
        return [0.0, 1.0, 0.0]
    if CASCADE in case.opinions:
        return case.opinions[CASCADE].probabilities
    if not any(opinion.probabilities for opinion in case.opinions.values()):
        return None
    given = {name: np.array([o.probabilities or NO_OPINION]) for name, o in case.opinions.items()}
    return bundle.ensemble(given)[0].tolist()


def make_verdict(case: Case, bundle: Bundle, show_answers: bool) -> Verdict:
    opinions, evidence = case.opinions, list(case.documents)
    record = case.record or Record.model_construct(id=0, claim=case.claim, evidence=evidence)
    label = probabilities = None
    if odds := combined_odds(case, bundle):
        probabilities = dict(zip(LABELS, odds, strict=True))
        label = max(probabilities, key=probabilities.__getitem__)
    decider = (CASCADE in opinions and bundle.ensemble.cascade) or bundle.ensemble
    reasons = review_reasons(case, odds, decider.review_below, bundle.recipe.review_on)
    doubts = [f"{name}: {text}" for name, o in opinions.items() for text in o.warnings]
    if not case.has_evidence:
        doubts, show_answers = [NOTHING_FOUND if case.searched else NO_EVIDENCE], False

    blank = [""] * len(record.question)
    passages = [passage for opinion in opinions.values() for passage in opinion.passages]
    fields = {
        "id": record.id,
        "claim": record.claim,
        "evidence": evidence if case.searched else record.evidence,
        "question": case.questions if show_answers else record.question,
        "claim_answer": case.claim_answers if show_answers else blank,
        "evidence_answer": case.evidence_answers if show_answers else blank,
        "label": label,
        "probabilities": probabilities,
        "gold_label": record.gold,
        "passages": merge_passages(case.documents, passages),
        "aspects": case.aspects if show_answers else [],
        "conflict": case.conflict,
        "needs_review": bool(reasons),
        "review_reasons": reasons,
        "warnings": doubts + case.warnings,
    }
    verdict = Verdict.model_validate(fields | _kept_columns(record))
    return with_spans(verdict, case.cited) if case.provenance else verdict
