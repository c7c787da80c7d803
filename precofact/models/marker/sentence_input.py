"""What the marker is given for a sentence. Training and checking both come through here.

[CLS] evidence [SEP] context [SEP] sentence [SEP]
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from precofact.language.terms import terms
from precofact.language.values.glosses import with_glosses
from precofact.language.working import worked_out
from precofact.models.encoders.meaning import sentence_encoder
from precofact.models.encoders.tokens import Tokenizer, Tokens
from precofact.models.inputs import CLAIM_SHARE, read_claim
from precofact.models.marker.clues import clues_for
from precofact.retrieval.evidence import evidence_of
from precofact.retrieval.excerpts import embed_ahead, select_in_context, widened
from precofact.schema import spec
from precofact.schema.cases import Case, Excerpt

_PASSES = 0.5
_SHORT_CHARACTERS = 20_000  # a batch of longer evidence might not stay cached until it is read
_STANDS_ALONE = 4  # content words; a sentence with fewer is looked for with its context


@dataclass(frozen=True)
class MarkerInput:
    tokens: Tokens  # its offsets are the sentence's, without the context
    clues: np.ndarray
    warnings: list[str]


def _query(case: Case) -> str:
    context = case.origin.context if case.origin else ""
    return case.claim if len(terms(case.claim)) >= _STANDS_ALONE else f"{context} {case.claim}"


def prepare_excerpts(cases: Sequence[Case], settings: spec.Marker, tokenizer: Tokenizer) -> None:
    """Only so that `marker_input` takes less time on them."""
    short = (case for case in cases if sum(map(len, case.documents)) <= _SHORT_CHARACTERS)
    waiting = [case for case in short if case.has_evidence and not case.excerpt]
    if settings.meaning:
        wanted = [(evidence_of(case.documents), _query(case)) for case in waiting]
        meaning = sentence_encoder(settings.meaning)
        embed_ahead(wanted, settings.selected_tokens, tokenizer.count, meaning)


def _excerpt(case: Case, settings: spec.Marker, tokenizer: Tokenizer) -> Excerpt:
    if case.excerpt or not case.has_evidence:
        return case.excerpt or Excerpt("", [])
    meaning = sentence_encoder(settings.meaning) if settings.meaning else None
    evidence, budget = evidence_of(case.documents), settings.selected_tokens
    excerpt = select_in_context(evidence, _query(case), budget, tokenizer.count, meaning)
    lines = " ".join(worked_out(case.claim, excerpt.text))
    return replace(excerpt, text=f"{excerpt.text} {lines}", working=lines) if lines else excerpt


def for_a_second_look(case: Case, settings: spec.Marker, tokenizer: Tokenizer) -> Case | None:
    """A sentence may fail only because the statement that supports it was not chosen."""
    marks = case.marks
    if not (marks and case.excerpt and case.has_evidence) or marks.odds[0] >= _PASSES:
        return None
    if marks.odds[-1] > marks.odds[1]:  # more evidence would only distract from a conflict
        return None
    worst = max(chance for *_, chance in marks.words)
    doubted = " ".join(case.claim[a:b] for a, b, chance in marks.words if chance >= worst / 2)
    meaning = sentence_encoder(settings.meaning) if settings.meaning else None
    wider = widened(
        evidence_of(case.documents), case.excerpt, case.claim, doubted, tokenizer.count, meaning
    )
    return replace(case, excerpt=wider) if wider else None


def marker_input(
    case: Case, settings: spec.Marker, tokenizer: Tokenizer
) -> tuple[Case, MarkerInput]:
    """The case with the excerpt that is read, and that as the model takes it."""
    excerpt = _excerpt(case, settings, tokenizer)
    room = min(settings.max_tokens, tokenizer.max_length or settings.max_tokens)
    room -= tokenizer.pair_overhead + 1
    sentence, warnings = read_claim(case.claim, tokenizer, int(room * CLAIM_SHARE))
    room -= len(sentence)
    context = tokenizer.ids(case.origin.context if case.origin else "")[-(room // 3) :]
    evidence = with_glosses(case.claim, excerpt.text)
    read = tokenizer.ids(evidence)[: room - len(context)]
    second = [*context, tokenizer.separator_id] * bool(context) + sentence
    offsets = tokenizer.encode(case.claim)[1][: len(sentence)]
    tokens = tokenizer.pair(read, second, offsets)
    clues = clues_for(case, excerpt.text, tokens)
    return replace(case, excerpt=excerpt), MarkerInput(tokens, clues, warnings)
