"""Searches an index, with the encoder that it was built with."""

from collections.abc import Sequence

import numpy as np

from precofact.retrieval.index.search import Hit, Index


def embed(index: Index, queries: Sequence[str]) -> Sequence[np.ndarray | None]:
    if not index.manifest.encoder:
        return [None] * len(queries)
    from precofact.models.encoders.meaning import sentence_encoder

    return sentence_encoder(index.manifest.encoder).embed(queries)


def search(index: Index, queries: Sequence[str], documents: int, each: int = 1) -> list[list[Hit]]:
    """For each query, best first, up to `each` passages of each of the best `documents`."""
    pairs = zip(queries, embed(index, queries), strict=True)
    return [index.hits(query, vector, documents, each) for query, vector in pairs]
