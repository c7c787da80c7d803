"""The explanation: python benchmarks/aspects.py [MODEL...]

Aspects and conflicts on the cases, then generated questions on VitaminC, which comes with none.
"""

import sys
from statistics import fmean

from common import CASES, balanced, records, report, timed

from precofact import Verifier
from precofact.schema.labels import LABELS


def verdicts(verifier, rows):
    return verifier.verify_many(row.to_row() for row in rows)


for model in sys.argv[1:] or ("stock", "default"):
    verifier = Verifier.load(model)
    found = verdicts(verifier, records(CASES / "aspects.jsonl"))
    report(f"{model} aspects", right=fmean(v.aspects[0].status == v.expect_status for v in found))

    found = verdicts(Verifier.load(model, answers=False), records(CASES / "conflicts.jsonl"))
    report(
        f"{model} conflicts",
        found=fmean(bool(v.conflict) for v in found if v.expect_conflict),
        false_alarms=fmean(bool(v.conflict) for v in found if not v.expect_conflict),
    )

    rows = balanced(records("vitaminc/dev.jsonl"), 25)
    verdicts(verifier, rows[:1])  # loads the question writer
    with timed() as clock:
        found = verdicts(verifier, rows)
    report(
        f"{model} questions",
        with_a_question=fmean(bool(v.aspects) for v in found),
        questions=fmean(len(v.aspects) for v in found),
        seconds_a_record=clock.seconds / len(rows),
    )
    for label in LABELS:
        right = [v for v in found if v.label == v.gold_label == label]
        differing = sum(any(aspect.status == "differs" for aspect in v.aspects) for v in right)
        report(f"{model} correct {label}", rows=len(right), with_a_differing_aspect=differing)
