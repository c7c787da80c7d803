"""`precofact calibrate`: a verifier's last step, fitted to a few of the user's own labels."""

from collections import Counter
from dataclasses import replace

import numpy as np

from precofact.commands.batch import save_skipped
from precofact.commands.card import model_card
from precofact.commands.predicting import predict
from precofact.commands.runner import Runner
from precofact.commands.splits import described, linked_groups, training_row
from precofact.io import storage
from precofact.io.progress import log
from precofact.io.rows.reading import RecordReader
from precofact.io.storage.shards import write_shards
from precofact.io.storage.work import beside, work_folder
from precofact.pipeline.bundle import Bundle, check_replaceable, write_bundle
from precofact.pipeline.verdict_rows import NO_OPINION
from precofact.schema.errors import PrecofactError
from precofact.schema.labels import LABELS
from precofact.schema.records import Record
from precofact.training.ensemble.calibration import assign_folds
from precofact.training.ensemble.head import Calibration, calibrate

FEWEST_ROWS = 20
_ENOUGH_ROWS = 50
_FOLDS = 10


def _check_enough(records: list[Record], source: str) -> None:
    if (claims := len({record.claim for record in records})) < FEWEST_ROWS:
        raise PrecofactError(
            f"{source} has {claims} different claims; calibrating needs {FEWEST_ROWS} at the "
            f"least, and {_ENOUGH_ROWS} or more to do well"
        )
    counts = Counter(record.gold for record in records)
    if len(counts) == 1:
        raise PrecofactError(f"every row of {source} is {records[0].gold}; add other labels")
    for label in LABELS:
        if not counts[label]:
            log.warning("No row is %s, so the calibrated verifier will seldom say it", label)


def calibrate_bundle(
    runner: Runner,
    bundle: Bundle,
    source: str,
    target_error: float,
    output: str,
    files: RecordReader,
) -> Calibration:
    check_replaceable(output)
    files.outputs.append(output)
    records = list(files.records(source, labelled=True))
    _check_enough(records, source)
    with work_folder(beside(output)) as work:
        save_skipped(files, output)
        shards = write_shards(map(training_row, records), f"{work}/input")
        predicted = predict(runner, shards, bundle, f"{work}/predictions", answers=False)
        given = {
            name: np.array([row["opinions"][name] or NO_OPINION for row in predicted])
            for name in bundle.members
        }
        gold = np.array([LABELS.index(record.gold) for record in records if record.gold])
        groups = linked_groups(records, _FOLDS)
        folds = assign_folds(groups, _FOLDS, bundle.recipe.seed)
        found = calibrate(bundle.ensemble, given, gold, groups, folds, target_error)
        calibrated = replace(
            bundle,
            ensemble=found.ensemble,
            data=bundle.data | {"calibration": described(records)},
            validation=bundle.validation | {"the calibration": found.after.model_dump()},
        )
        write_bundle(calibrated, output, model_card(calibrated, bundle.recipe))
    storage.remove(work)
    return found
