"""FakeNet's network, the paper's Figure 2, above its frozen backbone."""

from itertools import combinations

import torch
from torch import Tensor, nn

STREAMS = 4  # claim, evidence, claim answers, evidence answers
_CLASSIFIER_WIDTH = 128


def _mean(states: Tensor, real: Tensor) -> Tensor:
    return (states * real[..., None]).sum(1) / real.sum(1, keepdim=True)


class CoAttention(nn.Module):
    """A Transformer block in which one stream attends to another."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))
        self.feed_forward = nn.Sequential(
            nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.attended_norm, self.final_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, other: Tensor, other_real: Tensor) -> Tensor:
        q, k, v = (
            projected.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for projected in (self.query(states), self.key(other), self.value(other))
        )
        attended = nn.functional.scaled_dot_product_attention(q, k, v, other_real[:, None, None])
        attended = self.output(attended.transpose(1, 2).flatten(2))
        states = self.attended_norm(states + self.dropout(attended))
        return self.final_norm(states + self.dropout(self.feed_forward(states)))


class FakeNet(nn.Module):
    def __init__(
        self,
        backbone_width: int,
        width: int,
        heads: int,
        features: int,
        feature_width: int,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        # One embedding for all streams, so that the same word starts out the same in each.
        self.embed = nn.Sequential(
            nn.LayerNorm(backbone_width), nn.Linear(backbone_width, width), nn.GELU()
        )
        self.pairs = list(combinations(range(STREAMS), 2))
        self.blocks = nn.ModuleList(CoAttention(width, heads, dropout) for _ in self.pairs)
        self.fuse = nn.Linear((2 * len(self.pairs) + STREAMS) * width, width)
        self.embed_features = nn.Linear(features, feature_width) if features else None
        self.classifier = nn.Sequential(
            nn.Linear(width + (feature_width if features else 0), _CLASSIFIER_WIDTH),
            nn.GELU(),
            nn.Linear(_CLASSIFIER_WIDTH, 3),
        )

    def forward(self, streams: list[Tensor], real: list[Tensor], features: Tensor) -> Tensor:
        """Logits from padded (rows, tokens, backbone width) streams and their masks."""
        streams = [self.embed(stream) for stream in streams]
        means = [_mean(stream, mask) for stream, mask in zip(streams, real, strict=True)]
        for block, pair in zip(self.blocks, self.pairs, strict=True):
            for own, other in (pair, pair[::-1]):
                means.append(_mean(block(streams[own], streams[other], real[other]), real[own]))
        fused = self.fuse(torch.cat(means, dim=-1))
        if self.embed_features is not None:
            fused = torch.cat([fused, self.embed_features(features)], dim=-1)
        return self.classifier(fused)
