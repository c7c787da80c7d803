"""The index. Name the parts to run: words, both; and after that, verdicts, scale."""

import base64
import gzip
import json
import multiprocessing
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from common import DATA, report, run, timed

from precofact import Verifier
from precofact.io import storage
from precofact.pipeline import finding
from precofact.retrieval.index.generations import Change, entry_of, write_generation
from precofact.retrieval.index.search import Index
from precofact.retrieval.index.vectors import Vectors
from precofact.retrieval.passages import Passage
from precofact.schema.cases import Provenance

CORPUS = DATA / "scifact/corpus.jsonl.gz"
INDEX = storage.cache_folder("benchmarks") / "scifact"
folder = Path(tempfile.mkdtemp())


def read(name):
    with gzip.open(DATA / f"scifact/{name}.jsonl.gz") as file:
        return list(map(json.loads, file))


abstracts = {row["id"]: f"{row['title']}\n{row['text']}" for row in read("corpus")}
claims = read("claims_dev")
queries = [row["claim"] for row in claims]


def ndcg(rankings):
    gains = 1 / np.log2(np.arange(2, 12))
    return float(
        np.mean(
            [
                gains[: len(found)][np.isin(found, row["cited_ids"])].sum()
                / gains[: len(set(row["cited_ids"]))].sum()
                for found, row in zip(rankings, claims, strict=True)
            ]
        )
    )


def words():
    import bm25s
    import Stemmer

    def tokens(texts):
        return bm25s.tokenize(texts, stemmer=Stemmer.Stemmer("english"), show_progress=False)

    engine = bm25s.BM25()
    engine.index(tokens(list(abstracts.values())), show_progress=False)
    found = engine.retrieve(tokens(queries), list(abstracts), k=10, show_progress=False)
    report("bm25s", ndcg=ndcg(found.documents))
    _build("words alone", folder / "index", "--no-vectors")


def both():
    storage.remove(str(INDEX))
    _build("words and meaning", INDEX)


def _build(name, index, *options):
    (folder / "new.txt").write_text("The Harwick bridge opened to traffic in 1991. " * 40)
    built = run("index", CORPUS, "-o", index, *options)["seconds"]
    hits = finding.search(Index(str(index)), queries, 10)
    score = ndcg([[hit.passage.provenance.source for hit in own] for own in hits])
    added = run("index", CORPUS, folder / "new.txt", "-o", index, *options)["seconds"]
    report(name, ndcg=score, build_seconds=built, one_more_file_seconds=added)


def verdicts():
    verifier = Verifier.load(answers=False, index=INDEX)
    alone = [{"claim": query} for query in queries]
    with_cited = [
        {"claim": row["claim"], "evidence": [abstracts[n] for n in row["cited_ids"]]}
        for row in claims
    ]
    for name, rows in (("the index", alone), ("cited abstracts", with_cited)):
        found = verifier.verify_many(rows)
        right = np.array([v.label == row["label"] for v, row in zip(found, claims, strict=True)])
        cleared = np.array([not verdict.needs_review for verdict in found])
        error = 1 - right[cleared].mean()
        report(name, accuracy=right.mean(), cleared=cleared.mean(), cleared_error=error)


def synthetic(count, rng):
    """Runs of SciFact's words, with vectors scattered about its passages' own."""
    entry = entry_of(Passage("", Provenance("a")), "synthetic")
    words = entry_of(Passage(" ".join(abstracts.values()), Provenance("a")), "")["words"].split()
    centres = np.array(Vectors(Index(str(INDEX)).files).rows, np.int16)
    noise = rng.normal(0, 25, (4096, centres.shape[1])).astype(np.int16)
    for number, (a, b, c, d, e) in enumerate(rng.integers(0, len(words) - 30, (count, 5))):
        text = " ".join(words[a : a + 30] + words[b : b + 30])
        vector = (centres[c % len(centres)] + noise[d % 4096] + noise[e % 4096]) // 2
        yield entry | {
            "words": text,
            "passage": entry["passage"] | {"text": text, "document": str(number)},
            "vector": base64.b64encode(vector.clip(-127, 127).astype(np.int8).tobytes()),
        }


def _search(path):
    index, seconds = Index(path), []
    for query in queries:
        started = time.perf_counter()
        finding.search(index, [query], 10)
        seconds.append(time.perf_counter() - started)
    memory = psutil.Process().memory_info()
    figures = {"median_ms": 1000 * np.median(seconds), "p95_ms": 1000 * np.quantile(seconds, 0.95)}
    report("  search", **figures, resident_gb=memory.rss / 1e9, mapped_gb=memory.shared / 1e9)


def scale():
    encoder = Index(str(INDEX)).manifest.encoder
    for count in (100_000, 1_000_000):
        path, entries = str(folder / str(count)), synthetic(count, np.random.default_rng(0))
        with timed() as clock:
            write_generation(path, None, Change({}, [], entries, count), encoder)
        report(f"{count} passages", write_seconds=clock.seconds)
        fresh = multiprocessing.get_context("spawn").Process(target=_search, args=[path])
        fresh.start()
        fresh.join()


if __name__ == "__main__":
    for part in sys.argv[1:]:
        globals()[part]()
