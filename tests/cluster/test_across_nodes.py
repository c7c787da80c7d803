"""`ray job submit` on a head and two worker nodes, with input and output on S3."""

import json
import re

import pytest
import requests

from precofact import Verifier
from precofact.io import storage
from precofact.io.rows.reading import RecordReader
from precofact.io.rows.writing import write_rows
from tests.servers import finished, free_port, kill_tree, running, wait_until
from tests.tiny import EXAMPLES, assert_same_verdicts, read_jsonl

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def workers(cluster):
    return [cluster.add_node(), cluster.add_node()]


def test_the_cluster_wants_its_token(cluster):
    assert requests.get(f"{cluster.dashboard}/api/jobs/").status_code == 401


def test_a_job_that_can_never_run_fails_with_its_cause_last(cluster, workers, recipe_file, bucket):
    data = ["--train", "examples/train.jsonl", "--validation", "examples/validation.jsonl"]
    job = cluster.submit(
        "jobs/train.py",
        "classifier",
        "--recipe",
        recipe_file,
        *data,
        "-o",
        f"{bucket}/out",
        "--set",
        "training.gpu=true",
    )
    job[2:2] = ["--runtime-env-json", json.dumps({"env_vars": {"PRECOFACT_WAIT_SECONDS": "2"}})]
    output = finished("ray", *job, env=cluster.env, code=1)
    job_id = re.search(r"raysubmit_\w+", output)[0]
    logs = cluster.get(f"/api/jobs/{job_id}/logs")["logs"]
    assert "the cluster has 2 CPUs and 0 GPUs" in logs.splitlines()[-1]


@pytest.mark.timeout(1500)
def test_the_pipeline_outlives_three_lost_nodes_and_its_bundle_is_served(
    cluster, workers, recipe_file, bucket, tmp_path, monkeypatch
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
    job = cluster.submit(
        "jobs/pipeline.py",
        "--recipe",
        recipe_file,
        "-o",
        f"{bucket}/run",
        "--train",
        f"{bucket}/train.parquet",
        "--validation",
        f"{bucket}/validation.parquet",
        "--test",
        f"{bucket}/claims.parquet",
        "--set",
        "members.both=null",
        "--set",
        "reader.train=false",
        "--set",
        "members.text.training={workers: 2, zero_stage: 2, epochs: 3, checkpoint_every: 10}",
    )

    def written(folder, ending):
        return any(
            name.endswith(ending) for name in storage.list_files(f"{bucket}/run/work/{folder}")
        )

    with running("ray", *job, log=tmp_path / "log", env=cluster.env) as client:
        for folder, ending in (
            ("features", ".jsonl"),
            ("training/text", "state.json"),
            ("search", ".json"),
        ):
            wait_until(
                lambda f=folder, e=ending: written(f, e) or client.poll() is not None, 600, folder
            )
            assert client.poll() is None
            kill_tree(workers.pop(0))
            workers.append(cluster.add_node())
        assert client.wait(600) == 0
    assert "resuming after step" in (tmp_path / "log").read_text()

    work = f"{bucket}/run/work"
    with_features = [record.id for record in RecordReader().records(f"{work}/features")]
    assert sorted(map(str, with_features)) == sorted(
        str(r["id"]) for r in examples["train"] + examples["validation"]
    )
    expected = Verifier.load(f"{bucket}/run/bundle").verify_many(examples["claims"])
    assert_same_verdicts(f"{bucket}/run/test.jsonl", expected)
    assert storage.exists(f"{bucket}/run/report.html")

    again = finished("ray", *job, env=cluster.env)
    assert (again.count("already trained"), again.count("kept from before")) == (2, 3)

    port = free_port()
    with running(
        "precofact",
        "serve",
        "--model",
        f"{bucket}/run/bundle",
        "--port",
        port,
        log=tmp_path / "serve",
        env=cluster.env,
    ):
        wait_until(lambda: requests.get(f"http://127.0.0.1:{port}/health").ok, what="the service")
        reply = requests.post(
            f"http://127.0.0.1:{port}/v1/verify", json=examples["claims"][0]
        ).json()
    assert reply["probabilities"] == pytest.approx(expected[0].probabilities, abs=1e-4)
