import logging
import os
import signal
from pathlib import Path

import pytest
import yaml
from hypothesis import settings

from precofact.cli import main
from precofact.io import storage
from precofact.io.recipes import load_recipe
from tests import tiny as tiny_models

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")
# No test may reach a cloud's metadata address, a user's bucket or a cluster that it did not start.
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true", HF_HUB_DISABLE_TELEMETRY="1", RAY_ADDRESS="local"
)
os.environ.pop("PRECOFACT_API_KEY", None)
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"  # the processes that tests start share few cores
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(Path(__file__).with_name("site")), os.environ.get("PYTHONPATH")])
)
pytest_plugins = ["tests.servers", "tests.clusters"]


def pytest_configure(config):
    config.addinivalue_line("markers", "ray: starts Ray, or uses the `cluster` or the `service`")
    config.addinivalue_line("markers", "stops_the_service: runs after its other users")


def pytest_itemcollected(item):
    if {"cluster", "service"} & set(item.fixturenames):
        item.add_marker(pytest.mark.ray)
        item.add_marker(pytest.mark.slow)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Ray takes processor time even when idle, so the service and then the cluster come last."""

    def turn(item):
        stops = bool(item.get_closest_marker("stops_the_service"))
        return "cluster" in item.fixturenames, "service" in item.fixturenames, stops

    items.sort(key=turn)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return tiny_models.build_models(tmp_path_factory.mktemp("models"))


@pytest.fixture(scope="session")
def recipe_file(tiny, tmp_path_factory):
    path = tmp_path_factory.mktemp("recipe") / "tiny.yaml"
    path.write_text(yaml.safe_dump(tiny_models.recipe_content(tiny), sort_keys=False))
    return str(path)


@pytest.fixture(autouse=True)
def own_caches(monkeypatch, tmp_path_factory):
    """An index, and the sentences checked against it, leave files in the user's cache."""
    cache, base = storage.cache_folder, tmp_path_factory.getbasetemp()
    own = ("indexes", "last-indexes", "sentences")
    monkeypatch.setattr(storage, "cache_folder", lambda n: base / n if n in own else cache(n))


@pytest.fixture
def recipe(recipe_file):
    return load_recipe(recipe_file)


@pytest.fixture
def rows():
    return tiny_models.read_jsonl(tiny_models.EXAMPLES / "validation.jsonl")


@pytest.fixture
def data():
    folder = Path(os.environ.get("PRECOFACT_DATA", tiny_models.ROOT.parent / "shared/data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; see docs/benchmarks.md")
    return folder


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process. Returns its output, having checked its exit code."""

    def run(*arguments, code=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        output = capsys.readouterr()
        assert stopped.value.code == code, output.err
        return output

    handler = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, handler)
    log = logging.getLogger("precofact")
    log.handlers, log.propagate = [], True
