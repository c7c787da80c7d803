"""Runs each guide's commands word for word, with the real models."""

import os
import re
import shutil

import huggingface_hub
import pytest

from tests.servers import BIN, free_port, running
from tests.tiny import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture
def follow(tmp_path):
    def run(guide, environment, folder=tmp_path, meanwhile=lambda: None):
        text = (ROOT / f"docs/guides/{guide}.md").read_text()
        script = "".join([f"cd {folder}\n", *re.findall(r"(?s)```bash\n(.*?)```", text)])
        environment = environment | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        log = tmp_path / "log"
        with running(shutil.which("bash"), "-ec", script, log=log, env=environment) as shell:
            meanwhile()
            assert shell.wait(800) == 0
        return " ".join(log.read_text().split())

    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    return run


def test_draft(follow, tmp_path):
    cache = {"XDG_CACHE_HOME": str(tmp_path), "HF_HOME": huggingface_hub.constants.HF_HOME}
    shown = follow("draft", cache)
    assert "conflict: 1987 examples/sources/history.pdf (page 2) says: The bridge opened" in shown


def test_rag(follow):
    shown = follow("rag", {})
    assert "Texts with a score under 0.5: 2" in shown and "1 passed" in shown


def test_training_on_a_cluster_whose_worker_comes_late(follow, cluster, tmp_path):
    places = {"SHARED": str(tmp_path), "PORT": str(free_port())}
    cluster.resize(0)
    with cluster.lent_to_serve():
        shown = follow("training", cluster.env | places, ROOT, meanwhile=cluster.grow_when_asked)
    assert '"label":"Refute"' in shown
