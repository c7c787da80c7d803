import json

import numpy as np

from precofact import Verifier
from tests.tiny import EXAMPLES, read_jsonl, write_jsonl


def test_it_learns_what_the_users_labels_mean(cli, recipe_file, tmp_path):
    rows = read_jsonl(EXAMPLES / "train.jsonl")
    verdicts = Verifier.load(recipe_file, answers=False).verify_many(rows)
    # Labels that the model's own odds predict, though its verdicts do not.
    leans = np.array([v.probabilities["Support"] / v.probabilities["Refute"] for v in verdicts])
    labels = np.where(leans > np.median(leans), "Support", "Refute")
    rows = [row | {"label": str(label)} for row, label in zip(rows, labels, strict=True)]
    data, output = write_jsonl(tmp_path / "a.jsonl", rows[::2]), tmp_path / "out"

    printed = cli("calibrate", "--data", data, "--model", recipe_file, "-o", output)
    assert "out of sample" in printed.out and "No row is Neutral" in printed.err
    after = [v.label for v in Verifier.load(output).verify_many(rows[1::2])]
    before = [v.label for v in verdicts[1::2]]
    assert (after == labels[1::2]).mean() > (before == labels[1::2]).mean() + 0.1
    assert json.loads((output / "manifest.json").read_text())["data"]["calibration"]["rows"] == 72
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "out"]


def test_too_few_rows_are_refused_before_a_model_loads(cli, rows, tmp_path):
    data = write_jsonl(tmp_path / "a.jsonl", rows[:5])
    arguments = ["--data", data, "-o", tmp_path / "out", "--set", "members.text.model=/absent"]
    assert "needs 20" in cli("calibrate", *arguments, code=1).err
