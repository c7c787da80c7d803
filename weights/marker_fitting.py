"""Trains the shipped marker on kept states: first its heads alone, then the top layers with them.

The inputs, the targets and the loss are those of `precofact train marker`, which would take twice
as long on a CPU, as it runs the frozen layers again for every epoch.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peft
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from precofact.io.rows.writing import chunked
from precofact.models.encoders import linear
from precofact.models.encoders.deberta import use_fast_path
from precofact.models.encoders.tokens import Tokens
from precofact.models.marker.heads import Heads, Logits
from precofact.schema.spec import DEFAULT_VERDICT_MODEL
from precofact.training.tasks.common import three_way
from precofact.training.tasks.marking_loss import Targets, sentence_losses
from weights.marker_states import FROZEN_LAYERS, STARTING_ADAPTER, States

_RANK = 16
_SAVE_EVERY = 20  # steps


@dataclass(frozen=True)
class Sentence:
    tokens: Tokens
    clues: Tensor
    targets: Targets
    weight: float = 1.0


Forward = Callable[[Sequence[Sentence]], Logits]


def on_frozen_states(heads: Heads, states: States) -> Forward:
    def forward(batch: Sequence[Sentence]) -> Logits:
        stock = torch.stack([states.of(each.tokens, "logits") for each in batch])
        return heads([states.of(s.tokens, "read") for s in batch], [s.clues for s in batch], stock)

    return forward


def top_layers() -> Any:
    """The default with LoRA on the layers above the frozen ones, and only those left to run."""
    model = three_way(DEFAULT_VERDICT_MODEL, STARTING_ADAPTER, 0.0).requires_grad_(False)
    encoder = model.base_model.encoder
    encoder.layer = encoder.layer[FROZEN_LAYERS:]
    names = [name for name in linear.linear_layers(model) if ".layer." in name]
    torch.manual_seed(0)
    adapted = peft.get_peft_model(
        model, peft.LoraConfig(r=_RANK, lora_alpha=2 * _RANK, target_modules=names)
    )
    use_fast_path(model, frozen=False)
    if linear.has_onednn():
        linear.train_linears_on_onednn(model)
    model.base_model.embeddings.forward = lambda inputs_embeds, **_: inputs_embeds
    return adapted


def through_top_layers(model: Any, heads: Heads, states: States) -> Forward:
    def forward(batch: Sequence[Sentence]) -> Logits:
        lower = [states.of(each.tokens, "lower") for each in batch]
        real = pad_sequence([torch.ones(len(row)) for row in lower], batch_first=True)
        given = pad_sequence(lower, batch_first=True)
        output = model(inputs_embeds=given, attention_mask=real, output_hidden_states=True)
        upper = torch.stack([output.hidden_states[layer - FROZEN_LAYERS] for layer in (9, 12)], 2)
        read = [
            torch.cat([states.of(each.tokens, "read")[:, :1], row[each.tokens.second]], 1)
            for each, row in zip(batch, upper, strict=True)
        ]
        return heads(read, [each.clues for each in batch], output.logits)

    return forward


def fit(
    forward: Forward,
    rates: dict[torch.nn.Module, float],
    sentences: Sequence[Sentence],
    epochs: int,
    batch_size: int,
    saved: Path | None = None,
) -> None:
    """With `saved`, it goes on from where it was stopped."""
    groups = [
        {"params": [p for p in module.parameters() if p.requires_grad], "lr": rate}
        for module, rate in rates.items()
    ]
    trained = [parameter for group in groups for parameter in group["params"]]  # type: ignore[attr-defined]
    optimizer, done = torch.optim.AdamW(groups, weight_decay=0.05), 0
    if saved and saved.exists():
        done, values, moments = torch.load(saved)
        optimizer.load_state_dict(moments)
        for parameter, value in zip(trained, values, strict=True):
            parameter.data.copy_(value)
    batches = list(_batches(sentences, epochs, batch_size))
    for step, batch in enumerate(tqdm(batches[done:], mininterval=60, disable=not saved), done):
        for group, rate in zip(optimizer.param_groups, rates.values(), strict=True):
            group["lr"] = rate * min((step + 1) / 15, 1 - step / len(batches))
        losses = sentence_losses(forward(batch), [each.targets for each in batch])
        (losses @ torch.tensor([each.weight for each in batch]) / len(batch)).backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if saved and ((step + 1) % _SAVE_EVERY == 0 or step + 1 == len(batches)):
            torch.save(
                (step + 1, trained, optimizer.state_dict()), draft := saved.with_suffix(".draft")
            )
            draft.rename(saved)


def _batches(sentences: Sequence[Sentence], epochs: int, size: int) -> Iterator[list[Sentence]]:
    for epoch in range(epochs):
        yield from chunked(random.Random(epoch).sample(sentences, len(sentences)), size)
