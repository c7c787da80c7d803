"""Why the index is on tantivy and faiss: each beside bm25s and LanceDB, on synthetic passages.

It needs `pip install lancedb`, and the index that `retrieval.py both` leaves.
"""

import base64
import time

import bm25s
import lancedb
import numpy as np
import pyarrow as pa
from common import report, timed
from lancedb.index import FTS, IvfPq
from retrieval import INDEX, folder, queries, synthetic

from precofact.language.terms import terms
from precofact.pipeline import finding
from precofact.retrieval.index.generations import Change, write_generation
from precofact.retrieval.index.search import Index
from precofact.retrieval.index.vectors import Vectors, VectorWriter

COUNT, FOUND = 100_000, 50


def measure(name, build, search, asked, best=None):
    with timed() as clock:
        engine = build()
    seconds, found = [], []
    for query in asked:
        started = time.perf_counter()
        found.append(search(engine, query))
        seconds.append(time.perf_counter() - started)
    figures = {"build_seconds": clock.seconds, "median_ms": 1000 * np.median(seconds)}
    if best is not None:
        figures["recall"] = np.mean([np.isin(*pair) for pair in zip(best, found, strict=True)])
    report(name, **figures)


def with_tantivy():
    write_generation(str(folder / "words"), None, Change({}, [], entries, COUNT), None)
    return Index(str(folder / "words"))


def with_bm25s():
    engine = bm25s.BM25()
    engine.index([entry["words"].split() for entry in entries], show_progress=False)
    return engine


def with_faiss():
    writer = VectorWriter(folder, None, [], COUNT)
    for at, row in enumerate(rows):
        writer.put(at, row.tobytes())
    writer.finish()
    return Vectors(folder)


def lance_words():
    words = pa.table({"words": [entry["words"] for entry in entries]})
    table = lancedb.connect(folder / "lance").create_table("words", words)
    table.create_index("words", config=FTS(stem=False, remove_stop_words=False))
    return table


def lance_best(table, words):
    return table.search(words, query_type="fts").limit(FOUND).to_arrow()


def lance_vectors():
    column = pa.FixedSizeListArray.from_arrays(unit.flatten(), unit.shape[1])
    content = pa.table({"id": range(COUNT), "vector": column})
    table = lancedb.connect(folder / "lance").create_table("vectors", content)
    as_ours = IvfPq("dot", num_partitions=632, num_sub_vectors=96, num_bits=4, sample_rate=40)
    table.create_index("vector", config=as_ours)
    return table


def lance_nearest(table, vector):
    search = table.search(vector).metric("dot").nprobes(64).refine_factor(4).limit(FOUND)
    return search.select(["id", "_distance"]).to_arrow()["id"].to_pylist()


entries = list(synthetic(COUNT, np.random.default_rng(0)))
words = [" ".join(terms(query)) for query in queries]
measure("tantivy", with_tantivy, lambda e, q: e.hits(q, None, 10, 1), queries)
measure(
    "bm25s", with_bm25s, lambda e, q: e.retrieve([q.split()], k=FOUND, show_progress=False), words
)
measure("LanceDB's words", lance_words, lance_best, words)

rows = np.array([np.frombuffer(base64.b64decode(entry["vector"]), np.int8) for entry in entries])
unit = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)
asked = np.array(finding.embed(Index(str(INDEX)), queries))
best = np.argpartition(-asked @ unit.T, 10)[:, :10]
measure("faiss", with_faiss, lambda e, q: e.nearest(q, FOUND), asked, best)
measure("LanceDB's vectors", lance_vectors, lance_nearest, asked, best)
