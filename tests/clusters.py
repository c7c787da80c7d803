"""One real Ray cluster for every test that can share it: a head with no CPUs, and some nodes."""

import os
import tempfile
import uuid
from contextlib import ExitStack, contextmanager

import pytest
import requests

from tests.servers import BIN, finished, free_port, kill_tree, running, wait_until


class Cluster:
    """A real `ray start --head`, with token authentication."""

    def __init__(self, lifetime, folder):
        from precofact.cluster.start import loopback_environment

        self._lifetime, self._folder, self.nodes = lifetime, folder, []
        self.port, dashboard_port = free_port(), free_port()
        self.dashboard = f"http://127.0.0.1:{dashboard_port}"
        self.env = lifetime.enter_context(loopback_environment()) | {
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "RAY_ADDRESS": f"127.0.0.1:{self.port}",
            "RAY_TMPDIR": lifetime.enter_context(_short_folder()),
            "RAY_health_check_period_ms": "1000",  # notice a dead node within seconds
            "PYTHONUNBUFFERED": "1",  # tests wait for lines in logs
        }
        head = ["--head", "--block", "--num-cpus=0", "--object-store-memory=200000000"]
        head += [f"--port={self.port}", f"--dashboard-port={dashboard_port}"]
        head += [
            f"--{name}-port={free_port()}"
            for name in ("ray-client-server", "dashboard-agent-listen")
        ]
        self._head = self._start(
            "ray", "start", *head, "--min-worker-port=0", "--max-worker-port=0"
        )
        wait_until(lambda: self.get("/api/jobs/") == [], what="the dashboard")

    def _start(self, *command):
        """A raylet gives its agents a fixed 15 s to start, which a busy machine can miss."""
        for _ in range(3):
            log = self._folder / f"node-{uuid.uuid4().hex}.log"
            node = self._lifetime.enter_context(running(*command, log=log, env=self.env))
            if _comes_up(node, log):
                return node
        pytest.fail(f"no node started:\n{log.read_text()[-3000:]}")

    def _ask(self, method, path):
        headers = {"Authorization": f"Bearer {self.env['RAY_AUTH_TOKEN']}"}
        return requests.request(method, self.dashboard + path, headers=headers, timeout=120)

    def get(self, path):
        return self._ask("GET", path).json()

    def _listed(self, kind, state):
        query = f"filter_keys=state&filter_predicates=%3D&filter_values={state}"
        listed = self._ask("GET", f"/api/v0/{kind}?{query}")
        listed.raise_for_status()  # which `wait_until` takes for "not yet"
        return listed.json()["data"]["result"]["result"]

    def _node_ids(self):
        assert self._head.poll() is None, "the head has died"
        return {node["node_id"] for node in self._listed("nodes", "ALIVE")}

    def _add_node(self):
        self.nodes.append(self._start("python", "tests/worker_node.py"))

    def resize(self, count):
        """Leaves `count` worker nodes, of one CPU each. Those that are there already stay."""
        while len(self.nodes) > count:
            kill_tree(self.nodes.pop())
        wait_until(lambda: len(self._node_ids()) == len(self.nodes) + 1, what="nodes to be missed")
        while len(self.nodes) < count:
            self._add_node()

    def replace_oldest_node(self):
        """With no warning, as a spot instance goes."""
        kill_tree(self.nodes.pop(0))
        self._add_node()

    def grow_when_asked(self):
        """Does as an autoscaler does: starts a node when it sees a request that none can meet."""
        assert not self.nodes
        wait_until(lambda: self._listed("placement_groups", "PENDING"), what="a request for a node")
        self._add_node()

    def application(self):
        return self.get("/api/serve/applications/")["applications"]["precofact"]

    @contextmanager
    def lent_to_serve(self):
        """Serve outlives its applications, and would keep its port for the next test."""

        def has_ended():
            actors = self._listed("actors", "ALIVE")
            return not any(actor["ray_namespace"] == "serve" for actor in actors)

        try:
            yield
        finally:
            self._ask("DELETE", "/api/serve/applications/").raise_for_status()
            wait_until(has_ended, what="Serve to end")

    def run(self, *command):
        """With at least one node to work on."""
        self.resize(len(self.nodes) or 1)
        return finished(*command, env=self.env)

    def submit(self, *entrypoint):
        options = [f"--address={self.dashboard}", "--working-dir", "."]
        return ["job", "submit", *options, "--", "python", *entrypoint]


def _comes_up(node, log):
    wait_until(lambda: node.poll() is not None or "Ray runtime started" in log.read_text())
    return node.poll() is None


def _short_folder():
    """A socket's path has a limit."""
    return tempfile.TemporaryDirectory(prefix="", dir="/tmp", ignore_cleanup_errors=True)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, s3_environment):
    with ExitStack() as lifetime:
        yield Cluster(lifetime, tmp_path_factory.mktemp("cluster"))
