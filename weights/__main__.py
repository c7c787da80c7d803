"""Rebuilds a calibrated adapter, or the score of texts. The same command again resumes."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from precofact import storage
from precofact.bundle import CALIBRATION_FILE, open_bundle
from precofact.encoders.adapters import ADAPTER_FILE
from precofact.files.writing import write_rows
from precofact.text_records import CheckedText
from precofact.texts.score import WEIGHTS_FILE
from weights import mixture, text_score

TARGET_ERROR = {"default": 0.15, "accurate": 0.1}  # at 0.1, the default clears under a quarter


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
    storage.write_json(str(shipped / CALIBRATION_FILE), ensemble.model_dump(exclude={"formula"}))


def fit_text_score(work: Path) -> None:
    texts, checked = work / "texts.jsonl", work / "checked.jsonl"
    write_rows(text_score.text_rows(), str(texts))
    precofact("check", texts, "-o", checked, "--set", "questions.generator=none")
    rows = map(CheckedText.model_validate_json, checked.read_bytes().splitlines())
    storage.write_json(storage.locate(WEIGHTS_FILE)[1], text_score.fit(rows))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m weights", description=__doc__)
    parser.add_argument("model", choices=["default", "accurate", "text-score"])
    parser.add_argument("--work", type=Path, default=Path("runs/weights"))
    arguments = parser.parse_args()
    if arguments.model == "text-score":
        fit_text_score(arguments.work / arguments.model)
        return
    shipped = Path(storage.locate(storage.SHIPPED + arguments.model)[1])
    for step in (train, calibrate):
        step(arguments.model, arguments.work / arguments.model, shipped)


if __name__ == "__main__":
    main()
