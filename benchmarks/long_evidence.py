"""Ways to read long evidence, with the verdict model of `stock`: [SET...] [METHOD...]"""

import sys

import bm25s
import numpy as np
from common import records, report, timed
from sklearn.metrics import roc_auc_score

from precofact.language.sentences import split_sentences
from precofact.language.terms import terms
from precofact.models.classifier import Classifier
from precofact.models.encoders.nli import CrossEncoder
from precofact.schema import spec
from precofact.schema.cases import Case
from precofact.schema.labels import LABELS

MODEL = CrossEncoder(spec.DEFAULT_VERDICT_MODEL, fast=False)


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


def bm25(cases):
    """The best sentences that fit the same 224 tokens, in the document's order."""
    tokenizer, pairs = MODEL.tokenizer, []
    for case in cases:
        text, engine = case.documents[0], bm25s.BM25()
        sentences = [text[start:end] for start, end in split_sentences(text)]
        engine.index([terms(sentence) or [""] for sentence in sentences], show_progress=False)
        chosen, room = [], 224
        for number in np.argsort(-engine.get_scores(terms(case.claim)), kind="stable")[:32]:
            if (cost := tokenizer.count(sentences[number])) <= room:
                chosen, room = [*chosen, number], room - cost
        read = " ".join(sentences[number] for number in sorted(chosen))
        pairs.append(tokenizer.pair(tokenizer.ids(read), tokenizer.ids(case.claim)))
    return MODEL.probabilities(pairs)


SETS = ("wice", "scifact", "vitaminc")
METHODS = {
    "bm25": bm25,
    "selection": member(spec.Recipe().members["text"]),
    "truncation": member(spec.Classifier(policy="truncate")),
    "chunk-and-max": chunk_and_max,
}
for name in [name for name in sys.argv if name in SETS] or SETS:
    rows = records(f"{name}/dev.jsonl")
    gold = np.array([LABELS.index(row.label) for row in rows])
    for method in [method for method in sys.argv if method in METHODS] or METHODS:
        with timed() as clock:
            given = METHODS[method]([Case.of(row) for row in rows])
        auc, accuracy = roc_auc_score(gold == 0, given[:, 0]), (given.argmax(1) == gold).mean()
        report(f"{name} {method}", auc=auc, accuracy=accuracy, seconds=clock.seconds)
