"""What can be checked of the cluster files without a cloud."""

import importlib
import json
import re
import shlex
import tomllib
from importlib.resources import files

import jsonschema
import pytest
import typer
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from precofact.cli import app
from precofact.service.settings import ServiceSettings
from precofact.version import __version__
from tests.tiny import ROOT

PINS = dict(re.findall(r"^(\S+)==(\S+)$", (ROOT / "constraints.txt").read_text(), re.MULTILINE))


def load(name):
    return yaml.safe_load((ROOT / name).read_text())


def test_every_dependency_is_pinned_within_its_range():
    for requirement in map(
        Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    ):
        assert PINS[canonicalize_name(requirement.name)] in requirement.specifier


@pytest.mark.parametrize(
    "name", ["Dockerfile", "cluster.yaml", "jobs/rayjob.yaml", "serve/rayservice.yaml"]
)
def test_versions_agree(name):
    text = (ROOT / name).read_text()
    assert re.findall(r'(?:rayproject/ray:|rayVersion: ")([\d.]+)', text) == [PINS["ray"]]
    assert set(re.findall(r"image: precofact:(\S+)", text)) <= {__version__}


def test_the_cluster_launchers_file():
    config = load("cluster.yaml")
    jsonschema.validate(
        config, json.loads(files("ray").joinpath("autoscaler/ray-schema.json").read_text())
    )
    assert config["auth_mode"] == "token"
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1]
    assert config["available_node_types"]["gpu"]["min_workers"] == 0
    assert all("ImageId" in kind["node_config"] for kind in config["available_node_types"].values())
    assert "-e NVIDIA_VISIBLE_DEVICES=all" in config["docker"]["worker_run_options"]


def test_serve_configs():
    from ray.serve.schema import ServeDeploySchema

    for config in (
        load("serve/config.yaml"),
        yaml.safe_load(load("serve/rayservice.yaml")["spec"]["serveConfigV2"]),
    ):
        [application] = ServeDeploySchema(**config).applications
        module, builder = application.import_path.split(":")
        assert (
            getattr(importlib.import_module(module), builder)
            is importlib.import_module("serve.app").build
        )
        ServiceSettings(**application.args)


def test_the_jobs_entrypoint_parses():
    _, script, *arguments = shlex.split(load("jobs/rayjob.yaml")["spec"]["entrypoint"])
    assert (ROOT / script.removeprefix("/home/ray/precofact/")).exists()
    parsed = typer.main.get_command(app).commands["run"].make_context("run", arguments)
    assert parsed.params["recipe"] == "base"
