"""The default's time beside `stock`'s, with answers and aspects. They take turns."""

from collections import Counter

from common import factify_sample, report, timed

from precofact import Verifier
from precofact.io.rows.writing import chunked

rows = [record.to_row() for record in factify_sample(12)]
verifiers = {model: Verifier.load(model) for model in ("stock", "default")}
for verifier in verifiers.values():
    verifier.verify("The mill opened in 1830.", "It opened in 1820.", ["When did it open?"])
seconds = Counter()
for batch in chunked(rows, 4):
    for model, verifier in verifiers.items():
        with timed() as clock:
            verifier.verify_many(batch)
        seconds[model] += clock.seconds / len(rows)
report("seconds a record", **seconds, ratio=seconds["default"] / seconds["stock"])
