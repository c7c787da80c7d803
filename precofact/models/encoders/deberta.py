"""An exact, faster forward pass for a stock DeBERTa-v3 encoder, for inference and training.

It calls the stock layers' own sub-modules, so ZeRO-3's hooks, LoRA adapters and checkpoint
names all stay as they are. The real tokens of a batch go through them packed, with no padding.
"""

from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint
from transformers.modeling_outputs import BaseModelOutput

from precofact.models.encoders.attention import Buckets, Layout, attend, tile_size

# The stock model always asks its encoder for every layer, so the caller's wish goes round it.
_EVERY_TOKEN = ContextVar("every_token", default=False)


def has_fast_path(config: Any) -> bool:
    return (
        config.model_type == "deberta-v2"
        and config.relative_attention
        and getattr(config, "share_att_key", False)
        and getattr(config, "position_buckets", -1) > 0
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
        and not getattr(config, "conv_kernel_size", 0)
    )


def use_fast_path(model: Any, *, frozen: bool) -> None:
    """Patch `model` in place. `frozen` promises that its weights will not change again."""
    first_token_only = type(model).__name__.endswith("ForSequenceClassification")
    encoder = model.base_model.encoder
    encoder.forward = PackedForward(encoder, model.config, first_token_only, frozen)
    model.base_model.register_forward_pre_hook(_note_wish, with_kwargs=True)


def _note_wish(_: Any, __: Any, options: dict[str, Any]) -> None:
    _EVERY_TOKEN.set(bool(options.get("output_hidden_states")))


def _group(lengths: list[int], heads: int, device: torch.device) -> list[list[int]]:
    """Short neighbours share one attention call; a long sequence has its own."""
    groups: list[list[int]] = [[]]
    for length in lengths:
        joined = [*groups[-1], length]
        if groups[-1] and len(joined) * heads * max(joined) ** 2 > tile_size(device) // 4:
            groups.append([])
        groups[-1].append(length)
    return groups


class PackedForward:
    def __init__(self, encoder: Any, config: Any, first_token_only: bool, frozen: bool) -> None:
        self.encoder = encoder
        self.heads = config.num_attention_heads
        self.buckets = Buckets(encoder.position_buckets, encoder.max_relative_positions)
        self.first_token_only = first_token_only
        self.positions = None
        if frozen:
            with torch.no_grad():
                table = self._position_table()
                self.positions = [self._project(layer, table) for layer in encoder.layer]

    def __call__(self, hidden: Tensor, attention_mask: Tensor, **_: Any) -> BaseModelOutput:
        real = attention_mask.bool()
        groups = _group(real.sum(1).tolist(), self.heads, hidden.device)
        layouts = self._layouts(groups, hidden.device, first_only=False)
        table = None if self.positions else self._position_table()
        tokens, states, every_token = hidden[real], [hidden], _EVERY_TOKEN.get()
        for index in range(len(self.encoder.layer)):
            is_last = index == len(self.encoder.layer) - 1
            # A classifier reads one token, so the last layer need not update the others.
            first_only = self.first_token_only and is_last and not every_token
            if first_only:
                layouts = self._layouts(groups, hidden.device, first_only=True)
            arguments = (index, tokens, table, groups, layouts, first_only)
            if self.encoder.gradient_checkpointing and self.encoder.training:
                tokens = checkpoint(self._layer, *arguments, use_reentrant=False)
            else:
                tokens = self._layer(*arguments)
            if first_only:
                states.append(tokens[:, None])
            elif is_last or every_token:
                states.append(hidden.new_zeros(hidden.shape).index_put((real,), tokens))
        return BaseModelOutput(last_hidden_state=states[-1], hidden_states=tuple(states))

    def _layouts(
        self, groups: list[list[int]], device: torch.device, first_only: bool
    ) -> list[Layout]:
        return [
            Layout(self.buckets, lengths, 1 if first_only else max(lengths), self.heads, device)
            for lengths in groups
        ]

    def _position_table(self) -> Tensor:
        embedding = self.encoder.rel_embeddings
        table = embedding(torch.arange(embedding.num_embeddings, device=embedding.weight.device))
        return self.encoder.LayerNorm(table) if "layer_norm" in self.encoder.norm_rel_ebd else table

    def _project(self, layer: Any, table: Any) -> list[Tensor]:
        attention = layer.attention.self
        table = attention.pos_dropout(table)
        return [
            projection(table).unflatten(-1, (self.heads, -1)).transpose(0, 1).contiguous()
            for projection in (attention.query_proj, attention.key_proj)
        ]

    def _pad(self, tokens: Tensor, lengths: list[int]) -> Tensor:
        if len(set(lengths)) == 1:
            padded = tokens.unflatten(0, (len(lengths), -1))
        else:
            padded = pad_sequence(list(tokens.split(lengths)), batch_first=True)
        return padded.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def _layer(
        self,
        index: int,
        tokens: Tensor,
        table: Tensor | None,
        groups: list[list[int]],
        layouts: list[Layout],
        first_only: bool,
    ) -> Tensor:
        layer = self.encoder.layer[index]
        attention = layer.attention.self
        position_q, position_k = (
            self.positions[index] if self.positions else self._project(layer, table)
        )
        sizes = [sum(lengths) for lengths in groups]
        keys = attention.key_proj(tokens).split(sizes)
        values = attention.value_proj(tokens).split(sizes)
        asking = groups
        if first_only:
            sequences = tokens.split([length for lengths in groups for length in lengths])
            tokens = torch.stack([sequence[0] for sequence in sequences])
            asking = [[1] * len(lengths) for lengths in groups]
        queries = attention.query_proj(tokens).split([sum(lengths) for lengths in asking])

        dropout = attention.dropout.p if attention.training else 0.0
        contexts = []
        for q, k, v, asks, lengths, layout in zip(
            queries, keys, values, asking, groups, layouts, strict=True
        ):
            q, k, v = self._pad(q, asks), self._pad(k, lengths), self._pad(v, lengths)
            padded = attend(q, k, v, position_q, position_k, layout, dropout).transpose(1, 2)
            contexts += [row[:length] for row, length in zip(padded, asks, strict=True)]
        tokens = layer.attention.output(torch.cat(contexts).flatten(1), tokens)
        return layer.output(layer.intermediate(tokens), tokens)
