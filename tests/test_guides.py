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
    def run(guide, environment, folder=tmp_path):
        text = (ROOT / f"docs/guides/{guide}.md").read_text()
        script = "".join([f"cd {folder}\n", *re.findall(r"(?s)```bash\n(.*?)```", text)])
        environment = environment | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        with running(
            shutil.which("bash"), "-ec", script, log=tmp_path / "log", env=environment
        ) as p:
            assert p.wait(800) == 0
        return " ".join((tmp_path / "log").read_text().split())

    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    return run


def test_draft(follow, tmp_path):
    cache = {"XDG_CACHE_HOME": str(tmp_path), "HF_HOME": huggingface_hub.constants.HF_HOME}
    shown = follow("draft", cache)
    assert "conflict: 1987 examples/sources/history.pdf (page 2) says: The bridge opened" in shown


def test_rag(follow):
    shown = follow("rag", {})
    assert "Texts with a score under 0.5: 2" in shown and "1 passed" in shown


def test_training(follow, cluster, tmp_path):
    cluster.add_node()
    places = {"SHARED": str(tmp_path), "PORT": str(free_port())}
    assert '"label":"Refute"' in follow("training", cluster.env | places, ROOT)
