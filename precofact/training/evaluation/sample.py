"""A blind, label-balanced sample for people to label: the paper's human baseline."""

import random
from collections.abc import Iterable

from precofact.schema.errors import PrecofactError
from precofact.schema.labels import LABELS, Label
from precofact.schema.records import Record, Row


def blind_sample(records: Iterable[Record], per_label: int, seed: int) -> list[Row]:
    by_label: dict[Label | None, list[Record]] = {label: [] for label in LABELS}
    for record in records:
        by_label[record.gold].append(record)
    rng = random.Random(seed)
    chosen = []
    for label, found in by_label.items():
        if 0 < len(found) < per_label:
            raise PrecofactError(f"only {len(found)} rows are labelled {label}; lower --per-label")
        chosen += rng.sample(found, per_label) if found else []
    rng.shuffle(chosen)
    # No other column goes along: any of them might give the label away.
    return [
        {"id": r.id, "claim": r.claim, "evidence": "\n\n".join(r.documents), "label": None}
        for r in chosen
    ]
