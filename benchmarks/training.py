"""python benchmarks/training.py NAME... [--no-ray], where each name is a function below."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
import transformers as hf
from common import FACTIFY, SMALL_MODEL, evenly, records, report, run, timed

from precofact.io.rows.writing import chunked, write_rows
from precofact.models.encoders.encoder import load_model
from precofact.models.encoders.hub import model_folder
from precofact.pipeline.bundle import Bundle, open_bundle
from precofact.pipeline.flow import stages_for
from precofact.pipeline.stage import load_stages
from precofact.pipeline.verifier import Verifier
from precofact.schema.cases import Case
from precofact.schema.labels import LABELS
from precofact.training.ensemble.calibration import Confidence
from precofact.training.evaluation.overlap import corpus_bleu
from precofact.training.job import History
from precofact.training.tasks.reader import questions_of

FLAGS = [word for word in sys.argv[1:] if word.startswith("--")]  # passed on to `train`


def files(folder, **splits):
    for split, rows in splits.items():
        write_rows((row.to_row() for row in rows), f"{folder}/{split}.jsonl")
    return [word for split in splits for word in (f"--{split}", f"{folder}/{split}.jsonl")]


def train(part, train, validation, *overrides):
    folder = tempfile.mkdtemp(dir=SCRATCH.name)
    settings = [word for override in overrides for word in ("--set", override)] + FLAGS
    cost = run(
        "train",
        part,
        "--recipe",
        "small",
        *files(folder, train=train, validation=validation),
        "-o",
        f"{folder}/out",
        *settings,
    )
    history = History.model_validate_json(next(Path(folder).rglob("history.json")).read_text())
    return f"{folder}/out", history, cost


def classifier(count=3200):
    rows, dev = records("vitaminc/train.jsonl")[:count], records("vitaminc/dev.jsonl")
    _, history, cost = train("classifier", rows, dev)
    speed = len(rows) / history.seconds
    report(f"{len(rows)} rows", accuracy=history.best["accuracy"], rows_a_second=speed, **cost)


def classifier_all():
    classifier(count=None)


def speed():
    """The rows that `plain` times."""
    rows = records("vitaminc/train.jsonl")[:320]
    _, history, _ = train("classifier", rows, records("vitaminc/dev.jsonl")[:16])
    report("ours", rows_a_second=len(rows) / history.seconds)


def plain():
    """The loop that anyone would write, for its speed."""
    rows = records("vitaminc/train.jsonl")[:320]
    model, _ = load_model(SMALL_MODEL, hf.AutoModelForSequenceClassification)
    tokenizer = hf.AutoTokenizer.from_pretrained(model_folder(SMALL_MODEL))
    model.train().get_input_embeddings().requires_grad_(False)
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], lr=5e-5)
    with timed() as clock:
        for batch in chunked(rows, 16):
            inputs = tokenizer(
                [r.evidence for r in batch],
                [r.claim for r in batch],
                padding=True,
                return_tensors="pt",
            )
            labels = torch.tensor([["Refute", "Support", "Neutral"].index(r.label) for r in batch])
            model(**inputs, labels=labels).loss.backward()
            optimizer.step()
            optimizer.zero_grad()
    report("plain loop", rows_a_second=len(rows) / clock.seconds)


def reader():
    lost = [
        q["lost"] for record in records("factify5wqa/gold10.json") for q in questions_of(record)
    ]
    report("gold10", answers=len(lost), aligned=1 - sum(lost) / len(lost))
    rows = records(FACTIFY)
    seen = {row.claim for row in rows[:340]}
    held_out = [row for row in rows[340:] if row.claim not in seen][:120]
    always = "reader.always_answer=true"
    trained, _, cost = train("reader", rows[:300], rows[300:340], always)
    for name, bundle in (
        ("before", open_bundle("small", [always])),
        ("after", open_bundle(trained)),
    ):
        pairs = list(
            zip(Verifier(bundle).verify_many(r.to_row() for r in held_out), held_out, strict=True)
        )
        bleu = {
            side: corpus_bleu(
                [p for v, r in pairs for p in zip(getattr(v, side), getattr(r, side), strict=True)]
            )
            for side in ("claim_answer", "evidence_answer")
        }
        report(f"reader {name}", **bleu)
    report("reader", **cost)


def long():
    rows = [row for row in records(FACTIFY) if len(row.evidence) > 12_000][:8]
    settings = ["workers=2", "zero_stage=3", "batch_size=2", "gradient_checkpointing=true"]
    member = "members.text={model: %s, max_tokens: 2048, policy: truncate}" % SMALL_MODEL  # noqa: UP031
    _, history, cost = train(
        "classifier", rows[:6], rows[6:], member, *(f"training.{s}" for s in settings)
    )
    report("2,048 tokens on two workers", seconds_a_step=history.seconds / history.step, **cost)


def pipeline():
    dev = records("vitaminc/dev.jsonl")
    tuning_claims = set(list(dict.fromkeys(row.claim for row in dev))[::2])
    tuning, held_out = (
        [r for r in dev if (r.claim in tuning_claims) == side] for side in (True, False)
    )
    folder = tempfile.mkdtemp(dir=SCRATCH.name)
    data = files(
        folder, train=records("vitaminc/train.jsonl")[:1600], validation=evenly(tuning, 750)
    )
    bare = (
        open_bundle("small")
        .recipe.members["fakenet"]
        .model_dump_json(exclude_unset=True, exclude={"weights", "use_features"})
    )
    add = f"members.bare={json.dumps(json.loads(bare) | {'use_features': False})}"
    report("pipeline", **run("run", "--recipe", "small", *data, "-o", folder, "--set", add))

    rows = evenly(held_out, 750)
    bundle = open_bundle(f"{folder}/bundle")
    every_member = load_stages(stages_for(Bundle.untuned(bundle.recipe)))
    cases = [case for batch in chunked(map(Case.of, rows), 64) for case in every_member(batch)]
    gold, given = np.array([LABELS.index(row.label) for row in rows]), {}
    for name in bundle.recipe.members:
        given[name] = np.array([case.opinions[name].probabilities for case in cases])
        report(name, accuracy=(given[name].argmax(1) == gold).mean())
    confidence = Confidence.of(bundle.ensemble(given), gold)
    cleared = confidence.right[confidence.sure >= bundle.ensemble.review_below]
    report(
        f"bundle of {', '.join(bundle.members)}",
        accuracy=confidence.right.mean(),
        calibration_error=confidence.calibration_error(),
        cleared=len(cleared) / len(rows),
        cleared_error=1 - cleared.mean(),
    )


with (SCRATCH := tempfile.TemporaryDirectory()):
    for benchmark in (word for word in sys.argv[1:] if word not in FLAGS):
        {f.__name__: f for f in (classifier, classifier_all, speed, plain, reader, long, pipeline)}[
            benchmark
        ]()
