"""The default and `--fast`, beside the same checkpoints on stock transformers.

Name the parts to run: whole, verdicts. To hold a processor to AVX2, set
ATEN_CPU_CAPABILITY=avx2 ONEDNN_MAX_CPU_ISA=AVX2 MKL_ENABLE_INSTRUCTIONS=AVX2.
"""

import sys
from collections import Counter, defaultdict
from functools import partial
from statistics import fmean

import torch
import transformers as hf
from common import factify_sample, report, timed

from precofact import Verifier
from precofact.io.rows.writing import chunked
from precofact.models.encoders.encoder import load_model
from precofact.models.encoders.hub import model_folder
from precofact.models.encoders.meaning import sentence_encoder
from precofact.models.encoders.nli import label_columns
from precofact.models.encoders.tokens import batch_by_length
from precofact.retrieval.evidence import CACHES
from precofact.schema import spec
from precofact.schema.labels import LABELS
from precofact.training.evaluation.overlap import token_f1


def stock(name, auto_class):
    return load_model(name, auto_class)[0], hf.AutoTokenizer.from_pretrained(model_folder(name))


@torch.inference_mode()
def forward(model, tokenizer, inputs, budget):
    outputs = [None] * len(inputs)
    for batch in batch_by_length(list(map(len, inputs)), budget, budget // 8):
        found = model(
            **tokenizer.pad({"input_ids": [inputs[i] for i in batch]}, return_tensors="pt")
        )
        for row, index in enumerate(batch):
            outputs[index] = [tensor[row] for tensor in found.values()]
    return outputs


def best_answer(context, windows):
    best, none = (-torch.inf, ""), torch.inf
    for encoding, (starts, ends) in windows:
        inside = torch.tensor([part == 1 for part in encoding.sequence_ids])
        first, last = (s[: len(inside)].masked_fill(~inside, -1e4) for s in (starts, ends))
        allowed = torch.ones(len(inside), len(inside)).triu().tril(29).bool()
        scores = (first[:, None] + last).masked_fill(~allowed, -1e4)
        start, end = divmod(int(scores.argmax()), len(inside))
        text = context[encoding.offsets[start][0] : encoding.offsets[end][1]]
        best, none = max(best, (float(scores.max()), text)), min(none, starts[0] + ends[0])
    return best[1] if best[0] > none else ""


def as_in_the_paper(reader, classifier, budget, records):
    """Every question over every window, then the verdict. A `budget` of 1 is one at a time."""
    asked = [
        (q, text) for r in records for q in r.question for text in (r.claim, r.evidence[:32_000])
    ]
    cutting = {"truncation": "only_second", "max_length": 384, "stride": 128}
    windows = [
        reader[1](*pair, **cutting, return_overflowing_tokens=True).encodings for pair in asked
    ]
    logits = iter(forward(*reader, [w.ids for own in windows for w in own], budget))
    answers = iter(
        best_answer(context, [(window, next(logits)) for window in own])
        for (_, context), own in zip(asked, windows, strict=True)
    )
    pairs = [(record.evidence[:10_000], record.claim) for record in records]
    ids = classifier[1](pairs, truncation=True, max_length=650)["input_ids"]
    columns = label_columns(classifier[0].config)
    return [
        (LABELS[odds[columns].argmax()], [next(answers) for _ in range(2 * len(record.question))])
        for record, (odds,) in zip(records, forward(*classifier, ids, budget), strict=True)
    ]


def ours(verifier, records):
    return [
        (v.label, [a for pair in zip(v.claim_answer, v.evidence_answer, strict=True) for a in pair])
        for v in verifier.verify_many(record.to_row() for record in records)
    ]


def compare(systems, sample, answers=True):
    """They take turns, so that a slow minute slows them all. Quality is against the winner's."""
    seconds, found = Counter(), defaultdict(list)
    for name, system in systems.items():  # ours load their models, and pack their weights
        system(factify_sample(16)[: 5 if name in ("default", "fast") else 1])
    for part in chunked(sample[0::2] + sample[1::2], len(sample) // 2):
        for name, system in systems.items():
            for cache in CACHES:
                cache.clear()
            with timed() as clock:
                found[name] += zip(part, system(part), strict=True)
            seconds[name] += clock.seconds
    for name, pairs in found.items():
        theirs = (
            (given, gold)
            for r, (_, both) in pairs
            for side, golds in enumerate((r.claim_answer, r.evidence_answer))
            for given, gold in zip(both[side::2], golds, strict=True)
        )
        report(
            name,
            seconds_a_record=seconds[name] / len(sample),
            times_the_first=next(iter(seconds.values())) / seconds[name],
            labels=fmean(record.label == label for record, (label, _) in pairs),
            **({"answer_f1": fmean(token_f1(*pair) for pair in theirs)} if answers else {}),
        )


def precofact(**options):
    """They share a sentence encoder, whose cache the second must not find full."""
    verifier = Verifier.load(**options)

    def system(records):
        sentence_encoder("sentence-transformers/all-MiniLM-L6-v2")._kept.clear()
        return ours(verifier, records)

    return system


def whole():
    reader = stock(spec.Reader().model, hf.AutoModelForQuestionAnswering)
    classifier = stock(spec.DEFAULT_VERDICT_MODEL, hf.AutoModelForSequenceClassification)
    systems = {
        "the paper's procedure": partial(as_in_the_paper, reader, classifier, 1),
        "the same, batched": partial(as_in_the_paper, reader, classifier, 2048),
    }
    compare(systems | {"default": precofact(), "fast": precofact(fast=True)}, factify_sample(24))


def verdicts():
    systems = {"default": precofact(answers=False), "fast": precofact(answers=False, fast=True)}
    compare(systems, factify_sample(120), answers=False)


for part in sys.argv[1:]:
    globals()[part]()
