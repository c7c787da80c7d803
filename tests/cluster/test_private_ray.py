"""Commands that start their own Ray."""

import json
import re
import shutil
import subprocess
from contextlib import suppress

import psutil
import pyarrow.parquet as pq
import pytest
import yaml

from precofact.models.features.names import NAMES
from precofact.schema.labels import LABELS
from tests.servers import BIN, finished, running, still_running, wait_until
from tests.tiny import EXAMPLES, write_jsonl
from tests.training.ensemble import simulated

pytestmark = pytest.mark.slow
DATA = ["--train", EXAMPLES / "train.jsonl", "--validation", EXAMPLES / "validation.jsonl"]


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_features_on_ray_equal_local_ones_and_nothing_leaves_loopback(cli, recipe_file, tmp_path):
    arguments = ["features", EXAMPLES / "train.jsonl", "--recipe", recipe_file, "-o"]
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=connect", "-o", tmp_path / "trace"]
    subprocess.run([*trace, BIN / "precofact", *arguments, tmp_path / "ray.parquet"], check=True)
    calls = [line for line in (tmp_path / "trace").read_text().splitlines() if "AF_INET" in line]
    assert calls
    assert [c for c in calls if not re.search(r'"(::ffff:)?127\.|"::1"|htons\(53\)', c)] == []

    cli(*arguments, tmp_path / "local.parquet", "--no-ray")
    on_ray, local = (pq.read_table(tmp_path / f"{name}.parquet") for name in ("ray", "local"))
    assert on_ray.column_names == ["id", "label", *NAMES]
    for ours, theirs in zip(on_ray.to_pylist(), local.to_pylist(), strict=True):
        assert ours == pytest.approx(theirs, abs=1e-5)


def test_training_survives_a_killed_worker_and_then_a_killed_driver(cli, recipe_file, tmp_path):
    settings = [
        "epochs=10",
        "dropout=0",
        "zero_stage=2",
        "checkpoint_every=4",
        "learning_rate=1e-4",
    ]
    arguments = ["train", "classifier", "--recipe", recipe_file, *DATA]
    arguments += [word for setting in settings for word in ("--set", f"training.{setting}")]
    on_ray = [*arguments, "--set", "training.workers=2", "-o", tmp_path / "ray"]

    def saved_step():
        with suppress(FileNotFoundError):  # old checkpoints are deleted as we look
            return max(
                (
                    int(p.parent.name[5:])
                    for p in tmp_path.glob("ray.work/training/*/*/checkpoints/*/state.json")
                ),
                default=0,
            )

    with running("precofact", *on_ray, log=tmp_path / "log") as driver:
        first = wait_until(saved_step, what="a checkpoint")
        family = driver.children(recursive=True)
        for process in still_running(family):
            with suppress(psutil.NoSuchProcess):
                if "RayTrainWorker" in " ".join(process.cmdline()):
                    process.kill()
                    break
        wait_until(lambda: "resuming after" in (tmp_path / "log").read_text(), what="a restart")
        wait_until(lambda: (saved_step() or 0) > first + 8, what="later checkpoints")
        family = driver.children(recursive=True)
        driver.kill()
        wait_until(lambda: not still_running(family), 90, "Ray to follow its driver")
    assert "resuming after step" in finished("precofact", *on_ray)

    cli(*arguments, "--no-ray", "-o", tmp_path / "unbroken")
    resumed, unbroken = (
        json.loads(next((tmp_path / f"{n}.work").rglob("history.json")).read_text())
        for n in ("ray", "unbroken")
    )
    assert resumed["losses"] == pytest.approx(unbroken["losses"], abs=1e-3)


def test_asha_ends_a_trial_that_falls_behind(recipe_file, rows, tmp_path):
    few = write_jsonl(tmp_path / "few.jsonl", rows[:12])
    space = {"member": "text", "choices": {"training.learning_rate": [1e-2, 1e-9]}}
    (tmp_path / "space.yaml").write_text(yaml.safe_dump(space))
    options = ["--recipe", recipe_file, "--space", tmp_path / "space.yaml", "-o", tmp_path]
    options += ["--train", few, "--validation", few, "--set", "training.epochs=40"]
    finished("precofact", "tune", "sweep", *options, "--set", "training.validate_every=1")
    trials = json.loads((tmp_path / "trials.json").read_text())
    assert [trial["outcome"] for trial in trials] == ["finished", "stopped early"]


def test_the_search_finds_a_real_gain(tmp_path):
    problem, members = simulated.problem("complementary"), []
    gold = write_jsonl(tmp_path / "gold.jsonl", [{"label": LABELS[at]} for at in problem.gold])
    for name, given in problem.probabilities.items():
        rows = [{"probabilities": dict(zip(LABELS, row, strict=True))} for row in given.tolist()]
        members += ["--member", f"{name}={write_jsonl(tmp_path / f'{name}.jsonl', rows)}"]
    options = ["--folds", 2, "--trials", 12, "-o", tmp_path / "e.json"]
    finished("python", "tune/ensemble.py", "--gold", gold, *members, *options)
    tuned = json.loads((tmp_path / "e.json").read_text())
    assert tuned["formula"]["members"] == ["a", "b", "c"]
    assert tuned["findings"]["gain"] > 0.1
