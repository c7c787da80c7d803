"""A frozen model's hidden states for the marker's sentences, computed once and kept on disk."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch
import transformers
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from precofact.io.rows.writing import chunked
from precofact.io.storage import fingerprint
from precofact.models.encoders.encoder import Encoder, shared_encoder
from precofact.models.encoders.tokens import Tokens
from precofact.models.marker.states import states_of
from precofact.schema.spec import Marker

_A_FILE = 128


class States:
    def __init__(self, folder: Path, settings: Marker) -> None:
        self.settings = settings
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._kept = folder, dict[str, torch.Tensor]()
        for file in folder.glob("*.safetensors"):
            self._kept |= load_file(file)

    @cached_property
    def _encoder(self) -> Encoder:
        kind = transformers.AutoModelForSequenceClassification
        return shared_encoder(self.settings.model, kind, False, self.settings.adapter)

    def of(self, tokens: Tokens, part: str) -> torch.Tensor:
        """`read`, the layers that the heads read, or `logits`."""
        return self._kept[f"{fingerprint(tokens.ids)}.{part}"].float()

    def __contains__(self, tokens: Tokens) -> bool:
        return f"{fingerprint(tokens.ids)}.read" in self._kept

    def add(self, inputs: Sequence[Tokens]) -> None:
        new = {fingerprint(tokens.ids): tokens for tokens in inputs if tokens not in self}
        if not new:
            return
        for keys in tqdm(list(chunked(new, _A_FILE)), "States", mininterval=60):
            found: dict[str, torch.Tensor] = {}
            outputs = states_of(self._encoder, [new[key] for key in keys], self.settings)
            for key, (read, logits) in zip(keys, outputs, strict=True):
                found |= {f"{key}.read": read.half(), f"{key}.logits": logits.half()}
            save_file(found, draft := self._folder / f"{keys[0]}.draft")
            draft.rename(draft.with_suffix(".safetensors"))
            self._kept |= found
