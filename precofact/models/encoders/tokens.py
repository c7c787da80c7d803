"""Token ids: from text, into pairs, and into batches."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from precofact.models.encoders.hub import model_folder
from precofact.schema.errors import PrecofactError

_SHORT_CHARACTERS = 4000


@dataclass(frozen=True)
class Tokens:
    """One model input, special tokens included."""

    ids: list[int]
    second_starts: int = 0  # where the second segment's token type begins; 0 if there is none

    offsets: Sequence[tuple[int, int]] = ()  # of the second segment's last tokens, in their text
    placed_from: int = 0  # the first of those

    @property
    def second(self) -> slice:
        """The tokens that `offsets` places."""
        start = self.placed_from or self.second_starts
        return slice(start, start + len(self.offsets))

    def __len__(self) -> int:
        return len(self.ids)


class Tokenizer:
    """Encodes each text by itself, so that callers decide what to cut and can reuse the rest."""

    def __init__(self, name: str) -> None:
        self._folder = folder = model_folder(name)
        try:
            self.stock = transformers.AutoTokenizer.from_pretrained(folder)
            self.config = transformers.AutoConfig.from_pretrained(folder)
        except (OSError, ValueError) as error:
            raise PrecofactError(f"cannot load the model {name}: {error}") from error
        if len(self.stock) <= len(self.stock.all_special_ids):
            raise PrecofactError(f"the model {name} comes without its tokenizer's files")
        self._backend = self.stock.backend_tokenizer
        self._backend.no_truncation()
        self._backend.no_padding()
        self._backend.encode_special_tokens = True  # "[SEP]" in a claim is only text
        self._special = set(self.stock.all_special_ids)
        self.pad_id = self.stock.pad_token_id or 0
        separator = self.stock.sep_token_id
        self.separator_id = self.stock.eos_token_id if separator is None else separator

        pair = self._backend.encode("a", "b")
        first = [i for i, sequence in enumerate(pair.sequence_ids) if sequence == 0]
        second = [i for i, sequence in enumerate(pair.sequence_ids) if sequence == 1]
        self._before = pair.ids[: first[0]]
        self._between = pair.ids[first[-1] + 1 : second[0]]
        self._after = pair.ids[second[-1] + 1 :]
        self._typed = any(pair.type_ids) and getattr(self.config, "type_vocab_size", 0) > 1
        self.pair_overhead = len(self._before + self._between + self._after)
        self._encode_short = lru_cache(maxsize=2048)(self._encode)
        self._encode_long = lru_cache(maxsize=4)(self._encode)  # each may take megabytes

    @property
    def max_length(self) -> int | None:
        """The most tokens that the model can place, or None if its positions are relative."""
        if not getattr(self.config, "position_biased_input", True):
            return None
        positions = getattr(self.config, "max_position_embeddings", None)
        # RoBERTa's family numbers its positions from the padding id on.
        offset = 2 if self.config.model_type in ("roberta", "xlm-roberta", "mpnet") else 0
        return positions and positions - offset

    def _encode(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        encoding = self._backend.encode(text, add_special_tokens=False)
        ids = encoding.ids
        if not self._special.isdisjoint(ids):  # SentencePiece lists them as ordinary pieces too
            ids = [self.stock.unk_token_id if i in self._special else i for i in ids]
        return ids, encoding.offsets

    def encode(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """Ids, and where each is in the text."""
        return (self._encode_short if len(text) <= _SHORT_CHARACTERS else self._encode_long)(text)

    def save(self, folder: str) -> None:
        # A fresh copy: ours has settings that a stock tokenizer should not inherit.
        transformers.AutoTokenizer.from_pretrained(self._folder).save_pretrained(folder)

    def __len__(self) -> int:
        return self._backend.get_vocab_size()

    def piece(self, token: int) -> str:
        return self._backend.id_to_token(token)

    def ids(self, text: str) -> list[int]:
        return self.encode(text)[0]

    def count(self, text: str) -> int:
        return len(self.ids(text))

    def single(self, ids: list[int]) -> Tokens:
        return Tokens(self._before + ids + self._after)

    def pair(
        self, first: list[int], second: list[int], offsets: Sequence[tuple[int, int]] = ()
    ) -> Tokens:
        head = self._before + first + self._between
        placed_from = len(head) + len(second) - len(offsets) if offsets else 0
        return Tokens(head + second + self._after, len(head), offsets, placed_from)

    def pad(self, batch: Sequence[Tokens], device: torch.device) -> dict[str, torch.Tensor]:
        rows = [torch.tensor(tokens.ids, dtype=torch.long) for tokens in batch]
        ids = pad_sequence(rows, batch_first=True, padding_value=self.pad_id)
        positions = torch.arange(ids.shape[1])
        real = positions < torch.tensor([[len(tokens)] for tokens in batch])
        inputs = {"input_ids": ids, "attention_mask": real.long()}
        if self._typed:
            starts = torch.tensor([[tokens.second_starts or len(tokens)] for tokens in batch])
            inputs["token_type_ids"] = (real & (positions >= starts)).long()
        return {name: tensor.to(device) for name, tensor in inputs.items()}


def batch_by_length(
    lengths: Sequence[int], token_budget: int, max_padding: float = math.inf
) -> Iterator[list[int]]:
    """Indices of similar lengths, longest first, whose padded size fits the budget."""
    batch: list[int] = []
    tokens = 0
    for index in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        padded = (len(batch) + 1) * lengths[batch[0]] if batch else 0
        if padded > min(token_budget, tokens + lengths[index] + max_padding):
            yield batch
            batch, tokens = [], 0
        batch.append(index)
        tokens += lengths[index]
    if batch:
        yield batch


@lru_cache(maxsize=8)
def tokenizer_for(name: str) -> Tokenizer:
    """For tasks, which travel between processes and so cannot hold their own."""
    return Tokenizer(name)
