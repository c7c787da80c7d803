"""Whole texts: python benchmarks/texts.py [--fast] [PART]...

The parts are cases, written, ragtruth, summedits, baseline and length. The baseline is the stock
checkpoint on each sentence against every chunk of the sources, batched by length. A sentence keeps
its best chunk's P(Support), and a text its worst sentence's.
"""

import json
import sys
from pathlib import Path
from statistics import fmean

import numpy as np
from common import CASES, DATA, evenly, report, timed

from precofact import Verifier
from precofact.io.recipes import load_recipe
from precofact.io.rows.dialect import Dialect
from precofact.io.rows.reading import RecordReader
from precofact.io.rows.writing import chunked
from precofact.language.sentences import split_sentences
from precofact.models.encoders.meaning import sentence_encoder
from precofact.models.encoders.nli import CrossEncoder
from precofact.retrieval.evidence import CACHES
from precofact.schema.spec import Marker
from precofact.schema.texts import documents_of
from precofact.training.evaluation.text_scores import ScoredText, score_texts

sys.path.insert(0, str(Path(__file__).parents[1]))
from weights.written_rows import SET_ASIDE, written_rows

SAMPLE, BASELINE_SAMPLE = 120, 8
CHUNK_TOKENS = 400


def texts(path):
    return list(RecordReader(Dialect(texts=True)).texts(str(path), dict))


def sample(name, count):
    rows = texts(DATA / name / "dev.jsonl.gz")
    return evenly(rows, count, lambda row: (row["supported"], row.get("task") or "", row["id"]))


def scores(rows, found):
    gold, predicted = (
        {str(at): ScoredText.model_validate(row | {"id": at}) for at, row in enumerate(side)}
        for side in (rows, found)
    )
    figures = score_texts(gold, predicted, "the benchmark")
    return figures.model_dump(exclude={"missing", "unexpected"}, exclude_none=True)


def checked(verifier, rows):
    return [text.to_row() for text in verifier.check_many(rows)]


def by_chunks(model, row):
    tokenizer, text = model.tokenizer, row["text"]
    documents = map(tokenizer.ids, documents_of(row["evidence"]))
    chunks = [chunk for document in documents for chunk in chunked(document, CHUNK_TOKENS)]
    spans = split_sentences(text)
    pairs = [tokenizer.pair(chunk, tokenizer.ids(text[a:b])) for a, b in spans for chunk in chunks]
    best = model.probabilities(pairs)[:, 0].reshape(len(spans), -1).max(1)
    failing = [{"start": a, "end": b} for (a, b), p in zip(spans, best, strict=True) if p < 0.5]
    return {"score": best.min(), "supported": not failing, "spans": failing}


def baseline(verifier):
    model = CrossEncoder(load_recipe("stock").members["text"].model, fast=False)
    rows = sample("ragtruth", BASELINE_SAMPLE)
    with timed() as clock:
        found = [by_chunks(model, row) for row in rows]
    report("baseline", seconds_a_text=clock.seconds / len(rows), **scores(rows, found))
    with timed() as clock:
        found = checked(verifier, rows)
    report("check", seconds_a_text=clock.seconds / len(rows), **scores(rows, found))


def cases(verifier):
    rows = texts(CASES / "reports.jsonl")
    wrong = [r["kind"] for r in checked(verifier, rows) if r["supported"] != r["gold_supported"]]
    report("reports", kinds=len(rows), wrong=json.dumps(wrong))

    for name in ("drafts", "texts"):
        report(name, **marking(checked(verifier, texts(CASES / f"{name}.jsonl"))))


def written_texts():
    """The domains that were set aside, with the words that must and must not be marked."""
    for row in written_rows(SET_ASIDE):
        text, spans = row["text"], row["spans"] or [{"start": 0, "end": 0}]
        start, end = spans[0]["start"], spans[0]["end"]
        own = {key: row[key] for key in ("text", "evidence", "prompt", "supported")}
        yield own | {
            "faults": [text[start:end]] * (end > 0),
            "clean": [text[:start], text[end:]],
            "at": start,
        }


def written(verifier):
    report("written", **marking(checked(verifier, list(written_texts()))))


def marking(rows):
    faults, clean_words = [], []
    for row in rows:
        text = row["text"]
        marked = np.zeros(len(text), dtype=bool)
        for span in row["spans"]:
            marked[span["start"] : span["end"]] = True
        for words in row["faults"]:
            faults.append(marked[text.index(words, row.get("at", 0)) :][: len(words)].any())
        for words in row["clean"]:
            at = text.index(words)
            for word in words.split():
                at = text.index(word, at)
                clean_words.append(marked[at : (at := at + len(word))].any())
    figures = {"faults_marked": fmean(faults), "clean_words_marked": fmean(clean_words)}
    for name, gold in (("false_passed", False), ("true_failed", True)):
        if wrong := [row["supported"] != gold for row in rows if row.get("gold_supported") is gold]:
            figures[name] = fmean(wrong)
    return figures


def length(verifier):
    """Ten summaries one by one, each against all the sources, and then joined into one text."""
    rows = evenly(
        [r for r in texts(DATA / "ragtruth/train.jsonl.gz") if r["task"] == "summary"], 10
    )
    sources = [document for row in rows for document in documents_of(row["evidence"])]
    jobs = {
        "apart": rows,
        "ten_times_the_sources": [row | {"evidence": sources} for row in rows],
        "joined": [{"text": "\n\n".join(row["text"] for row in rows), "evidence": sources}],
    }
    for name, job in jobs.items():
        for cache in (*CACHES, sentence_encoder(Marker().meaning)._kept):
            cache.clear()
        with timed() as clock:
            verifier.check_many(job)
        report(name, seconds=clock.seconds)


def quality(name):
    def measure(verifier):
        rows = sample(name, SAMPLE)
        report(name, **scores(rows, checked(verifier, rows)))

    return measure


PARTS = {
    "cases": cases,
    "written": written,
    "ragtruth": quality("ragtruth"),
    "summedits": quality("summedits"),
    "baseline": baseline,
    "length": length,
}

if __name__ == "__main__":
    verifier = Verifier.load(fast="--fast" in sys.argv)
    verifier.check("The mill opened in 1830.", "The mill opened in 1820.")  # loads every model
    for part in [name for name in sys.argv[1:] if name != "--fast"] or PARTS:
        PARTS[part](verifier)
