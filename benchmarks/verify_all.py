"""Every real Factify5WQA record through the command line, beside the winner's predictions."""

import json
import sys
import tempfile
from statistics import fmean

from common import DATA, FACTIFY, records, report, run

from precofact.training.evaluation.overlap import token_f1

winner = records(FACTIFY)
with tempfile.TemporaryDirectory() as folder:
    # The winner always answers, as the shared task wants.
    output = f"{folder}/verdicts.jsonl"
    cost = run(
        "verify",
        "--model",
        "stock",
        DATA / FACTIFY,
        "-o",
        output,
        "--set",
        "reader.always_answer=true",
        *sys.argv[1:],
    )
    with open(output) as file:
        ours = [json.loads(line) for line in file]

assert [(row["id"], row["evidence"]) for row in ours] == [(r.id, r.evidence) for r in winner]
pairs = list(zip(ours, winner, strict=True))
report(
    "all records",
    records=len(ours),
    per_second=len(ours) / cost["seconds"],
    peak_gb=cost["driver_gb"],
    agreement=fmean(row["label"] == record.label for row, record in pairs),
    conflicts=fmean(row["conflict"] is not None for row in ours),
    **{
        f"{side}_f1": fmean(
            token_f1(*pair)
            for row, r in pairs
            for pair in zip(row[side], getattr(r, side), strict=True)
        )
        for side in ("claim_answer", "evidence_answer")
    },
)
