"""Labelled records, as the rows to train on and those to judge by."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from precofact.ensemble.calibration import assign_folds
from precofact.errors import PrecofactError
from precofact.files.reading import RecordReader
from precofact.files.squad import read_answered
from precofact.progress import log
from precofact.records import SOFT_LABEL, Record, Row
from precofact.storage import fingerprint

_VALIDATION_SHARE, _MOST_VALIDATION_ROWS = 0.2, 2000


def training_row(record: Record) -> Row:
    # Other columns have no bearing on training, so changing one must not restart it.
    fields = record.model_dump(mode="json", include={*Record.model_fields, SOFT_LABEL})
    return fields | {"label": record.gold}


def described(records: Sequence[Record]) -> dict[str, Any]:
    each = (fingerprint(record.to_row()) for record in records)
    return {"rows": len(records), "fingerprint": fingerprint(*each)}


def _numbered(keys: Sequence[Any]) -> np.ndarray:
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return np.array([numbers[key] for key in keys])


def linked_groups(records: Sequence[Record], parts: int) -> np.ndarray:
    """A number for each record, shared by those with a claim or their evidence in common.

    If that leaves no way to cut them into so many `parts`, as when all cite one manual, only
    claims link them.
    """
    claims = _numbered([record.claim for record in records])
    evidence = claims.max() + 1 + _numbered([record.documents for record in records])
    links = coo_array((np.ones(len(records)), (claims, evidence)), shape=[evidence.max() + 1] * 2)
    groups = _numbered(connected_components(links, directed=False)[1][claims].tolist())
    return groups if np.bincount(groups).max() * parts <= len(records) else claims


def _split(records: list[Record], source: str, seed: int) -> dict[str, list[Record]]:
    parts = max(round(1 / _VALIDATION_SHARE), len(records) // _MOST_VALIDATION_ROWS)
    groups = linked_groups(records, parts)
    if groups.max() + 1 < parts:
        raise PrecofactError(
            f"{source} has too few different claims to set some aside; give --validation"
        )
    splits: dict[str, list[Record]] = {"train": [], "validation": []}
    for record, fold in zip(records, assign_folds(groups, parts, seed), strict=True):
        splits["train" if fold else "validation"].append(record)
    log.info("Setting aside %d of %d rows for validation", len(splits["validation"]), len(records))
    return splits


@dataclass(frozen=True)
class Data:
    """The train and validation records, checked and in memory."""

    records: dict[str, list[Record]]

    @classmethod
    def read(
        cls,
        train: str,
        validation: str | None,
        files: RecordReader,
        labelled: bool = True,
        seed: int = 0,
    ) -> "Data":
        def read(source: str) -> list[Record]:
            found = list(files.records(source, True) if labelled else read_answered(source, files))
            if not found:
                raise PrecofactError(f"{source} has no valid rows")
            return found

        if validation is None:
            return cls(_split(read(train), train, seed))
        data = cls({"train": read(train), "validation": read(validation)})
        if any(data.overlap):
            log.warning(
                "Of %d validation rows, %d are training rows too; %d share a claim with one, and "
                "%d their evidence. Scores on them will flatter the model",
                len(data.records["validation"]),
                *data.overlap,
            )
        return data

    @cached_property
    def overlap(self) -> list[int]:
        keys: list[Callable[[Record], Any]] = [
            lambda record: (record.claim, record.documents),
            lambda record: record.claim,
            lambda record: record.documents,
        ]
        seen = [set(map(key, self.records["train"])) for key in keys]
        validation = self.records["validation"]
        return [
            sum(key(r) in known for r in validation) for key, known in zip(keys, seen, strict=True)
        ]

    def described(self) -> dict[str, Any]:
        splits = {split: described(found) for split, found in self.records.items()}
        splits["validation"]["also_in_train"] = self.overlap[0]
        return splits
