"""A head with no CPUs, whose worker comes only once it has been asked for."""

import json
from contextlib import contextmanager

import pytest
import requests
import yaml

from precofact import Verifier
from precofact.io.recipes import load_recipe
from tests.servers import finished, free_port, running, wait_until
from tests.tiny import EXAMPLES, assert_same_verdicts, read_jsonl

pytestmark = pytest.mark.slow
DATA = ["--train", EXAMPLES / "validation.jsonl", "--validation", EXAMPLES / "claims.jsonl"]


@pytest.fixture
def late_worker(cluster, tmp_path):
    """Does as an autoscaler does: starts a node when it sees a request that none can meet."""

    def is_requested():
        groups = cluster.get("/api/v0/placement_groups")["data"]["result"]["result"]
        return any(group["state"] == "PENDING" for group in groups)

    @contextmanager
    def run(*command):
        log = tmp_path / "log"
        with running(*command, log=log, env=cluster.env) as process:
            wait_until(lambda: "Waiting up to 900 s" in log.read_text(), what="a line")
            wait_until(is_requested, 30, "a request")
            node = cluster.add_node()
            try:
                yield process
            finally:
                cluster.remove_node(node)

    return run


def test_the_wait_has_a_limit(cluster, recipe_file, tmp_path):
    job = ["jobs/verify.py", EXAMPLES / "claims.jsonl", "-o", tmp_path / "o.jsonl"]
    environment = cluster.env | {"PRECOFACT_WAIT_SECONDS": "2", "PRECOFACT_WORKER_CPUS": "3"}
    said = finished("python", *job, "--model", recipe_file, env=environment, code=1)
    assert "waited 2 s for 1 worker(s) with 3 CPU(s)" in said.splitlines()[-1]


def test_a_verify_job_equals_a_local_run(cluster, late_worker, recipe_file, bucket):
    job = ["jobs/verify.py", "examples/train.jsonl", "-o", f"{bucket}/out.jsonl"]
    with late_worker("ray", *cluster.submit(*job, "--model", recipe_file)) as client:
        assert client.wait(300) == 0
    expected = Verifier.load(recipe_file).verify_many(read_jsonl(EXAMPLES / "train.jsonl"))
    assert_same_verdicts(f"{bucket}/out.jsonl", expected)


def test_train(late_worker, recipe_file, tmp_path):
    job = ["jobs/train.py", "classifier", "--recipe", recipe_file, *DATA, "-o", tmp_path / "out"]
    with late_worker("python", *job) as driver:
        assert driver.wait(300) == 0
    assert (tmp_path / "out/manifest.json").exists()


def test_a_sweep_ranks_its_trials_and_outlives_a_failed_one(late_worker, recipe_file, tmp_path):
    space, rates = tmp_path / "space.yaml", {"training.learning_rate": [1e30, 1e-3, 1e-4]}
    space.write_text(yaml.safe_dump({"member": "text", "choices": rates}))
    job = ["tune/sweep.py", "--recipe", recipe_file, "--space", space, *DATA, "-o", tmp_path]
    with late_worker("python", *job) as driver:
        assert driver.wait(600) == 0
    best, second, failed = json.loads((tmp_path / "trials.json").read_text())
    assert best["score"] >= second["score"]
    assert failed["outcome"].startswith("failed: the loss became")
    assert "failed: the loss" in (tmp_path / "log").read_text()
    chosen = load_recipe(f"{tmp_path}/best.yaml").training.learning_rate
    assert chosen == best["point"]["training.learning_rate"]


def test_serve(cluster, late_worker, recipe_file):
    url = f"http://127.0.0.1:{(port := free_port())}"
    options = ["--model", recipe_file, "--set", "members.both=null", "--no-answers"]
    with late_worker("precofact", "serve", *options, "--port", port):
        wait_until(lambda: requests.get(f"{url}/health").ok, what="the service")
        assert requests.post(f"{url}/v1/verify", json={"claim": "a", "evidence": "b"}).ok
        deployment = cluster.application()["deployments"]["text"]["deployment_config"]
    assert deployment["autoscaling_config"]["max_replicas"] > 1  # one worker was seen at the start
    assert deployment["ray_actor_options"]["runtime_env"]["env_vars"]["CUDA_VISIBLE_DEVICES"] == ""
