"""The SimCSE and MPNet similarities."""

from collections.abc import Sequence

import numpy as np
import transformers
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

from precofact.models.encoders.devices import best_device
from precofact.models.encoders.encoder import freeze, tokens_per_batch
from precofact.models.encoders.hub import model_folder
from precofact.models.encoders.tokens import batch_by_length
from precofact.models.features.names import is_blank, pairs_of
from precofact.retrieval.evidence import MAX_CHARACTERS_PER_TOKEN
from precofact.schema import spec
from precofact.schema.cases import Case


def load_encoders(settings: spec.Features) -> dict[str, SentenceTransformer]:
    transformers.logging.disable_progress_bar()
    device = str(best_device())
    simcse = SentenceTransformer(model_folder(settings.simcse), device=device)
    if settings.simcse_pooling == "cls":  # SimCSE's checkpoints do not say so themselves
        body: Transformer = simcse[0]
        pooling = Pooling(body.get_embedding_dimension(), pooling_mode="cls")
        simcse = SentenceTransformer(modules=[body, pooling], device=device)
    return {
        "simcse": simcse,
        "mpnet": SentenceTransformer(model_folder(settings.mpnet), device=device),
    }


class SemanticFeatures:
    def __init__(self, settings: spec.Features) -> None:
        self._encoders = load_encoders(settings)
        for encoder in self._encoders.values():
            freeze(encoder)

    def __call__(self, cases: Sequence[Case]) -> list[dict[str, float]]:
        pairings = [pairs_of(case) for case in cases]
        compared = (p for found in pairings for ps in found.values() for p in ps if not is_blank(p))
        texts = list(dict.fromkeys(text for pair in compared for text in pair))
        features: list[dict[str, float]] = [{} for _ in cases]
        for name, encoder in self._encoders.items():
            vectors = _embed(encoder, texts)
            for row, found in zip(features, pairings, strict=True):
                for pairing, pairs in found.items():
                    total = sum(vectors[a] @ vectors[b] for a, b in pairs if not is_blank((a, b)))
                    row[f"{pairing}_{name}"] = float(total) / max(1, len(pairs))
        return features


def _embed(encoder: SentenceTransformer, texts: list[str]) -> dict[str, np.ndarray]:
    if not texts:
        return {}
    # The encoder reads only so many tokens, so the rest is not worth tokenising.
    limit = encoder.max_seq_length
    heads = [text[: limit * MAX_CHARACTERS_PER_TOKEN] for text in texts]
    lengths = map(len, encoder.tokenizer(heads, truncation=True, max_length=limit)["input_ids"])
    vectors: dict[str, np.ndarray] = {}
    for batch in batch_by_length(list(lengths), tokens_per_batch(), tokens_per_batch() // 16):
        embedded = encoder.encode(
            [heads[index] for index in batch],
            batch_size=len(batch),
            normalize_embeddings=True,
            show_progress_bar=False,
        )
        vectors.update(zip([texts[index] for index in batch], embedded, strict=True))
    return vectors
