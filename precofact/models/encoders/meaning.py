"""Finds paraphrases, with a small sentence encoder."""

import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
import torch
import transformers
from cachetools import LRUCache

from precofact.io.rows.writing import chunked
from precofact.models.encoders.encoder import Encoder, shared_encoder
from precofact.models.encoders.hub import model_folder
from precofact.models.encoders.quantise import in_bf16

_MAX_TOKENS = 64  # enough to tell what a sentence is about
_WINDOW_TOKENS = 254  # such encoders learn from texts no longer than this
_NEIGHBOURS, _NEAR = 8, 0.4  # for each word, and the least cosine
_MOST_WORDS, _WORDS_AT_ONCE = 64, 256
_KEPT_VECTORS = 4096  # the claims of one text meet the same sentences again and again


class SentenceEncoder:
    def __init__(self, name: str) -> None:
        self._folder = model_folder(name)  # one that cannot be had fails now, not during a run
        self._kept: LRUCache[str, np.ndarray] = LRUCache(_KEPT_VECTORS)
        self._related: dict[int, list[str]] = {}
        self._lock = threading.Lock()

    @cached_property
    def encoder(self) -> Encoder:
        """Evidence that is short enough to be read whole never needs it."""
        return shared_encoder(self._folder, transformers.AutoModel, fast=False)

    @cached_property
    def _word_vectors(self) -> torch.Tensor:
        words = len(self.encoder.tokenizer)
        table = self.encoder.model.get_input_embeddings().weight[:words].float()
        return torch.nn.functional.normalize(table - table.mean(0))

    def related_words(self, queries: Sequence[str]) -> list[str]:
        """For each query, words near its own in the encoder's vocabulary.

        A word index finds the sentences with these at no cost, however long the evidence is.
        """
        tokenizer = self.encoder.tokenizer
        ids = [tokenizer.ids(query)[:_MOST_WORDS] for query in queries]
        for new in chunked(set().union(*ids) - self._related.keys(), _WORDS_AT_ONCE):
            cosines, nearest = (self._word_vectors[new] @ self._word_vectors.T).topk(_NEIGHBOURS)
            for own, near, is_near in zip(new, nearest, cosines >= _NEAR, strict=True):
                words = map(tokenizer.piece, near[is_near].tolist())
                self._related[own] = list(filter(str.isalpha, words))
        return [" ".join(word for each in own for word in self._related[each]) for own in ids]

    def vectors(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """Of sentences. They are kept, and cost far less when many are asked for at once."""
        with self._lock:
            known = {text: self._kept[text] for text in texts if text in self._kept}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known |= zip(new, self.embed(new, _MAX_TOKENS), strict=True)
        with self._lock:
            self._kept.update(known)
        return known

    def similarities(self, query: str, texts: Sequence[str]) -> np.ndarray:
        known = self.vectors([query, *texts])
        return np.array([known[text] @ known[query] for text in texts])

    def passage_vectors(self, texts: Sequence[str]) -> list[np.ndarray]:
        """For an index. It keeps a byte of each dimension, so bf16 is precise enough."""
        with in_bf16(self.encoder.device):
            return self.embed(texts)

    def embed(self, texts: Sequence[str], most_tokens: int | None = None) -> list[np.ndarray]:
        """Unit vectors: the mean over all tokens, which a long text gives a window at a time."""
        if not texts:
            return []
        tokenizer, windows = self.encoder.tokenizer, []
        for number, text in enumerate(texts):
            ids = tokenizer.ids(text)[:most_tokens]
            parts = np.array_split(np.array(ids, int), max(1, -(-len(ids) // _WINDOW_TOKENS)))
            windows += [(number, tokenizer.single(part.tolist())) for part in parts]
        [states] = self.encoder.run(
            [w for _, w in windows], lambda output: output.last_hidden_state
        )
        sums = np.zeros((len(texts), tokenizer.config.hidden_size), np.float32)
        for (number, window), state in zip(windows, states, strict=True):
            sums[number] += state[: len(window)].sum(0)
        return list(sums / np.linalg.norm(sums, axis=1, keepdims=True))


@lru_cache(maxsize=2)
def sentence_encoder(name: str) -> SentenceEncoder:
    return SentenceEncoder(name)
