"""The jobs that people wait for: python benchmarks/waiting.py REVISION [PART]...

The parts are draft, answers, peer and start. Each job is a whole command, start-up included, run by
this checkout and by REVISION's with the same libraries. The models are downloaded beforehand.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import huggingface_hub
import torch
from common import DATA, report, timed
from texts import SAMPLE, sample, scores, texts

from precofact.io.rows.writing import write_rows
from precofact.models.encoders.hub import model_folder
from precofact.models.encoders.quantise import has_bf16
from precofact.schema.texts import documents_of

ROOT = Path(__file__).parents[1]
ROUNDS = 3  # of the short jobs, whose median counts
PEER = "answerdotai/ModernBERT-base"
CLAIM = ["--claim", "The bridge opened in 1987.", "--evidence", "It opened in 1991."]


def seconds(checkout, cache, *arguments):
    own = {"XDG_CACHE_HOME": str(cache), "HF_HOME": huggingface_hub.constants.HF_HOME}
    command = [sys.executable, "-m", "precofact.cli", *map(str, arguments)]
    with timed() as clock:
        subprocess.run(command, cwd=checkout, env=os.environ | own, check=True, capture_output=True)
    return clock.seconds


def beside(name, now, before):
    report(name, seconds=now, before=before, times_as_fast=before / now)


def draft(checkouts, work):
    folder = DATA / "folders/filings"
    text, mended = (folder / "draft.md").read_text(encoding="utf-8"), work / "mended.md"
    middle = next(at for at in range(len(text) // 2, len(text)) if text[at] in "12345678")
    mended.write_text(f"{text[:middle]}9{text[middle + 1 :]}", encoding="utf-8")
    jobs = {"first time": folder / "draft.md", "one sentence changed": mended, "unchanged": mended}
    times = {(job, checkout): [] for job in jobs for checkout in checkouts}
    for _ in range(ROUNDS):
        for checkout in checkouts:
            shutil.rmtree(cache := work / "cache", ignore_errors=True)
            for job, path in jobs.items():
                taken = seconds(checkout, cache, "check", path, "--source", folder / "sources")
                times[job, checkout].append(taken)
    for job in jobs:
        beside(f"draft, {job}", *(median(times[job, checkout]) for checkout in checkouts))


def answers(checkouts, work):
    rows = sample("ragtruth", SAMPLE)
    write_rows(rows, str(source := work / "answers.jsonl"))
    runs = {"before": [checkouts[1]], "default": [ROOT], "fast": [ROOT, "--fast"]}
    for name, (checkout, *options) in runs.items():
        output = work / f"{name}.jsonl"
        taken = seconds(checkout, work / "cache", "check", source, "-o", output, *options)
        report(f"answers, {name}", seconds=taken, **scores(rows, texts(output)))


@torch.inference_mode()
def peer(*_):
    """LettuceDetect's size and input, with an untrained head. Its start-up is not counted."""
    import transformers as hf

    tokenizer = hf.AutoTokenizer.from_pretrained(model_folder(PEER))
    model = hf.AutoModelForTokenClassification.from_pretrained(model_folder(PEER)).float().eval()
    rows = sample("ragtruth", SAMPLE)
    with timed() as clock:
        for row in rows:
            context = "\n".join([row["prompt"], *documents_of(row["evidence"])])
            model(**tokenizer(context, row["text"], return_tensors="pt"))
    report("answers, peer", seconds=clock.seconds)


def start(checkouts, work):
    for name, job in {
        "verify": ["verify", *CLAIM],
        "check": ["check", "--text", *CLAIM[1:]],
    }.items():
        rounds = [[seconds(own, work / "cache", *job) for own in checkouts] for _ in range(ROUNDS)]
        beside(f"first verdict, {name}", *map(median, zip(*rounds, strict=True)))


PARTS = {part.__name__: part for part in (draft, answers, peer, start)}

if __name__ == "__main__":
    revision, *parts = sys.argv[1:]
    report("processor", instructions=torch.backends.cpu.get_cpu_capability(), bf16=has_bf16())
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        subprocess.run(["git", "archive", revision, "-o", work / "old.tar"], cwd=ROOT, check=True)
        shutil.unpack_archive(work / "old.tar", work / "old")
        for checkout in (checkouts := (ROOT, work / "old")):  # compiles each, and fetches models
            seconds(checkout, work / "cache", "verify", *CLAIM)
        for part in parts or PARTS:
            PARTS[part](checkouts, work)
