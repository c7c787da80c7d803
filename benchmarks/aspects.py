"""Generated questions and compared answers, on claims that come with no questions."""

from statistics import fmean

from common import evenly, records, report, timed

from precofact.answering.explainer import Explainer
from precofact.files.writing import chunked
from precofact.recipes import schema
from precofact.records import LABELS, Case

rows = evenly(records("vitaminc/dev.jsonl"), 300, key=lambda row: row.label)
for generator in ("model", "cloze"):
    explain = Explainer(schema.Recipe(questions=schema.Questions(generator=generator)), fast=False)
    explain.load_models(answers=True)
    with timed() as clock:
        aspects = [e.aspects for batch in chunked(map(Case.of, rows), 64) for e in explain(batch)]
    differs = {
        label: fmean(
            any(aspect.status == "differs" for aspect in found)
            for row, found in zip(rows, aspects, strict=True)
            if row.label == label
        )
        for label in LABELS
    }
    report(
        generator,
        with_a_question=fmean(map(bool, aspects)),
        questions=fmean(map(len, aspects)),
        seconds_a_record=clock.seconds / len(rows),
        gap=differs["Refute"] - differs["Support"],
        **differs,
    )
