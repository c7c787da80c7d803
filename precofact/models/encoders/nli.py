"""A three-way cross-encoder, with its outputs in our label order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import transformers

from precofact.models.encoders.encoder import shared_encoder
from precofact.models.encoders.tokens import Tokens
from precofact.schema.errors import PrecofactError
from precofact.schema.labels import LABELS, label_named


def label_columns(config: Any) -> list[int] | None:
    """Which of a checkpoint's outputs mean Support, Neutral and Refute, going by their names."""
    columns = {label_named(name): int(column) for column, name in config.id2label.items()}
    if len(config.id2label) != len(LABELS) or set(columns) != set(LABELS):
        return None
    return [columns[label] for label in LABELS]


class CrossEncoder:
    def __init__(self, name: str, fast: bool, adapter: str | None = None) -> None:
        auto_class = transformers.AutoModelForSequenceClassification
        self._encoder = shared_encoder(name, auto_class, fast, adapter)
        self.tokenizer = self._encoder.tokenizer
        self._columns = label_columns(self.tokenizer.config)
        if self._columns is None:
            raise PrecofactError(
                f"{name} names its labels {list(self.tokenizer.config.id2label.values())}, which "
                "do not map to Support, Neutral and Refute. Fine-tune it with `precofact train`."
            )

    def probabilities(self, pairs: Sequence[Tokens]) -> np.ndarray:
        [rows] = self._encoder.run(pairs, lambda output: output.logits.float().softmax(-1))
        return np.array(rows, dtype=np.float64).reshape(-1, len(LABELS))[:, self._columns]
