"""Trains the marker, with its heads, on texts that have `spans` or only `supported`."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch

from precofact.language.claims import split_claims
from precofact.models.encoders.adapters import Adapter, write_adapter
from precofact.models.encoders.tokens import Tokens, tokenizer_for
from precofact.models.marker.heads import Heads, Logits, layers_read, load_heads, save_heads
from precofact.models.marker.sentence_input import MarkerInput, marker_input
from precofact.pipeline.choosing import choose_statements, needs_choosing
from precofact.schema import spec
from precofact.schema.cases import Case
from precofact.schema.records import Row
from precofact.schema.texts import documents_of
from precofact.training.job import Example, Metrics, Task
from precofact.training.tasks import common
from precofact.training.tasks.marking_loss import (
    FINE,
    UNKNOWN,
    sentence_losses,
    some_word_fails,
    targets_of,
)

_HEADS = "marker_heads"


def sentences_of(row: Row) -> list[Case]:
    documents, found = documents_of(row["evidence"]), split_claims(row["text"], row["prompt"])
    return [Case(claim, documents, origin=origin) for origin, claim in found.claims]


def as_read(case: Case, settings: spec.Marker) -> tuple[Case, MarkerInput]:
    """Just as `check` would give it to the model."""
    [case] = choose_statements([case]) if needs_choosing(case) else [case]
    return marker_input(case, settings, tokenizer_for(settings.model))


@dataclass
class MarkerTask(Task):
    """An example is a sentence; or all of a text that fails, where nobody said which one does."""

    settings: spec.Marker

    def example_settings(self) -> dict[str, Any]:
        return self.settings.model_dump()

    def encode(self, rows: list[Row]) -> list[Example]:
        examples = []
        for row in rows:
            sentences = list(self._sentences(row))
            unplaced = any(sentence["verdict"] == UNKNOWN for sentence in sentences)
            for group in [sentences] if unplaced else [[sentence] for sentence in sentences]:
                examples.append(
                    {
                        "sentences": json.dumps(group),
                        "fails": group[0]["verdict"] != FINE,
                        "length": sum(len(sentence["ids"]) for sentence in group),
                        "weight": 1.0,
                        "claim_cut": any(sentence["is_cut"] for sentence in group),
                    }
                )
        return examples

    def _sentences(self, row: Row) -> Iterator[Row]:
        for case in sentences_of(row):
            case, given = as_read(case, self.settings)
            yield (
                common.token_fields(given.tokens)
                | targets_of(case, given.tokens, row)
                | {
                    "placed_from": given.tokens.placed_from,
                    "clues": given.clues.astype(int).tolist(),
                    "is_cut": bool(given.warnings),
                }
            )

    def build_model(self, dropout: float | None) -> torch.nn.Module:
        model = common.three_way(self.settings.model, self.settings.adapter, dropout)
        size, folder = model.config.hidden_size, self.settings.heads
        model.add_module(_HEADS, load_heads(folder, size) if folder else Heads(size))
        # Inside the model's own forward pass, where ZeRO-3 gathers parameters.
        model.forward = partial(_with_heads, model.forward, getattr(model, _HEADS))
        return model

    def starts_usable(self) -> bool:
        return bool(self.settings.heads)

    def starting_adapter(self) -> Adapter | None:
        return common.starting_adapter(self.settings.model, self.settings.adapter)

    def forward(
        self, model: Any, examples: Sequence[Example], device: torch.device
    ) -> tuple[torch.Tensor, torch.Tensor]:
        groups = [json.loads(example["sentences"]) for example in examples]
        sentences = [sentence for group in groups for sentence in group]
        tokens = [replace(common.tokens_of(s), placed_from=s["placed_from"]) for s in sentences]
        clues = [torch.tensor(sentence["clues"], device=device) for sentence in sentences]
        found = model(tokens, clues, **tokenizer_for(self.settings.model).pad(tokens, device))
        logits = Logits(*(part.float() for part in found))
        known, losses, least = sentence_losses(logits, sentences), [], []
        for start, end in pairwise(accumulate(map(len, groups), initial=0)):
            losses.append(known[start:end].mean())
            if sentences[start]["verdict"] == UNKNOWN:
                tags = [logits.tags[at, : len(clues[at])] for at in range(start, end)]
                losses[-1] = losses[-1] + some_word_fails(logits.verdict[start:end], tags)
            least.append(logits.verdict[start:end].softmax(-1)[:, FINE].min())
        return torch.stack(losses), torch.stack(least)

    def summary(self, example: Example) -> Example:
        return {"fails": example["fails"]}

    def metrics(self, examples: Sequence[Example], outputs: Sequence[Any]) -> Metrics:
        """Most sentences are fine, so the score counts those that fail as much as those."""
        fails = np.array([example["fails"] for example in examples])
        right = (np.array(outputs) < 0.5) == fails
        balanced = np.mean([right[fails == kind].mean() for kind in set(fails)])
        return {"score": float(balanced), "accuracy": float(right.mean())}

    def export(self, model: Any, folder: str) -> None:
        save_heads(getattr(model, _HEADS).state_dict(), folder)
        delattr(model, _HEADS)
        common.save_pretrained(model, tokenizer_for(self.settings.model), folder)

    def export_adapter(self, adapter: Adapter, earlier: Adapter, folder: str) -> None:
        own = [name for name in adapter if name.startswith(_HEADS)]
        save_heads({name.removeprefix(f"{_HEADS}."): adapter.pop(name) for name in own}, folder)
        write_adapter(adapter, earlier, folder)


def _with_heads(
    stock: Callable[..., Any],
    heads: Heads,
    tokens: Sequence[Tokens],
    clues: Sequence[torch.Tensor],
    **inputs: torch.Tensor,
) -> tuple[torch.Tensor, ...]:
    output = stock(**inputs, output_hidden_states=True)
    layers = layers_read(output.hidden_states)
    states = [
        row[given.placed_from :][: len(own)]
        for row, given, own in zip(layers, tokens, clues, strict=True)
    ]
    return tuple(heads(states, [own.to(layers.dtype) for own in clues], output.logits))
