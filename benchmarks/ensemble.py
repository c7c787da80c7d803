"""The search against the authors' whole grid, on the winner's members.

Their gold labels are not public, so labels are drawn from a mix of the members' probabilities.
"""

import itertools
import json
import tempfile
from pathlib import Path

import numpy as np
from common import DATA, report, run, timed

from precofact.io.rows.writing import write_rows
from precofact.models.formulas import normalise, scores, soften
from precofact.schema.labels import LABELS

members = json.loads((DATA / "factify5wqa/val_probabilities.json").read_text())
stacked = np.array(list(members.values()))
gold = (
    np.random.default_rng(0)
    .multinomial(1, normalise(soften(stacked, 2.0).prod(0) ** 0.6))
    .argmax(1)
)

weights = np.array(list(itertools.product(np.linspace(0, 1, 11), repeat=3)))
with timed() as clock:
    best = max(
        (scores("power", stacked, weights, np.array(exponents)).argmax(-1) == gold).mean(-1).max()
        for exponents in itertools.product([0.25, 0.5, 1, 2, 4], repeat=3)
    )
report("grid", best=best, seconds=clock.seconds)

with tempfile.TemporaryDirectory() as folder:
    write_rows(({"label": LABELS[column]} for column in gold), f"{folder}/gold.jsonl")
    options = []
    for name, rows in members.items():
        write_rows(
            ({"probabilities": dict(zip(LABELS, row, strict=True))} for row in rows),
            f"{folder}/{name}.jsonl",
        )
        options += ["--member", f"{name}={folder}/{name}.jsonl"]
    cost = run(
        "tune", "ensemble", "--gold", f"{folder}/gold.jsonl", *options, "-o", f"{folder}/e.json"
    )
    found = json.loads(Path(folder, "e.json").read_text())["findings"]
report("search", best=max(found["trials"]), out_of_fold=found["accuracy"], seconds=cost["seconds"])
