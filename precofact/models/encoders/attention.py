"""DeBERTa's disentangled attention, exact, in memory that grows linearly with length.

    score[i, j] = q[i]·k[j] + q[i]·position_k[bucket(i - j)] + k[j]·position_q[bucket(i - j)]

Scores exist for one block of queries at a time, and the backward pass computes them again.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position


def tile_size(device: torch.device) -> int:
    """How many scores to hold at once: a CPU's cache, or enough to keep a GPU busy."""
    return 2**20 if device.type == "cpu" else 2**26


@dataclass(frozen=True)
class Buckets:
    """Maps the distance between two tokens to a row of the position table."""

    span: int
    max_distance: int

    @lru_cache(maxsize=8)  # noqa: B019 - equal instances share an entry, and hold two integers
    def _table(self) -> Tensor:
        with torch.inference_mode(False):
            distances = torch.arange(-self.max_distance, self.max_distance + 1)
            buckets = make_log_bucket_position(distances, self.span, self.max_distance).long()
            return (buckets + self.span).clamp(0, 2 * self.span - 1)

    def rows(self, distances: Tensor) -> Tensor:
        # From `max_distance` on, every distance shares the table's first or last row.
        reach = self.max_distance
        return self._table().to(distances.device)[distances.clamp(-reach, reach) + reach]

    @lru_cache(maxsize=4096)  # noqa: B019
    def in_use(self, queries: int, keys: int) -> slice:
        first, last = self.rows(torch.tensor([1 - keys, queries - 1])).tolist()
        return slice(first, last + 1)


@dataclass(frozen=True)
class _Block:
    queries: slice
    near: slice  # keys outside it are too far from every query for the distance to matter
    rows: Tensor  # (queries, near keys): which of the table rows in use each pair reads


