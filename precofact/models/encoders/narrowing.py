"""A frozen DeBERTa's pass for a caller that reads only the last text of each input.

By the middle layer that text has found what bears on it. The upper layers go on with the tokens
that it attended to, in their old positions, and the last layer updates the text alone.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from precofact.models.encoders.deberta import PackedForward
from precofact.models.encoders.tokens import Tokens

MOST_TOKENS = 1024  # all of an input's scores are held at once
_FEWEST_KEPT = 48  # so that short evidence stays whole
_FADING = 0.5  # of what each earlier layer attended to


def can_narrow(model: Any) -> bool:
    forward = getattr(getattr(model.base_model, "encoder", None), "forward", None)
    return isinstance(forward, PackedForward)


class _Input:
    """Which of one input's tokens are left, and how much its text has taken from each."""

    def __init__(self, tokens: Tokens, forward: PackedForward, device: torch.device) -> None:
        self._forward = forward
        self.places = torch.arange(len(tokens), device=device)
        self.own = (tokens.second.start <= self.places) & (self.places < tokens.second.stop)
        self._taken = torch.zeros(len(tokens), device=device)
        self._is_watched = bool(tokens.offsets)
        self._ask_from(self.places)

    def _ask_from(self, asking: Tensor) -> None:
        rows = self._forward.buckets.rows(asking[:, None] - self.places)
        self._in_use = slice(int(rows.min()), int(rows.max()) + 1)
        self._rows = (rows - self._in_use.start).expand(self._forward.heads, -1, -1)

    def narrow(self, share: float) -> Tensor:
        """Which of the tokens that were left stay."""
        stays = self.own | (self.places == 0)  # the classifier reads the first
        others = int((~stays).sum())
        count = min(others, max(_FEWEST_KEPT, math.ceil(share * others)))
        stays[self._taken.masked_fill(stays, -1).topk(count).indices] = True
        self.places, self.own, self._is_watched = self.places[stays], self.own[stays], False
        self._ask_from(self.places)
        return stays

    def finish(self) -> Tensor:
        """Which of the tokens that are left the last layer updates."""
        asks = self.own | (self.places == 0)
        self.own = self.own[asks]
        self._ask_from(self.places[asks])
        return asks

    def attend(self, q: Tensor, k: Tensor, v: Tensor, positions: list[Tensor]) -> Tensor:
        q, k, v = (x.unflatten(1, (self._forward.heads, -1)).transpose(0, 1) for x in (q, k, v))
        position_q, position_k = (table[:, self._in_use] for table in positions)
        scores = q @ k.mT
        scores += (q @ position_k.mT).gather(-1, self._rows)
        scores += (position_q @ k.mT).gather(-2, self._rows)
        weights = scores.mul_((3 * q.shape[-1]) ** -0.5).softmax(-1)
        if self._is_watched:
            taken = (weights[:, self.own] * v.float().norm(dim=-1)[:, None]).sum(0).amax(0)
            self._taken = _FADING * self._taken + taken
        return (weights @ v).transpose(0, 1).flatten(1)


def narrowed_pass(
    model: Any, inputs: Sequence[Tokens], padded: dict[str, Tensor], share: float
) -> tuple[list[list[Tensor]], Tensor]:
    """For each input, its text's states after each layer, from the embeddings on; and logits."""
    encoder, mask = model.base_model.encoder, padded["attention_mask"]
    forward, depth = encoder.forward, len(encoder.layer)
    types = padded.get("token_type_ids")
    tokens = model.base_model.embeddings(padded["input_ids"], types, mask=mask)[mask.bool()]
    left = [_Input(each, forward, tokens.device) for each in inputs]

    def apart(packed: Tensor) -> Sequence[Tensor]:
        return packed.split([len(each.own) for each in left])

    def own_states() -> list[Tensor]:
        return [rows[each.own] for rows, each in zip(apart(tokens), left, strict=True)]

    states = [own_states()]
    for index, layer in enumerate(encoder.layer):
        if index == depth // 2:
            tokens = tokens[torch.cat([each.narrow(share) for each in left])]
        attention = layer.attention.self
        keys, values = apart(attention.key_proj(tokens)), apart(attention.value_proj(tokens))
        if index == depth - 1:
            tokens = tokens[torch.cat([each.finish() for each in left])]
        parts = zip(left, apart(attention.query_proj(tokens)), keys, values, strict=True)
        contexts = [each.attend(q, k, v, forward.positions[index]) for each, q, k, v in parts]
        tokens = layer.attention.output(torch.cat(contexts), tokens)
        tokens = layer.output(layer.intermediate(tokens), tokens)
        states.append(own_states())
    firsts = torch.stack([rows[:1] for rows in apart(tokens)])
    return list(map(list, zip(*states, strict=True))), model.classifier(model.pooler(firsts))
