"""Finds paraphrases, with a small sentence encoder."""

import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
import transformers
from cachetools import LRUCache

from precofact.encoders.encoder import shared_encoder

_MAX_TOKENS = 64  # enough to tell what a sentence is about
_NEIGHBOURS, _NEAR = 8, 0.4  # for each word, and the least cosine
_MOST_WORDS = 64
_KEPT_VECTORS = 4096  # the claims of one text meet the same sentences again and again


class SentenceEncoder:
    def __init__(self, name: str) -> None:
        self.encoder = shared_encoder(name, transformers.AutoModel, fast=False)
        words = len(self.encoder.tokenizer.stock)
        table = self.encoder.model.get_input_embeddings().weight[:words].float()
        self._word_vectors = torch.nn.functional.normalize(table - table.mean(0))
        self._kept: LRUCache[str, np.ndarray] = LRUCache(_KEPT_VECTORS)
        self._lock = threading.Lock()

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
        known |= zip(new, self._vectors(new), strict=True)
        with self._lock:
            self._kept.update(known)
        return np.array([known[text] @ known[query] for text in texts])

    def _vectors(self, texts: Sequence[str]) -> list[np.ndarray]:
        tokenizer = self.encoder.tokenizer
        inputs = [tokenizer.single(tokenizer.ids(text)[:_MAX_TOKENS]) for text in texts]
        states = self.encoder.run(inputs, lambda output: output.last_hidden_state)
        means = (state[: len(tokens)].mean(0) for state, tokens in zip(states, inputs, strict=True))
        return [mean / np.linalg.norm(mean) for mean in means]


@lru_cache(maxsize=2)
def sentence_encoder(name: str) -> SentenceEncoder:
    return SentenceEncoder(name)
