"""Finds paraphrases, with a small sentence encoder."""

import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
import torch
import transformers
from cachetools import LRUCache

from precofact.models.encoders.encoder import shared_encoder

_MAX_TOKENS = 64  # enough to tell what a sentence is about
_WINDOW_TOKENS = 254  # such encoders learn from texts no longer than this
_NEIGHBOURS, _NEAR = 8, 0.4  # for each word, and the least cosine
_MOST_WORDS = 64
_KEPT_VECTORS = 4096  # the claims of one text meet the same sentences again and again


class SentenceEncoder:
    def __init__(self, name: str) -> None:
        self.encoder = shared_encoder(name, transformers.AutoModel, fast=False)
        self._kept: LRUCache[str, np.ndarray] = LRUCache(_KEPT_VECTORS)
        self._lock = threading.Lock()

    @cached_property
    def _word_vectors(self) -> torch.Tensor:
        words = len(self.encoder.tokenizer.stock)
        table = self.encoder.model.get_input_embeddings().weight[:words].float()
        return torch.nn.functional.normalize(table - table.mean(0))

    def related_words(self, query: str) -> str:
        """Words near the query's in the encoder's vocabulary.

        A word index finds the sentences with these at no cost, however long the evidence is.
        """
        tokenizer = self.encoder.tokenizer
        ids = tokenizer.ids(query)[:_MOST_WORDS]
        cosines, nearest = (self._word_vectors[ids] @ self._word_vectors.T).topk(_NEIGHBOURS)
        words = tokenizer.stock.convert_ids_to_tokens(nearest[cosines >= _NEAR].tolist())
        return " ".join(word for word in words if word.isalpha())

    def similarities(self, query: str, texts: Sequence[str]) -> np.ndarray:
        with self._lock:
            known = {text: self._kept[text] for text in (query, *texts) if text in self._kept}
        new = [text for text in dict.fromkeys((query, *texts)) if text not in known]
        known |= zip(new, self.embed(new, _MAX_TOKENS), strict=True)
        with self._lock:
            self._kept.update(known)
        return np.array([known[text] @ known[query] for text in texts])

    def embed(self, texts: Sequence[str], most_tokens: int | None = None) -> list[np.ndarray]:
        """Unit vectors: the mean over all tokens, which a long text gives a window at a time."""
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
