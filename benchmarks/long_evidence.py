"""Selection against truncation and chunk-and-max, all with the verdict model of `stock`."""

import sys

import numpy as np
from common import records, report, timed
from sklearn.metrics import roc_auc_score

from precofact.cases import Case
from precofact.encoders.nli import CrossEncoder
from precofact.models.classifier import Classifier
from precofact.recipes import schema
from precofact.records import LABELS

MODEL = CrossEncoder(schema.DEFAULT_VERDICT_MODEL, fast=False)


def member(settings):
    classifier = Classifier(settings, fast=False)
    return lambda cases: np.array([opinion.probabilities for opinion in classifier(cases)])


def chunk_and_max(cases):
    tokenizer, best = MODEL.tokenizer, []
    for case in cases:
        claim, evidence = tokenizer.ids(case.claim), tokenizer.ids(case.documents[0])
        room = 512 - tokenizer.pair_overhead - len(claim)
        starts = range(0, len(evidence), room)
        chunks = MODEL.probabilities(
            [tokenizer.pair(evidence[s : s + room], claim) for s in starts]
        )
        best.append(chunks[chunks[:, 0].argmax()])
    return np.array(best)


METHODS = {
    "selection": member(schema.Recipe().members["text"]),
    "truncation": member(schema.Classifier(policy="truncate")),
}
for name in sys.argv[1:] or ("wice", "scifact", "vitaminc"):
    rows = records(f"{name}/dev.jsonl")
    gold = np.array([LABELS.index(row.label) for row in rows])
    peers = {"chunk-and-max": chunk_and_max} if name == "wice" else {}
    for method, predict in (METHODS | peers).items():
        with timed() as clock:
            given = predict([Case.of(row) for row in rows])
        auc, accuracy = roc_auc_score(gold == 0, given[:, 0]), (given.argmax(1) == gold).mean()
        report(f"{name} {method}", auc=auc, accuracy=accuracy, seconds=clock.seconds)
