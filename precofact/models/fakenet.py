"""FakeNet as a member: the four streams, their frozen token states, and the features."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from precofact.models.coattention import STREAMS, FakeNet
from precofact.models.encoders.devices import best_device
from precofact.models.encoders.encoder import shared_encoder
from precofact.models.encoders.hub import model_folder
from precofact.models.encoders.tokens import Tokenizer, Tokens, batch_by_length, tokenizer_for
from precofact.models.features.names import NAMES
from precofact.models.features.scaling import Scaler
from precofact.models.inputs import check_budget, read_claim, read_evidence
from precofact.schema import spec
from precofact.schema.cases import Case, Opinion
from precofact.schema.verdicts import Span

WEIGHTS_FILE, SCALER_FILE = "model.safetensors", "scaler.json"


@dataclass(frozen=True)
class Streams:
    states: list[np.ndarray]  # (tokens, width) in fp16, which is how training stores them
    passages: list[Span]
    warnings: list[str]


class Backbone:
    def __init__(self, settings: spec.FakeNet, fast: bool) -> None:
        self._settings = settings
        encoder_only = tokenizer_for(settings.model).config.is_encoder_decoder  # T5
        auto_class = (
            transformers.AutoModelForTextEncoding if encoder_only else transformers.AutoModel
        )
        self._encoder = shared_encoder(settings.model, auto_class, fast)
        check_budget(settings, self._encoder.tokenizer)

    def __call__(self, cases: Sequence[Case]) -> list[Streams]:
        tokenizer = self._encoder.tokenizer
        room = self._settings.max_tokens - len(tokenizer.single([]))
        inputs: list[Tokens] = []
        read = []
        for case in cases:
            claim, warnings = read_claim(case.claim, tokenizer, room)
            evidence, passages = read_evidence(case, self._settings, tokenizer, room)
            answers = [
                _answer_ids(case.questions, side, tokenizer)[:room]
                for side in (case.claim_answers, case.evidence_answers)
            ]
            # GPT-2 adds no tokens of its own, and a mean needs at least one.
            inputs += [
                tokenizer.single(ids or [tokenizer.separator_id])
                for ids in (claim, evidence, *answers)
            ]
            read.append((passages, warnings))
        [padded] = self._encoder.run(inputs, lambda output: output.last_hidden_state)
        states = [s[: len(t)].astype(np.float16) for s, t in zip(padded, inputs, strict=True)]
        return [
            Streams(states[STREAMS * index : STREAMS * (index + 1)], passages, warnings)
            for index, (passages, warnings) in enumerate(read)
        ]


def _answer_ids(questions: list[str], answers: list[str], tokenizer: Tokenizer) -> list[int]:
    return [
        token
        for question, answer in zip(questions, answers, strict=False)
        for token in (*tokenizer.ids(question), tokenizer.separator_id, *tokenizer.ids(answer))
    ]


def build_network(settings: spec.FakeNet, dropout: float = 0.1) -> FakeNet:
    return FakeNet(
        backbone_width=tokenizer_for(settings.model).config.hidden_size,
        width=settings.width,
        heads=settings.heads,
        features=len(NAMES) if settings.use_features else 0,
        feature_width=settings.feature_width,
        dropout=dropout,
    )


def logits_of(
    network: Any, states: Sequence[Sequence[np.ndarray]], features: np.ndarray, device: torch.device
) -> torch.Tensor:
    dtype = next(network.parameters()).dtype
    streams, real = [], []
    for stream in zip(*states, strict=True):
        padded = pad_sequence([torch.tensor(row) for row in stream], batch_first=True)
        lengths = torch.tensor([[len(row)] for row in stream])
        streams.append(padded.to(device, dtype))
        real.append((torch.arange(padded.shape[1]) < lengths).to(device))
    return network(streams, real, torch.tensor(features, dtype=dtype, device=device)).float()


class FakeNetMember:
    def __init__(self, settings: spec.FakeNet, fast: bool) -> None:
        assert settings.weights, "a bundle uses only members that have been trained"
        folder = Path(model_folder(settings.weights))
        self._backbone = Backbone(settings, fast)
        self._network = build_network(settings).eval().to(best_device())
        self._network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS_FILE))
        self._scaler = Scaler.model_validate_json((folder / SCALER_FILE).read_bytes())
        self._names = NAMES if settings.use_features else []

    @torch.inference_mode()
    def __call__(self, cases: Sequence[Case]) -> list[Opinion]:
        streams = self._backbone(cases)
        features = self._scaler(np.array([[c.features[n] for n in self._names] for c in cases]))
        probabilities = np.empty((len(cases), 3))
        for batch in batch_by_length([sum(map(len, s.states)) for s in streams], 8192):
            states = [streams[index].states for index in batch]
            logits = logits_of(self._network, states, features[batch], best_device())
            probabilities[batch] = logits.softmax(-1).cpu().numpy()
        return [
            Opinion(row.tolist(), given.passages, given.warnings)
            for row, given in zip(probabilities, streams, strict=True)
        ]
