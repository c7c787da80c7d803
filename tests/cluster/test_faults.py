"""What a job does about workers that fail, or that never come."""

import json
import re

from precofact.cluster.pools import RESTARTS
from tests.servers import finished


def test_a_job_that_can_never_run_fails_with_its_cause_last(cluster, recipe_file, bucket):
    options = ["--recipe", recipe_file, "--train", "examples/train.jsonl", "-o", f"{bucket}/out"]
    job = cluster.submit("jobs/train.py", "classifier", *options, "--set", "training.gpu=true")
    variables = {"PRECOFACT_WAIT_SECONDS": "2", "PRECOFACT_WORKER_CPUS": "3"}
    job[2:2] = ["--runtime-env-json", json.dumps({"env_vars": variables})]
    cluster.resize(1)
    job_id = re.search(r"raysubmit_\w+", finished("ray", *job, env=cluster.env, code=1))[0]
    last = cluster.get(f"/api/jobs/{job_id}/logs")["logs"].splitlines()[-1]
    assert "waited 2 s for 1 worker(s) with 3 CPU(s) and 1 GPU each" in last
    assert "the cluster has 1 CPUs and 0 GPUs" in last


def test_what_passes_is_retried_and_an_actor_that_keeps_dying_is_not(cluster, tmp_path):
    printed = cluster.run("python", "tests/cluster/faulty_job.py", tmp_path)
    assert "passes: [{'id': 1}]" in printed
    assert f"dies: a worker died {RESTARTS + 1} times" in printed
