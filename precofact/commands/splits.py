"""Labelled records, as the rows to train on and those to judge by."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from precofact.io.progress import log
from precofact.io.rows.reading import RecordReader
from precofact.io.rows.squad import read_answered
from precofact.io.storage import fingerprint
from precofact.io.storage.spool import Spool
from precofact.schema.errors import PrecofactError
from precofact.schema.records import SOFT_LABEL, Record, Row, parse_record
from precofact.training.ensemble.calibration import assign_folds

Records = Spool[Any]  # of records, or of marked texts
_VALIDATION_SHARE, _MOST_VALIDATION_ROWS = 0.2, 2000


def training_row(record: Record) -> Row:
    # Other columns have no bearing on training, so changing one must not restart it.
    fields = record.model_dump(mode="json", include={*Record.model_fields, SOFT_LABEL})
    return fields | {"label": record.gold}


def described(records: Iterable[Any]) -> dict[str, Any]:
    each = [fingerprint(record.to_row()) for record in records]
    return {"rows": len(each), "fingerprint": fingerprint(*each)}


def _hashes(records: Iterable[Any]) -> np.ndarray:
    """Of each record's claim, its evidence, and both: three rows."""
    keys = ((r.claim, r.documents, (r.claim, r.documents)) for r in records)
    return np.fromiter((tuple(map(hash, found)) for found in keys), np.dtype((np.int64, 3))).T


def _numbered(keys: np.ndarray) -> np.ndarray:
    """In the order in which they first come."""
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[numbers]


def linked_groups(records: Iterable[Any], parts: int) -> np.ndarray:
    """A number for each record, shared by those with a claim or their evidence in common.

    If that leaves no way to cut them into so many `parts`, as when all cite one manual, only
    claims link them.
    """
    claims, evidence = map(_numbered, _hashes(records)[:2])
    evidence += claims.max() + 1
    links = coo_array((np.ones(len(claims)), (claims, evidence)), shape=[evidence.max() + 1] * 2)
    groups = _numbered(connected_components(links, directed=False)[1][claims])
    return groups if np.bincount(groups).max() * parts <= len(claims) else claims


def _split(records: Records, source: str, seed: int) -> dict[str, Records]:
    parts = max(round(1 / _VALIDATION_SHARE), len(records) // _MOST_VALIDATION_ROWS)
    groups = linked_groups(records, parts)
    if groups.max() + 1 < parts:
        raise PrecofactError(
            f"{source} has too few different claims to set some aside; give --validation"
        )
    aside = assign_folds(groups, parts, seed) == 0
    splits = {"train": records.take(~aside), "validation": records.take(aside)}
    log.info("Setting aside %d of %d rows for validation", len(splits["validation"]), len(records))
    return splits


@dataclass(frozen=True)
class Data:
    """The train and validation records, checked, in temporary files."""

    records: dict[str, Records]

    @classmethod
    def read(
        cls,
        train: str,
        validation: str | None,
        files: RecordReader,
        labelled: bool = True,
        seed: int = 0,
    ) -> "Data":
        def read(source: str) -> Iterable[Record]:
            return files.records(source, True) if labelled else read_answered(source, files)

        return cls.of(read, train, validation, seed)

    @classmethod
    def of(
        cls,
        records: Callable[[str], Iterable[Any]],
        train: str,
        validation: str | None,
        seed: int,
        parse: Callable[[Row], Any] = parse_record,
    ) -> "Data":
        def read(source: str) -> Records:
            found = Spool.of((record.to_row() for record in records(source)), parse)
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
        """How many validation rows are training rows, share a claim, and share evidence."""
        known, asked = (_hashes(self.records[split]) for split in ("train", "validation"))
        return [int(np.isin(asked[key], known[key]).sum()) for key in (2, 0, 1)]

    def described(self) -> dict[str, Any]:
        splits = {split: described(found) for split, found in self.records.items()}
        splits["validation"]["also_in_train"] = self.overlap[0]
        return splits
