"""Builds a classifier's input from a case. Training and serving both come through here."""

from dataclasses import dataclass

from precofact.language.values.glosses import with_glosses
from precofact.models.encoders.meaning import sentence_encoder
from precofact.models.encoders.tokens import Tokenizer, Tokens
from precofact.retrieval.evidence import (
    MAX_CHARACTERS_PER_TOKEN,
    evidence_of,
    first_characters,
    join_passages,
)
from precofact.retrieval.excerpts import select_in_context
from precofact.schema import spec
from precofact.schema.cases import Case
from precofact.schema.errors import PrecofactError
from precofact.schema.verdicts import Span

CLAIM_SHARE = 0.75  # of the budget; the evidence must have some room too


@dataclass(frozen=True)
class Input:
    tokens: Tokens
    passages: list[Span]
    warnings: list[str]


def check_budget(settings: spec.Classifier | spec.FakeNet, tokenizer: Tokenizer) -> None:
    if tokenizer.max_length and settings.max_tokens > tokenizer.max_length:
        raise PrecofactError(
            f"max_tokens is {settings.max_tokens}, but {settings.model} reads at most "
            f"{tokenizer.max_length} tokens"
        )


def read_evidence(
    case: Case,
    settings: spec.ReadsEvidence,
    tokenizer: Tokenizer,
    room: int,
    characters: int | None = None,
) -> tuple[list[int], list[Span]]:
    """At most `room` tokens of evidence, and exactly the passages that they come from."""
    evidence = evidence_of(case.documents)
    budget = min(room, settings.selected_tokens or room)
    if settings.policy == "context":
        meaning = sentence_encoder(settings.meaning) if settings.meaning else None
        excerpt = case.excerpt or select_in_context(
            evidence, case.claim, budget, tokenizer.count, meaning
        )
        glossed = [with_glosses(case.claim, excerpt.text)] if settings.glosses else []
        for text in (*glossed, excerpt.text):
            if tokenizer.count(text) <= room and len(text) <= (characters or len(text)):
                return tokenizer.ids(text), excerpt.passages
        passages = excerpt.passages  # too long as statements, so they are cut as they stand
    elif settings.policy == "truncate" or evidence.fits(room, tokenizer.count):
        passages = evidence.whole()
    else:
        passages = evidence.select(
            case.claim, budget, tokenizer.count, fill=not settings.selected_tokens
        )
    passages = first_characters(passages, characters or room * MAX_CHARACTERS_PER_TOKEN)
    ids, offsets = tokenizer.encode(join_passages(passages))
    if len(ids) > room:
        ids, passages = ids[:room], first_characters(passages, offsets[room - 1][1])
    return ids, passages


def read_claim(
    claim: str, tokenizer: Tokenizer, room: int, characters: int | None = None
) -> tuple[list[int], list[str]]:
    """At most `room` tokens of the claim, and a warning if that is not all of it."""
    ids, offsets = tokenizer.encode(claim[:characters])
    kept = offsets[room - 1][1] if len(ids) > room else len(claim[:characters])
    if not claim[kept:].strip():
        return ids[:room], []
    return ids[:room], [f"read only the first {kept} of the claim's {len(claim)} characters"]


def build_input(case: Case, settings: spec.Classifier, tokenizer: Tokenizer) -> Input:
    """The evidence's side comes first and the claim's second, as NLI checkpoints expect."""
    lengths = settings.lengths
    room = settings.max_tokens - tokenizer.pair_overhead

    def answered(answers: list[str], length: int | None, limit: int) -> list[int]:
        pairs = zip(case.questions, answers, strict=False)
        text = " ".join(f"{q[: lengths.question]} {a[:length]}" for q, a in pairs)
        return tokenizer.ids(f" {text}")[:limit] if text else []

    first: list[int] = []
    second: list[int] = []
    if settings.needs_answers:
        share = room // (2 if settings.layout == "answers" else 4)
        found = case.evidence_answers
        if settings.layout == "compared":
            found = [f"{a.evidence_answer} ({a.status})" for a in case.aspects]
        first = answered(found, lengths.evidence_answer, share)
        second = answered(case.claim_answers, lengths.claim_answer, share)
    if settings.layout == "answers":
        return Input(tokenizer.pair(first, second), [], [])

    room -= len(first) + len(second)
    evidence = evidence_of(case.documents)
    # A long claim keeps whatever room short evidence leaves it.
    claim_room = int(room * CLAIM_SHARE)
    if tokenizer.count(case.claim) > claim_room and evidence.fits(
        room - claim_room, tokenizer.count
    ):
        claim_room = room - max(1, tokenizer.count(join_passages(evidence.whole())))
    claim, warnings = read_claim(case.claim, tokenizer, claim_room, lengths.claim)
    read, passages = read_evidence(case, settings, tokenizer, room - len(claim), lengths.evidence)
    return Input(tokenizer.pair(read + first, claim + second), passages, warnings)
