"""Answers, aspects and verdict, against the paper's procedure on stock transformers."""

import numpy as np
import torch
import transformers as hf
from common import evenly, factify_sample, records, report, timed

from precofact import Verifier
from precofact.encoders.encoder import load_model
from precofact.encoders.hub import model_folder
from precofact.recipes import schema


def stock(name, auto_class):
    return load_model(name, auto_class)[0], hf.AutoTokenizer.from_pretrained(model_folder(name))


reader, reader_tokenizer = stock(schema.Reader().model, hf.AutoModelForQuestionAnswering)
classifier, tokenizer = stock(schema.DEFAULT_VERDICT_MODEL, hf.AutoModelForSequenceClassification)


@torch.inference_mode()
def as_in_the_paper(record):
    """Model time only: it is not charged for turning the scores into spans."""
    for question in record.question:
        for context in (record.claim, record.evidence[:32_000]):
            windows = reader_tokenizer(
                question,
                context,
                truncation="only_second",
                max_length=384,
                stride=128,
                return_overflowing_tokens=True,
            )
            for ids in windows["input_ids"]:
                reader(input_ids=torch.tensor([ids]))
    classifier(
        **tokenizer(
            record.evidence[:10_000],
            record.claim,
            truncation=True,
            max_length=650,
            return_tensors="pt",
        )
    )


sample = factify_sample(40)
verifiers = {"exact": Verifier.load("stock"), "fast": Verifier.load("stock", fast=True)}
for verifier in verifiers.values():
    verifier.verify("Warm up.", "Warm up.", ["What?"])
seconds = dict.fromkeys(["stock", *verifiers], 0.0)
for part in (sample[0::2], sample[1::2]):  # in turns, so that a slow minute slows them all
    with timed() as clock:
        for record in part:
            as_in_the_paper(record)
    seconds["stock"] += clock.seconds
    for name, verifier in verifiers.items():
        with timed() as clock:
            verifier.verify_many(record.to_row() for record in part)
        seconds[name] += clock.seconds
for name, spent in seconds.items():
    report(name, seconds_a_record=spent / len(sample), times_stock=seconds["stock"] / spent)

for name, rows in (
    ("factify", factify_sample(150)),
    ("vitaminc", evenly(records("vitaminc/dev.jsonl"), 750)),
):
    exact, fast = (
        np.array(
            [
                v.label
                for v in Verifier.load("stock", answers=False, fast=fast).verify_many(
                    r.to_row() for r in rows
                )
            ]
        )
        for fast in (False, True)
    )
    given = np.array([row.label for row in rows])
    report(
        name,
        unchanged=(exact == fast).mean(),
        exact=(exact == given).mean(),
        fast=(fast == given).mean(),
    )
