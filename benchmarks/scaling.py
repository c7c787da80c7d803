"""Ten times the records, and ten times the evidence, with the small models."""

import tempfile

from common import FACTIFY, factify_sample, records, report, run, timed

from precofact import Verifier
from precofact.io.rows.writing import write_rows

with tempfile.TemporaryDirectory() as folder:
    for count in (225, 2250):
        write_rows((record.to_row() for record in factify_sample(count)), f"{folder}/in.jsonl")
        cost = run(
            "verify",
            f"{folder}/in.jsonl",
            "-o",
            f"{folder}/out.jsonl",
            "--model",
            "small",
            "--fast",
        )
        report(f"{count} records", seconds=cost["seconds"], peak_gb=cost["driver_gb"])

verifier = Verifier.load("small")
longest = max(records(FACTIFY), key=lambda record: len(record.evidence))
verifier.verify(longest.claim, longest.claim, longest.question)  # loads the models
for characters in (12_000, 120_000, 1_200_000):
    with timed() as clock:
        verifier.verify(longest.claim, longest.evidence[:characters], longest.question)
    report(f"{characters} characters", seconds=clock.seconds)