class Layout:
    """How attention over a few padded sequences is cut up. Every layer shares it."""

    def __init__(
        self, buckets: Buckets, lengths: list[int], queries: int, heads: int, device: torch.device
    ) -> None:
        keys, reach = max(lengths), buckets.max_distance
        self.queries, self.keys = queries, keys
        self.table_rows = buckets.in_use(queries, keys)
        positions = torch.arange(keys, device=device)
        self.padding = None
        if min(lengths) < keys:
            real = torch.tensor(lengths, device=device)[:, None]
            self.padding = (positions >= real)[:, None, None, :]

        step = max(64, tile_size(device) // (len(lengths) * heads * keys))
        shared: dict[tuple[int, int, int], Tensor] = {}  # inner blocks all look alike
        self.blocks = []
        for start in range(0, queries, step):
            stop = min(start + step, queries)
            near = slice(max(0, start - reach), min(keys, stop + reach))
            shape = (stop - start, start - near.start, near.stop - start)
            if shape not in shared:
                distances = positions[start:stop, None] - positions[None, near]
                shared[shape] = buckets.rows(distances) - self.table_rows.start
            self.blocks.append(_Block(slice(start, stop), near, shared[shape]))


def _weights(
    q: Tensor, k: Tensor, position_q: Tensor, position_k: Tensor, layout: Layout
) -> Iterator[tuple[_Block, Tensor]]:
    by_key = position_q @ k.mT  # (batch, heads, table rows, keys)
    for block in layout.blocks:
        queries, near = q[:, :, block.queries], block.near
        by_query = queries @ position_k.mT
        scores = queries @ k.mT
        rows = block.rows.expand(*scores.shape[:2], -1, -1)
        scores[..., near].add_(by_query.gather(-1, rows)).add_(by_key[..., near].gather(-2, rows))
        for far, row in _far_keys(block, layout):
            scores[..., far].add_(by_query[..., row, None]).add_(by_key[..., row, None, far])
        if layout.padding is not None:
            scores.masked_fill_(layout.padding, -torch.inf)
        yield block, scores.softmax(-1)


def _far_keys(block: _Block, layout: Layout) -> Iterator[tuple[slice, int]]:
    if block.near.start > 0:
        yield slice(0, block.near.start), -1
    if block.near.stop < layout.keys:
        yield slice(block.near.stop, layout.keys), 0


class _Dropout:
    """Draws the same masks in the backward pass as in the forward one, so none is stored."""

    def __init__(self, rate: float, seed: int, device: torch.device) -> None:
        self.keep = 1 - rate
        self.generator = torch.Generator(device).manual_seed(seed)

    def mask(self, like: Tensor) -> Tensor:
        return torch.empty_like(like).bernoulli_(self.keep, generator=self.generator)


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        position_q: Tensor,
        position_k: Tensor,
        layout: Layout,
        rate: float,
    ) -> Tensor:
        seed = int(torch.randint(2**62, ())) if rate else 0
        dropout = _Dropout(rate, seed, q.device) if rate else None
        output = torch.empty_like(q)
        for block, weights in _weights(q, k, position_q, position_k, layout):
            if dropout:
                weights *= dropout.mask(weights)
            output[:, :, block.queries] = weights @ v
        if rate:
            output /= 1 - rate
        ctx.save_for_backward(q, k, v, position_q, position_k, output)
        ctx.layout, ctx.rate, ctx.seed = layout, rate, seed
        return output

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        q, k, v, position_q, position_k, output = ctx.saved_tensors
        dropout = _Dropout(ctx.rate, ctx.seed, q.device) if ctx.rate else None
        expected = (gradients[0] * output).sum(-1, keepdim=True)  # softmax's row-wise term
        d_output = gradients[0] / (1 - ctx.rate)
        # Sums over blocks are kept in fp32, where bf16 would lose the small terms.
        wide = torch.promote_types(q.dtype, torch.float32)
        table_rows = position_k.shape[1]
        d_q = torch.empty_like(q)
        d_k, d_v = torch.zeros_like(k, dtype=wide), torch.zeros_like(v, dtype=wide)
        d_by_query = q.new_zeros((*q.shape[:3], table_rows), dtype=wide)
        d_by_key = q.new_zeros((*k.shape[:2], table_rows, k.shape[2]), dtype=wide)

        for block, weights in _weights(q, k, position_q, position_k, ctx.layout):
            queries, near = block.queries, block.near
            d_scores, kept = d_output[:, :, queries] @ v.mT, weights
            if dropout:
                mask = dropout.mask(weights)
                d_scores *= mask
                kept = mask.mul_(weights)
            d_v += kept.mT @ d_output[:, :, queries]
            d_scores.sub_(expected[:, :, queries]).mul_(weights)
            d_q[:, :, queries] = d_scores @ k
            d_k += d_scores.mT @ q[:, :, queries]

            d_scores = d_scores.to(wide)
            rows = block.rows.expand(*d_scores.shape[:2], -1, -1)
            d_by_query[:, :, queries].scatter_add_(-1, rows, d_scores[..., near])
            d_by_key[..., near].scatter_add_(-2, rows, d_scores[..., near])
            for far, row in _far_keys(block, ctx.layout):
                d_by_query[:, :, queries, row] += d_scores[..., far].sum(-1)
                d_by_key[:, :, row, far] += d_scores[..., far].sum(-2)

        d_by_query, d_by_key = d_by_query.to(q.dtype), d_by_key.to(q.dtype)
        d_q += d_by_query @ position_k
        d_k += d_by_key.mT @ position_q
        d_position_q, d_position_k = (d_by_key @ k).sum(0), (d_by_query.mT @ q).sum(0)
        return d_q, d_k.to(k.dtype), d_v.to(v.dtype), d_position_q, d_position_k, None, None


def attend(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    position_q: Tensor,
    position_k: Tensor,
    layout: Layout,
    dropout: float,
) -> Tensor:
    """Tokens are (batch, heads, length, width), positions (heads, table rows, width)."""
    scale = (3 * q.shape[-1]) ** -0.5  # DeBERTa counts its three terms
    return _Attention.apply(
        (q * scale).contiguous(),
        k.contiguous(),
        v.contiguous(),
        position_q[:, layout.table_rows] * scale,
        position_k[:, layout.table_rows],
        layout,
        dropout,
    )
