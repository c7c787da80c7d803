"""`precofact features` against a loop over the same libraries and models, one record at a time."""

import tempfile
from statistics import fmean

import pyarrow.parquet as pq
from common import DATA, FACTIFY, factify_sample, records, report, run, timed
from sklearn.feature_extraction.text import TfidfVectorizer

from precofact.io.recipes import load_recipe
from precofact.io.rows.writing import write_rows
from precofact.models.features import lexical
from precofact.models.features.names import NAMES, is_blank, pairs_of
from precofact.models.features.semantic import load_encoders
from precofact.schema.cases import Case


def stock_tfidf(first, second):
    try:
        vectors = TfidfVectorizer().fit_transform([first, second])
    except ValueError:  # neither has a word
        return 0.0
    return (vectors[0] @ vectors[1].T)[0, 0]


def one_record(record, encoders):
    case = Case.with_answers_of(record)
    features = lexical.lexical_features(case)
    for name, encoder in encoders.items():
        for pairing, pairs in pairs_of(case).items():
            vectors = encoder.encode(
                [text for pair in pairs for text in pair], normalize_embeddings=True
            )
            cosines = (vectors[::2] * vectors[1::2]).sum(1)
            features[f"{pairing}_{name}"] = fmean(
                0 if is_blank(p) else c for p, c in zip(pairs, cosines, strict=True)
            )
    return features


with tempfile.TemporaryDirectory() as folder:
    cost = run("features", DATA / FACTIFY, "-o", f"{folder}/all.parquet")
    ours = {row["id"]: row for row in pq.read_table(f"{folder}/all.parquet").to_pylist()}
    report("Ray Data, start-up included", per_second=len(ours) / cost["seconds"], **cost)

    lexical._SIMILARITIES["tfidf"] = stock_tfidf
    encoders, sample = load_encoders(load_recipe("small").features), factify_sample(200)
    with timed() as clock:
        theirs = {record.id: one_record(record, encoders) for record in sample}
    difference = max(
        abs(ours[key][name] - row[name]) for key, row in theirs.items() for name in NAMES
    )
    speed = len(sample) / clock.seconds
    report(
        "loop",
        per_second=speed,
        ours_is_faster=len(ours) / cost["seconds"] / speed,
        values_differ=difference,
    )

    # The driver never holds the rows, so short ones, which are quick, serve to show it.
    short = [
        row.to_row() | {"evidence": row.evidence[:40], "question": []} for row in records(FACTIFY)
    ]
    for count in (1, 10):
        rows = ({**short[n % 8], "id": n, "padding": "x" * 4000} for n in range(count * len(short)))
        write_rows(rows, f"{folder}/rows.jsonl")
        report(
            f"{count * len(short)} rows",
            **run("features", f"{folder}/rows.jsonl", "-o", f"{folder}/f.parquet"),
        )
