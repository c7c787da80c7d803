"""What the marker should say of a sentence, and how far it is from that."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from precofact.language.claims import places_in
from precofact.models.encoders.tokens import Tokens
from precofact.models.marker.heads import Logits
from precofact.schema.cases import ROLES, Case
from precofact.schema.records import Row

UNKNOWN = -100  # what `cross_entropy` passes over
FINE, BASELESS, CONFLICT = range(3)
_ROLE_WEIGHT = 0.5
Targets = dict[str, Any]


def targets_of(case: Case, tokens: Tokens, row: Row) -> Targets:
    """From a text's `supported`, and its `spans` and `skipped` if it has them."""
    origin = case.origin
    assert origin

    def touching(parts: list[Row] | None, start: int, end: int) -> list[Row]:
        return [part for part in parts or () if part["start"] < end and start < part["end"]]

    def tag(spans: list[Row]) -> int:
        return max(
            (CONFLICT if s.get("kind") == "conflict" else BASELESS for s in spans), default=0
        )

    tags = [FINE] * len(case.claim)
    for (start, end), (first, last) in places_in(origin.written, case.claim).items():
        found = touching(row.get("spans"), origin.start + first, origin.start + last)
        tags[start:end] = [tag(found)] * (end - start)
    verdict = max(tags)
    reasons = [part["reason"] for part in touching(row.get("skipped"), origin.start, origin.end)]
    role = UNKNOWN if row.get("skipped") is None else 0
    if reasons:
        role = ROLES.index(reasons[0] if reasons[0] in ROLES else "pleasantry")
    if verdict != FINE and "no_answer" not in reasons:
        role = 0
    by_token = [tags[max(start, end - 1)] for start, end in tokens.offsets]
    if not (row["supported"] or row.get("spans")):
        verdict, by_token = UNKNOWN, [UNKNOWN] * len(by_token)
    return {"verdict": verdict, "role": role, "tags": by_token}


def sentence_losses(logits: Logits, targets: Sequence[Targets]) -> Tensor:
    """Of what is known of each sentence."""
    device = logits.verdict.device
    verdicts, roles = (
        torch.tensor([t[key] for t in targets], device=device) for key in ("verdict", "role")
    )
    rows = [torch.tensor(each["tags"], device=device) for each in targets]
    tags = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=UNKNOWN)
    by_token = cross_entropy(logits.tags.mT, tags, reduction="none")
    # One wrong word in a long sentence would count for next to nothing in a plain mean.
    tagging = by_token.sum(1) / (tags != UNKNOWN).sum(1).clamp_min(1).sqrt() / 2
    return (
        cross_entropy(logits.verdict, verdicts, reduction="none")
        + _ROLE_WEIGHT * cross_entropy(logits.role, roles, reduction="none")
        + tagging
    )


def some_word_fails(verdicts: Tensor, tags: Sequence[Tensor]) -> Tensor:
    """The loss of a text that is not supported, where nobody said which words are at fault."""

    def of_the_likeliest(logits: Tensor) -> Tensor:
        return -logits.log_softmax(-1)[:, FINE + 1 :].logsumexp(-1).max()

    return of_the_likeliest(verdicts) + of_the_likeliest(torch.cat(list(tags)))
