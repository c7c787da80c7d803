import json

import numpy as np
import pytest

from precofact import Verifier
from tests.tiny import ROOT, write_jsonl

pytestmark = pytest.mark.slow
TEACHER = ROOT / "tests/fixtures/bundle-v1"  # an ensemble, with members that read answers


def test_a_student_learns_an_ensembles_probabilities_from_unlabelled_rows(
    cli, recipe_file, rows, tmp_path
):
    bare = [{"claim": row["claim"], "evidence": row["evidence"]} for row in rows[:16]]
    files = ["--train", write_jsonl(tmp_path / "bare.jsonl", bare), "-o", tmp_path / "student"]
    files += ["--validation", write_jsonl(tmp_path / "gold.jsonl", rows[:16])]
    settings = ["--set", "training={epochs: 40, learning_rate: 3.0e-3, dropout: 0}"]
    options = ["--teacher", TEACHER, "--recipe", recipe_file, "--no-ray", *settings]
    assert "They agree on" in cli("distill", *options, *files).out

    taught, learned = (Verifier.load(m).verify_many(bare) for m in (TEACHER, tmp_path / "student"))
    odds = np.array([[list(v.probabilities.values()) for v in own] for own in (taught, learned)])
    assert np.abs(odds[0] - odds[1]).mean() < 0.03
    manifest = json.loads((tmp_path / "student/manifest.json").read_text())
    found = manifest["validation"]["the distillation"]
    assert list(manifest["recipe"]["members"]) == ["text"]
    assert found["agreement"] == pytest.approx(np.mean(odds[0].argmax(1) == odds[1].argmax(1)))
    right = [verdict.label == row["label"] for verdict, row in zip(learned, rows, strict=False)]
    assert found["accuracy"]["student"] == pytest.approx(np.mean(right))
