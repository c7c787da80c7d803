"""The two searches, on Ray Tune."""

import json

import yaml

from precofact.io.recipes import load_recipe
from precofact.schema.labels import LABELS
from tests.servers import running
from tests.tiny import write_jsonl
from tests.training.ensemble import simulated


def test_a_sweep_waits_for_a_worker_outlives_a_failed_trial_and_ends_a_weak_one(
    cluster, recipe_file, rows, tmp_path
):
    few, space = write_jsonl(tmp_path / "few.jsonl", rows[:12]), tmp_path / "space.yaml"
    rates = {"training.learning_rate": [1e30, 1e-2, 1e-9]}
    space.write_text(yaml.safe_dump({"member": "text", "choices": rates}))
    job = ["tune/sweep.py", "--recipe", recipe_file, "--space", space, "-o", tmp_path]
    job += ["--train", few, "--validation", few, "--set", "training.epochs=40"]
    cluster.resize(0)
    with running("python", *job, log=tmp_path / "log", env=cluster.env) as driver:
        cluster.grow_when_asked()
        assert driver.wait(600) == 0
    best, weak, failed = json.loads((tmp_path / "trials.json").read_text())
    assert (best["outcome"], weak["outcome"]) == ("finished", "stopped early")
    assert best["score"] > weak["score"]
    assert failed["outcome"].startswith("failed: the loss became")
    assert "failed: the loss" in (tmp_path / "log").read_text()
    assert load_recipe(f"{tmp_path}/best.yaml").training.learning_rate == 1e-2


def test_the_search_finds_a_real_gain(cluster, tmp_path):
    problem, members = simulated.problem("complementary"), []
    gold = write_jsonl(tmp_path / "gold.jsonl", [{"label": LABELS[at]} for at in problem.gold])
    for name, given in problem.probabilities.items():
        rows = [{"probabilities": dict(zip(LABELS, row, strict=True))} for row in given.tolist()]
        members += ["--member", f"{name}={write_jsonl(tmp_path / f'{name}.jsonl', rows)}"]
    options = ["--folds", 2, "--trials", 12, "-o", tmp_path / "e.json"]
    cluster.run("python", "tune/ensemble.py", "--gold", gold, *members, *options)
    tuned = json.loads((tmp_path / "e.json").read_text())
    assert tuned["formula"]["members"] == ["a", "b", "c"]
    assert tuned["findings"]["gain"] > 0.1
