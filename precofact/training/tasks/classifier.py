"""Fine-tunes any Hugging Face encoder to give the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from precofact.models.encoders.adapters import Adapter
from precofact.models.encoders.nli import label_columns
from precofact.models.encoders.tokens import tokenizer_for
from precofact.models.inputs import build_input, check_budget
from precofact.schema import spec
from precofact.schema.cases import Case
from precofact.schema.labels import Label
from precofact.schema.records import Record, Row
from precofact.training.job import Example
from precofact.training.tasks import common


@dataclass
class ClassifierTask(common.LabelTask):
    settings: spec.Classifier
    weights: dict[Label, float]

    def example_settings(self) -> dict[str, Any]:
        return self.settings.model_dump() | {"class_weights": self.weights}

    def encode(self, rows: list[Row]) -> list[Example]:
        tokenizer = tokenizer_for(self.settings.model)
        check_budget(self.settings, tokenizer)
        examples = []
        for record in map(Record.model_validate, rows):
            given = build_input(Case.prepared(record), self.settings, tokenizer)
            fields = common.token_fields(given.tokens) | self.label_fields(record)
            examples.append(fields | {"claim_cut": bool(given.warnings)})
        return examples

    def build_model(self, dropout: float | None) -> torch.nn.Module:
        return common.three_way(self.settings.model, self.settings.adapter, dropout)

    def starts_usable(self) -> bool:
        return label_columns(tokenizer_for(self.settings.model).config) is not None

    def starting_adapter(self) -> Adapter | None:
        return common.starting_adapter(self.settings.model, self.settings.adapter)

    def forward(
        self, model: Any, examples: Sequence[Example], device: torch.device
    ) -> tuple[torch.Tensor, torch.Tensor]:
        tokenizer = tokenizer_for(self.settings.model)
        inputs = tokenizer.pad(list(map(common.tokens_of, examples)), device)
        columns = label_columns(tokenizer.config) or slice(None)
        logits = model(**inputs).logits.float()[:, columns]
        return self.losses(logits, examples), logits

    def export(self, model: Any, folder: str) -> None:
        common.save_pretrained(model, tokenizer_for(self.settings.model), folder)
