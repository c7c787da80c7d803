"""Whether `compare` tells a worse run from the same one: python benchmarks/compare.py CHECKED.jsonl

CHECKED.jsonl is `precofact check`'s output for RAGTruth's dev rows, so no model runs here. The old
run is 200 of them. In the new one, a fifth of the answers that people labelled faithful give way to
unfaithful ones: to the same source if there is one, and from outside the 200 if there is one.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from common import evenly, report

from precofact.io.rows.writing import write_rows

ROWS, SWAPPED_SHARE = 200, 0.2


def swaps(old, everything):
    """The unfaithful row that takes each chosen id. They are chosen blind to the checker's view."""
    spare = [row for row in everything if not row["gold_supported"]]
    faithful = [row for row in old if row["gold_supported"]]
    count, in_old = round(SWAPPED_SHARE * len(faithful)), {row["id"] for row in old}
    if len(spare) < count:
        sys.exit(f"it takes {count} unfaithful rows, and the file has {len(spare)}")
    with_twin = [row for row in faithful if any(s["evidence"] == row["evidence"] for s in spare)]
    chosen = evenly(with_twin, min(count, len(with_twin)))
    chosen += evenly([row for row in faithful if row not in with_twin], count - len(chosen))
    swapped = {}
    for row in chosen:
        other = min(spare, key=lambda s: (s["evidence"] != row["evidence"], s["id"] in in_old))
        spare.remove(other)
        swapped[row["id"]] = other | {"id": row["id"]}
    return swapped


def compared(old, new):
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/old.jsonl", f"{folder}/new.jsonl"]
        write_rows(old, paths[0])
        write_rows(new, paths[1])
        command = [sys.executable, "-m", "precofact.cli", "compare", "--json", "--fail-if-worse"]
        done = subprocess.run([*command, *paths], stdout=subprocess.PIPE)
    return done.returncode, json.loads(done.stdout)


def main(path):
    lines = Path(path).read_bytes().splitlines()
    rows = [json.loads(line) | {"id": f"row-{number}"} for number, line in enumerate(lines, 1)]
    old = evenly(rows, min(ROWS, len(rows)))
    code, found = compared(old, old)
    report("itself", rows=found["matched"], exit_code=code, named=len(found["worse"]))

    swapped = swaps(old, rows)
    code, found = compared(old, [swapped.get(row["id"], row) for row in old])
    named = {change["new"]["id"] for change in found["worse"]}
    supported = found["shares"]["supported"]
    report(
        "swapped",
        rows=found["matched"],
        swapped=len(swapped),
        same_source=sum(swapped.get(r["id"], {}).get("evidence") == r["evidence"] for r in old),
        exit_code=code,
        p_value=supported["p_value"],
        named=len(named & swapped.keys()),
        no_longer_supported=supported["left"],
        others_named=len(named - swapped.keys()),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
