"""What the tasks share."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
import transformers

from precofact.models.encoders.adapters import Adapter, apply_adapter, read_adapter
from precofact.models.encoders.encoder import load_model
from precofact.models.encoders.nli import label_columns
from precofact.models.encoders.tokens import Tokenizer, Tokens, tokenizer_for
from precofact.schema.errors import PrecofactError
from precofact.schema.labels import LABELS, Label
from precofact.schema.records import Record
from precofact.training.job import Example, Metrics, Task


def pretrained(name: str, auto_class: Any, dropout: float | None, **settings: Any) -> Any:
    model, missing = load_model(name, auto_class, **settings)
    body = f"{model.base_model_prefix}."
    if lost := [key for key in missing if key.startswith(body) and "pooler" not in key]:
        raise PrecofactError(f"{name} has no weights for {lost[0]}, which is not part of a head")
    if dropout is not None:
        for key, value in model.config.to_dict().items():
            if "dropout" in key and isinstance(value, float):
                settings[key] = dropout
        model, _ = load_model(name, auto_class, **settings)
    return model


def three_way(name: str, adapter: str | None, dropout: float | None) -> Any:
    """A classifier with our three labels, and its adapter merged in."""
    head: dict[str, Any] = {}
    if label_columns(tokenizer_for(name).config) is None:  # else keep its own
        head = {
            "id2label": dict(enumerate(map(str, LABELS))),
            "label2id": {str(label): column for column, label in enumerate(LABELS)},
            "ignore_mismatched_sizes": True,
        }
    model = pretrained(name, transformers.AutoModelForSequenceClassification, dropout, **head)
    if adapter:
        apply_adapter(model, adapter)
    return model


def starting_adapter(name: str, adapter: str | None) -> Adapter | None:
    if label_columns(tokenizer_for(name).config) is None:  # a new head changes the config too
        return None
    return read_adapter(adapter) if adapter else {}


def save_pretrained(model: Any, tokenizer: Tokenizer, folder: str) -> None:
    model.save_pretrained(folder)
    tokenizer.save(folder)


def token_fields(tokens: Tokens) -> Example:
    return {"ids": tokens.ids, "second_starts": tokens.second_starts, "length": len(tokens)}


def tokens_of(example: Example) -> Tokens:
    return Tokens(example["ids"], example["second_starts"])


def class_weights(labels: Iterable[Label | None]) -> dict[Label, float]:
    """Weights under which every label that occurs counts the same in all."""
    counts = Counter(labels)
    return {
        label: counts.total() / len(counts) / counts[label] for label in LABELS if counts[label]
    }


class LabelTask(Task):
    """A task whose output is three logits, in label order."""

    weights: dict[Label, float]

    def label_fields(self, record: Record) -> Example:
        assert record.gold
        label, weight = LABELS.index(record.gold), self.weights.get(record.gold, 1.0)
        return {"label": label, "soft_label": record.soft_target, "weight": weight}

    def losses(self, logits: torch.Tensor, examples: Sequence[Example]) -> torch.Tensor:
        targets = [e.get("soft_label") or np.eye(len(LABELS))[e["label"]] for e in examples]
        wanted = logits.new_tensor(np.array(targets))
        return torch.nn.functional.cross_entropy(logits, wanted, reduction="none")

    def summary(self, example: Example) -> Example:
        return {"label": example["label"]}

    def metrics(self, examples: Sequence[Example], outputs: Sequence[Any]) -> Metrics:
        gold = np.array([example["label"] for example in examples])
        right = np.argmax(outputs, axis=1) == gold
        # With class weights, the best checkpoint is the best on every label alike.
        weights = [self.weights.get(LABELS[label], 1.0) for label in gold]
        return {"score": float(np.average(right, weights=weights)), "accuracy": float(right.mean())}
