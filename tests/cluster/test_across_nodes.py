"""`ray job submit` on a head and two worker nodes, with input and output on S3."""

import pytest
import requests

from precofact import Verifier
from precofact.io import storage
from precofact.io.rows.reading import RecordReader
from precofact.io.rows.writing import write_rows
from tests.servers import finished, running, wait_until
from tests.tiny import EXAMPLES, assert_same_verdicts, read_jsonl

TRAINING = "zero_stage: 2, epochs: 3, checkpoint_every: 10, dropout: 0, learning_rate: 1.0e-4"


def test_the_cluster_wants_its_token(cluster):
    assert requests.get(f"{cluster.dashboard}/api/jobs/").status_code == 401


def losses(folder):
    [name] = (name for name in storage.list_files(folder) if name.endswith("history.json"))
    return storage.read_json(f"{folder}/{name}")["losses"]


@pytest.mark.timeout(1500)
def test_the_pipeline_outlives_three_lost_nodes(
    cluster, cli, recipe_file, bucket, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    examples = {
        split: read_jsonl(EXAMPLES / f"{split}.jsonl")
        for split in ("train", "validation", "claims")
    }
    examples["train"] = [
        row | {"id": f"{row['id']}-{copy}"} for row in examples["train"] for copy in range(2)
    ]
    for split, rows in examples.items():
        write_rows(rows, f"{bucket}/{split}.parquet")
    options = ["--recipe", recipe_file, "--train", f"{bucket}/train.parquet"]
    options += ["--validation", f"{bucket}/validation.parquet"]
    options += ["--set", "members.both=null", "--set", "reader.train=false"]
    options += ["--set", f"members.text.training={{{TRAINING}}}"]
    job = ["jobs/pipeline.py", *options, "--set", "members.text.training.workers=2"]
    job += ["--test", f"{bucket}/claims.parquet", "-o", f"{bucket}/run"]
    work = f"{bucket}/run/work"

    def written(folder, ending):
        return any(name.endswith(ending) for name in storage.list_files(f"{work}/{folder}"))

    cluster.resize(2)
    moments = {"features": ".jsonl", "training/text": "state.json", "search": ".json"}
    with running("ray", *cluster.submit(*job), log=tmp_path / "log", env=cluster.env) as client:
        for folder, ending in moments.items():
            wait_until(
                lambda f=folder, e=ending: written(f, e) or client.poll() is not None, 600, folder
            )
            assert client.poll() is None
            cluster.replace_oldest_node()
        assert client.wait(600) == 0
    assert "resuming after step" in (tmp_path / "log").read_text()

    with_features = [record.id for record in RecordReader().records(f"{work}/features")]
    assert sorted(map(str, with_features)) == sorted(
        str(r["id"]) for r in examples["train"] + examples["validation"]
    )
    expected = Verifier.load(f"{bucket}/run/bundle").verify_many(examples["claims"])
    assert_same_verdicts(f"{bucket}/run/test.jsonl", expected)
    assert storage.exists(f"{bucket}/run/report.html")

    cli("train", "classifier", *options, "--no-ray", "-o", tmp_path / "unbroken")
    unbroken = losses(f"{tmp_path}/unbroken.work/training")
    assert losses(f"{work}/training/text") == pytest.approx(unbroken, abs=1e-3)

    again = finished("python", *job, env=cluster.env)
    assert (again.count("already trained"), again.count("kept from before")) == (2, 3)
