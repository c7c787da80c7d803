"""The marker's heads: from a sentence's hidden states to its verdict, role and words' tags."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import safetensors.torch
import torch
from torch import Tensor, nn

from precofact.models.encoders.hub import model_folder
from precofact.models.marker.clues import CLUES
from precofact.schema.cases import ROLES
from precofact.schema.errors import PrecofactError
from precofact.schema.labels import LABELS

HEADS_FILE = "heads.safetensors"
_WIDTH, _REACH, _DROPOUT = 128, 5, 0.2


class Logits(NamedTuple):
    verdict: Tensor  # (sentences, labels)
    role: Tensor  # (sentences, roles)
    tags: Tensor  # (sentences, tokens, labels): fine, baseless and conflict, in label order


def layers_read(hidden_states: Sequence[Tensor]) -> Tensor:
    """The middle layers still tell one word from the next, and the last has the verdict."""
    depth = len(hidden_states) - 1
    return torch.stack([hidden_states[depth * share // 4] for share in (2, 3, 4)], -2)


class Heads(nn.Module):
    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.states = nn.Linear(3 * hidden_size, _WIDTH)
        self.clues = nn.Linear(len(CLUES), _WIDTH)
        self.neighbours = nn.Linear(_REACH * _WIDTH, _WIDTH)
        self.whole = nn.Linear(2 * _WIDTH + len(LABELS), _WIDTH)
        self.verdict = nn.Linear(_WIDTH, len(LABELS))
        self.role = nn.Linear(_WIDTH, len(ROLES))
        self.tags = nn.Linear(2 * _WIDTH, len(LABELS))
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, states: Sequence[Tensor], clues: Sequence[Tensor], stock: Tensor) -> Logits:
        """For each sentence: `layers_read` and `clues_for` its tokens, and the model's logits."""
        gelu, pad = nn.functional.gelu, nn.utils.rnn.pad_sequence
        lengths = list(map(len, states))
        packed = torch.cat(list(states))
        packed = self.dropout(nn.functional.layer_norm(packed, packed.shape[-1:]).flatten(1))
        packed = gelu(self.states(packed) + self.clues(torch.cat(list(clues))))
        tokens = pad(list(packed.split(lengths)), batch_first=True)
        real = pad([packed.new_ones(length, 1) for length in lengths], batch_first=True)
        windows = nn.functional.pad(tokens, (0, 0, _REACH // 2, _REACH // 2)).unfold(1, _REACH, 1)
        tokens = self.dropout(tokens + gelu(self.neighbours(windows.flatten(2))))
        mean = (tokens * real).sum(1) / real.sum(1)
        most = tokens.masked_fill(real == 0, -torch.inf).amax(1)
        whole = self.dropout(gelu(self.whole(torch.cat([mean, most, stock], 1))))
        beside = torch.cat([tokens, whole[:, None].expand_as(tokens)], 2)
        return Logits(self.verdict(whole), self.role(whole), self.tags(beside))


def load_heads(folder: str, hidden_size: int) -> Heads:
    heads = Heads(hidden_size)
    try:
        heads.load_state_dict(safetensors.torch.load_file(Path(model_folder(folder), HEADS_FILE)))
    except (OSError, safetensors.SafetensorError) as error:
        raise PrecofactError(f"cannot load the marker's heads {folder}: {error}") from error
    except RuntimeError:
        raise PrecofactError(f"the heads {folder} were made for another model") from None
    return heads


def save_heads(weights: Mapping[str, Tensor], folder: str) -> None:
    halves = {name: tensor.detach().half().contiguous() for name, tensor in weights.items()}
    safetensors.torch.save_file(halves, Path(folder, HEADS_FILE))
