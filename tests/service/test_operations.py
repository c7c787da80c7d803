"""`serve deploy` of our own config on a real cluster, with a bundle on S3 and no answers."""

import itertools
import threading
import time
from contextlib import contextmanager

import psutil
import pytest
import requests
import yaml

from precofact import Verifier
from precofact.pipeline.bundle import open_bundle, write_bundle
from tests.servers import finished, free_port, new_bucket, wait_until
from tests.tiny import ROOT

RECORD = {"claim": "The bridge opened in 1987.", "evidence": "It opened in 1991. " * 20}


class Deployment:
    def __init__(self, cluster, bundle, folder):
        self.cluster, self.path, port = cluster, folder / "config.yaml", free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.config = yaml.safe_load((ROOT / "serve/config.yaml").read_text())
        self.config["http_options"]["port"] = port
        self.config["proxy_location"] = "HeadOnly"  # the nodes share one machine's ports
        self.args = self.config["applications"][0]["args"]
        self.args |= {
            "model": bundle,
            "overrides": [],
            "answers": False,
            "scaling": {"cpus": 0.1, "max_replicas": 1},
            "deployments": {
                "text": {
                    "max_replicas": 2,
                    "target_records": 0.2,
                    "upscale_delay_seconds": 0,
                    "downscale_delay_seconds": 0,
                }
            },
        }

    def deploy(self, **changes):
        self.args |= changes
        self.path.write_text(yaml.safe_dump(self.config))
        finished(
            "serve", "deploy", self.path, "--address", self.cluster.dashboard, env=self.cluster.env
        )

    def replicas(self):
        return [
            r
            for r in self.cluster.application()["deployments"]["text"]["replicas"]
            if r["state"] == "RUNNING"
        ]

    @contextmanager
    def load(self, clients, pause=0.1):
        replies, done = [], threading.Event()

        def client():
            deadline = time.monotonic() + 300
            while not done.wait(pause) and time.monotonic() < deadline:
                try:
                    replies.append(
                        requests.post(
                            f"{self.url}/v1/verify/batch",
                            json={"records": [RECORD] * 8},
                            timeout=150,
                        )
                    )
                except requests.RequestException:
                    replies.append(requests.Response())  # with no status, which no test accepts

        threads = [threading.Thread(target=client) for _ in range(clients)]
        for thread in threads:
            thread.start()
        try:
            yield replies
        finally:
            done.set()
            for thread in threads:
                thread.join()


@pytest.fixture(scope="module")
def deployment(cluster, recipe_file, tmp_path_factory):
    """Its worker node comes only once Serve has asked for one."""
    bundle = f"{new_bucket()}/bundle"
    write_bundle(open_bundle(recipe_file, ["members.both=null"]), bundle, card="")
    deployment = Deployment(cluster, bundle, tmp_path_factory.mktemp("deploy"))
    cluster.resize(0)
    with cluster.lent_to_serve():
        deployment.deploy()
        cluster.grow_when_asked()
        wait_until(lambda: requests.get(f"{deployment.url}/health").ok, what="the service")
        yield deployment


def test_with_no_index_a_record_needs_evidence(deployment):
    reply = requests.post(f"{deployment.url}/v1/verify", json={"claim": "a"})
    assert (reply.status_code, reply.json()["detail"][0]["loc"]) == (422, ["body", "evidence"])


def test_a_killed_replica_is_replaced_and_every_request_gets_a_reply(deployment):
    [victim] = deployment.replicas()
    with deployment.load(1, pause=0.5) as replies:
        wait_until(lambda: replies)
        psutil.Process(victim["pid"]).kill()
        wait_until(
            lambda: requests.get(f"{deployment.url}/health").status_code == 503, 30, "not ready"
        )
        wait_until(
            lambda: {r["pid"] for r in deployment.replicas()} - {victim["pid"]},
            what="a new replica",
        )
        seen = len(replies)
        wait_until(lambda: any(reply.ok for reply in replies[seen:]))
    # On a very busy machine, the deadline can pass before the new replica has loaded.
    assert {reply.status_code for reply in replies} <= {200, 503, 504}
    assert all(reply.ok or reply.headers["Retry-After"] for reply in replies)


def test_replicas_follow_the_load(deployment):
    wait_until(lambda: len(deployment.replicas()) == 1, what="one replica")
    with deployment.load(4):
        wait_until(lambda: len(deployment.replicas()) == 2, what="a second replica")
    wait_until(lambda: len(deployment.replicas()) == 1, what="one replica again")


def test_a_rollout_drops_no_request(deployment, recipe_file):
    new = ["members.text.policy=truncate"]
    expected = [
        Verifier(open_bundle(recipe_file, ["members.both=null", *overrides]), answers=False)
        .verify(**RECORD)
        .probabilities["Support"]
        for overrides in ([], new)
    ]
    assert expected[0] != pytest.approx(expected[1], abs=1e-3)

    def support(reply):
        return reply.json()["records"][0]["probabilities"]["Support"]

    with deployment.load(1, pause=0.3) as replies:
        wait_until(lambda: replies)
        deployment.deploy(overrides=new, deployments={}, scaling={"cpus": 0.1})
        wait_until(
            lambda: replies[-1].ok and support(replies[-1]) == pytest.approx(expected[1], abs=1e-4),
            what="the new model",
        )
        wait_until(
            lambda: deployment.cluster.application()["status"] == "RUNNING", what="the rollout"
        )
    assert {reply.status_code for reply in replies} == {200}
    assert all(min(abs(support(reply) - value) for value in expected) < 1e-4 for reply in replies)

    text = deployment.cluster.application()["deployments"]["text"]["deployment_config"]
    assert text["autoscaling_config"]["max_replicas"] > 2  # though the cluster has one CPU so far
    assert text["ray_actor_options"]["runtime_env"]["env_vars"]["CUDA_VISIBLE_DEVICES"] == ""


def test_a_deadline(deployment):
    deployment.deploy(deadline_seconds=0.3)
    # Each is new, so that no replica has it indexed already.
    huge = (RECORD | {"evidence": f"It opened in {n}. " * 100_000} for n in itertools.count())

    def timed_out():
        reply = requests.post(f"{deployment.url}/v1/verify", json=next(huge))
        return reply.status_code == 504 and reply.headers

    assert wait_until(timed_out, 120, "the new deadline")["Retry-After"]
