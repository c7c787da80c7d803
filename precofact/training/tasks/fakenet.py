"""Trains FakeNet on token states that its frozen backbone computed once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch

from precofact.models import fakenet
from precofact.models.features.names import NAMES
from precofact.models.features.scaling import Scaler
from precofact.schema import spec
from precofact.schema.cases import Case
from precofact.schema.labels import Label
from precofact.schema.records import Record, Row
from precofact.training.job import Example
from precofact.training.tasks.common import LabelTask


@dataclass
class FakeNetTask(LabelTask):
    settings: spec.FakeNet
    weights: dict[Label, float]
    scaler: Scaler

    def example_settings(self) -> dict[str, Any]:
        above_backbone = {"scaling", "width", "heads", "feature_width", "weights"}
        return self.settings.model_dump(exclude=above_backbone) | {"class_weights": self.weights}

    def encoder(self) -> Callable[[list[Row]], list[Example]]:
        backbone = fakenet.Backbone(self.settings, fast=False)

        def encode(rows: list[Row]) -> list[Example]:
            records = [Record.model_validate(row) for row in rows]
            streams = backbone([Case.with_answers_of(record) for record in records])
            return [
                self.label_fields(record)
                | {
                    "states": [states.tobytes() for states in given.states],
                    "lengths": [len(states) for states in given.states],
                    "length": sum(map(len, given.states)),
                    "features": [row[name] for name in NAMES if self.settings.use_features],
                    "claim_cut": bool(given.warnings),
                }
                for row, record, given in zip(rows, records, streams, strict=True)
            ]

        return encode

    def build_model(self, dropout: float | None) -> torch.nn.Module:
        return fakenet.build_network(self.settings, 0.1 if dropout is None else dropout)

    def forward(
        self, model: Any, examples: Sequence[Example], device: torch.device
    ) -> tuple[torch.Tensor, torch.Tensor]:
        states = [
            [
                np.frombuffer(stream, np.float16).reshape(length, -1)
                for stream, length in zip(example["states"], example["lengths"], strict=True)
            ]
            for example in examples
        ]
        features = self.scaler(np.array([example["features"] for example in examples]))
        logits = fakenet.logits_of(model, states, features, device)
        return self.losses(logits, examples), logits

    def export(self, model: Any, folder: str) -> None:
        safetensors.torch.save_file(model.state_dict(), Path(folder, fakenet.WEIGHTS_FILE))
        Path(folder, fakenet.SCALER_FILE).write_text(self.scaler.model_dump_json())
