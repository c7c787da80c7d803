"""Real servers on loopback, each stopped by its own process id."""

import os
import random
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import psutil
import pyarrow.fs
import pytest
import requests
import yaml

from precofact.commands.indexing import build_index
from precofact.commands.runner import Runner
from precofact.io.recipes import to_mapping
from precofact.io.rows.reading import RecordReader
from precofact.pipeline.bundle import open_bundle
from tests.tiny import EXAMPLES, ROOT, read_jsonl, write_jsonl

BIN = Path(sys.executable).parent


# Below the ports that the system hands out, which Ray could be given before a server binds ours.
_PORTS = iter(random.SystemRandom().sample(range(20_000, 32_000), 1000))


def free_port():
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    pytest.fail("no port is free")


def wait_until(condition, seconds=240, what="the condition"):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(requests.RequestException):
            if result := condition():
                return result
        time.sleep(0.25)
    pytest.fail(f"waited {seconds} s for {what}")


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


def still_running(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return list(filter(alive, processes))


def _environment(changes):
    # Tests that train in this process make it a rank, which its children are not.
    inherited = {
        k: v for k, v in os.environ.items() if k not in ("RANK", "LOCAL_RANK", "WORLD_SIZE")
    }
    return inherited | (changes or {})


@contextmanager
def running(program, *arguments, log, env=None):
    with open(log, "ab") as output:
        process = psutil.Popen(
            [BIN / program, *map(str, arguments)],
            stdout=output,
            stderr=subprocess.STDOUT,
            env=_environment(env),
            cwd=ROOT,
        )
    try:
        yield process
    finally:
        kill_tree(process)
        print(Path(log).read_text(errors="replace")[-3000:])  # pytest shows it on a failure


def finished(program, *arguments, env=None, code=0):
    command = [BIN / program, *map(str, arguments)]
    result = subprocess.run(
        command, capture_output=True, text=True, env=_environment(env), cwd=ROOT
    )
    assert result.returncode == code, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout + result.stderr


@pytest.fixture(scope="session")
def s3_environment(tmp_path_factory):
    port = free_port()
    log = tmp_path_factory.mktemp("s3") / "log"
    with (
        running("moto_server", "-H", "127.0.0.1", "-p", port, log=log),
        pytest.MonkeyPatch.context() as patch,
    ):
        environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_REGION": "us-east-1",
        }
        for name, value in environment.items():
            patch.setenv(name, value)
        wait_until(lambda: requests.get(environment["AWS_ENDPOINT_URL"]).ok, what="S3")
        yield environment


def new_bucket():
    name, endpoint = uuid.uuid4().hex, os.environ["AWS_ENDPOINT_URL"]
    pyarrow.fs.S3FileSystem(
        endpoint_override=endpoint, region="us-east-1", allow_bucket_creation=True
    ).create_dir(name)
    return f"s3://{name}"


@pytest.fixture
def bucket(s3_environment):
    return new_bucket()


@dataclass
class Service:
    """A running service. `get` and `post` send its key."""

    process: psutil.Popen
    port: int
    log: Path
    key: ClassVar[str] = "open-sesame"

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.key}"}

    def get(self, path):
        return requests.get(self.url + path, headers=self.headers, timeout=60)

    def post(self, path, body):
        return requests.post(self.url + path, json=body, headers=self.headers, timeout=120)


@pytest.fixture(scope="session")
def served_model(recipe_file, tmp_path_factory):
    """The tiny recipe with one classifier and a trained FakeNet, so that every stage runs."""
    content = yaml.safe_load(Path(recipe_file).read_text())
    stored = open_bundle(str(ROOT / "tests/fixtures/bundle-v1")).recipe
    fakenet = to_mapping(stored)["members"]["fakenet"]
    content["members"] = {"text": content["members"]["text"], "fakenet": fakenet}
    path = tmp_path_factory.mktemp("served") / "served.yaml"
    path.write_text(yaml.safe_dump(content, sort_keys=False))
    return str(path)


@pytest.fixture(scope="session")
def served_sources(tmp_path_factory):
    """The example documents, and a corpus of the evidence in `rows`."""
    corpus = [{"text": row["evidence"]} for row in read_jsonl(EXAMPLES / "validation.jsonl")]
    folder = tmp_path_factory.mktemp("corpus")
    return [str(EXAMPLES / "sources"), write_jsonl(folder / "corpus.jsonl", corpus)]


@pytest.fixture(scope="session")
def served_index(served_sources, tiny, tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("served") / "index")
    build_index(Runner(), served_sources, folder, tiny["bert"], RecordReader())
    return folder


@pytest.fixture(scope="session")
def service(served_model, served_index, tmp_path_factory):
    """One `precofact serve` for every test that can share it. Leave it as you found it."""
    folder, port = tmp_path_factory.mktemp("service"), free_port()
    options = ["--model", served_model, "--index", served_index, "--port", port]
    environment = {"PRECOFACT_API_KEY": Service.key}
    with running("precofact", "serve", *options, log=folder / "log", env=environment) as process:
        started = Service(process, port, folder / "log")
        wait_until(lambda: process.poll() is not None or started.get("/health").ok, what="health")
        assert process.poll() is None
        yield started
