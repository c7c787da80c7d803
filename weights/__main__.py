"""Rebuilds a calibrated adapter, or a marker. The same command again resumes."""

import argparse
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from precofact.io import storage
from precofact.io.rows.writing import write_rows
from precofact.models.encoders.adapters import ADAPTER_FILE
from precofact.models.formulas import Ensemble
from precofact.models.members import load_member
from precofact.pipeline.bundle import CALIBRATION_FILE, open_bundle, write_bundle
from precofact.pipeline.cascade import SMALL_MARKER
from precofact.schema.cases import Case
from precofact.schema.labels import LABELS
from precofact.schema.records import Record
from precofact.schema.spec import Marker
from weights import mixture
from weights.cascade import fit_cascade
from weights.marker import build_marker
from weights.review_threshold import opinions_of, threshold_for_new_domains

TARGET_ERROR = {"default": 0.15, "accurate": 0.1}  # at 0.1, the default clears under a quarter
ON_A_NEW_DOMAIN = 0.2  # no threshold holds every domain that is left out to 0.15
MARKERS = {"marker": Marker(), "small-marker": SMALL_MARKER}


def precofact(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "precofact.cli", *map(str, arguments)], check=True)


def train(model: str, work: Path, shipped: Path) -> None:
    write_rows(mixture.training_rows(model), str(work / "train.jsonl"))
    write_rows(mixture.validation_rows(model), str(work / "validation.jsonl"))
    recipe = Path(__file__).with_name(f"{model}.yaml")
    rows = ["--train", work / "train.jsonl", "--validation", work / "validation.jsonl"]
    precofact("train", "classifier", "--no-ray", "--recipe", recipe, *rows, "-o", work / "trained")
    shipped.mkdir(parents=True, exist_ok=True)
    shutil.copy(work / "trained/models/members/text-adapter" / ADAPTER_FILE, shipped)


def calibrate(model: str, work: Path, shipped: Path) -> None:
    (shipped / CALIBRATION_FILE).unlink(missing_ok=True)  # or the new one would start from it
    write_rows(mixture.calibration_rows(model), str(work / "calibration.jsonl"))
    options = ["--model", model, "--target-error", TARGET_ERROR[model]]
    precofact(
        "calibrate", "--data", work / "calibration.jsonl", *options, "-o", work / "calibrated"
    )
    ensemble = open_bundle(str(work / "calibrated")).ensemble
    if model == "default":  # `accurate` has too few rows of each domain
        rows = mixture.calibration_rows(model)
        odds = opinions_of(open_bundle(model), rows)
        least = threshold_for_new_domains(odds, rows, ON_A_NEW_DOMAIN)
        ensemble = ensemble.model_copy(update={"review_below": least})
    storage.write_json(str(shipped / CALIBRATION_FILE), ensemble.model_dump(exclude={"formula"}))


def distill(work: Path, shipped: Path) -> None:
    default = open_bundle("default")
    uncalibrated = replace(default, ensemble=Ensemble(formula=default.ensemble.formula))
    if not (work / "teacher").exists():
        write_bundle(uncalibrated, str(work / "teacher"), "")
    write_rows(mixture.training_rows("fast"), str(work / "train.jsonl"))
    write_rows(mixture.validation_rows("fast"), str(work / "validation.jsonl"))
    rows = ["--train", work / "train.jsonl", "--validation", work / "validation.jsonl"]
    options = ["--teacher", work / "teacher", "--recipe", Path(__file__).with_name("fast.yaml")]
    precofact("distill", "--no-ray", *options, *rows, "-o", work / "student")
    shipped.mkdir(parents=True, exist_ok=True)
    shutil.copy(work / "student/models/members/text-adapter" / ADAPTER_FILE, shipped)


def fit_default_cascade(work: Path) -> None:
    default, rows = open_bundle("default"), mixture.calibration_rows("default")
    model = open_bundle(str(work / "student")).recipe.members["text"].model
    names = {"model": model, "adapter": f"{storage.SHIPPED}fast"}
    member, cases = default.members["text"], [Case.of(Record(**row)) for row in rows]
    small, large = (
        np.array([opinion.probabilities for opinion in load_member(settings, fast=True)(cases)])
        for settings in (member.model_copy(update=names), member)
    )
    gold = np.array([LABELS.index(row["label"]) for row in rows])
    large = default.ensemble({"text": large})
    cascade = fit_cascade(names, small, large, gold, default.ensemble, TARGET_ERROR["default"])
    least = max(cascade.review_below, default.ensemble.review_below)  # it is the weaker model
    cascade = cascade.model_copy(update={"review_below": least})
    ensemble = default.ensemble.model_copy(update={"cascade": cascade})
    path = storage.locate(f"{storage.SHIPPED}default/{CALIBRATION_FILE}")[1]
    storage.write_json(path, ensemble.model_dump(exclude={"formula"}))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m weights", description=__doc__)
    parser.add_argument("model", choices=["default", "accurate", "fast", *MARKERS])
    parser.add_argument("--work", type=Path, default=Path("runs/weights"))
    arguments = parser.parse_args()
    if arguments.model in MARKERS:
        build_marker(MARKERS[arguments.model], arguments.work / arguments.model)
        return
    shipped = Path(storage.locate(storage.SHIPPED + arguments.model)[1])
    if arguments.model == "fast":
        distill(arguments.work / "fast", shipped)
        fit_default_cascade(arguments.work / "fast")
        return
    for step in (train, calibrate):
        step(arguments.model, arguments.work / arguments.model, shipped)


if __name__ == "__main__":
    main()
