"""`fixtures/runs-v1` holds what the commands below left when 0.1.0 (3e968ee) was interrupted.

A failure means that a fingerprint or a checkpoint has changed, and users' runs would start again.
"""

import json
import shutil

import pytest

from precofact import Verifier
from precofact.io import storage
from tests.tiny import ROOT, assert_same_verdicts, write_jsonl

FIXTURES = ROOT / "tests/fixtures"
ROWS = [
    {"claim": f"It has {n} looms.", "evidence": "It has 40.", "label": ["Support", "Refute"][n % 2]}
    for n in range(70)
]
VERIFY = ["verify", "rows.jsonl", "--model", FIXTURES / "bundle-v1", "-o"]
TRAIN = ["train", "classifier", "--no-ray", "--train", "rows.jsonl", "--validation", "rows.jsonl"]
TRAIN += ["--set", f"members={{text: {{model: '{FIXTURES}/bundle-v1/models/members/text'}}}}"]
TRAIN += ["--set", "training={epochs: 1, batch_size: 16, top_layers: 1, checkpoint_every: 2}"]
TRAIN += ["--set", "training.learning_rate=0.01", "--set", "training.dropout=0"]


@pytest.fixture(autouse=True)
def interrupted(tmp_path, monkeypatch):
    shutil.copytree(FIXTURES / "runs-v1", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    write_jsonl("rows.jsonl", ROWS)
    # As when they were made: a model's place and times differ from one checkout to the next.
    monkeypatch.setattr(storage, "stamp", storage.list_files)


def test_verify_goes_on(cli):
    assert "keeping 64 of 70 rows" in cli(*VERIFY, "verdicts.jsonl").err
    expected = Verifier.load(FIXTURES / "bundle-v1").verify_many(ROWS)
    assert_same_verdicts("verdicts.jsonl", expected)


@pytest.mark.slow
def test_train_goes_on(cli, tmp_path):
    assert "resuming after step 2\n" in cli(*TRAIN, "-o", "trained").err
    cli(*TRAIN, "-o", "unbroken")
    resumed, unbroken = (
        json.loads(next((tmp_path / f"{name}.work").rglob("history.json")).read_text())["losses"]
        for name in ("trained", "unbroken")
    )
    assert len(resumed) > 3 and resumed == pytest.approx(unbroken, abs=1e-4)
