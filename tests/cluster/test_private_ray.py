"""Commands that start their own Ray."""

import re
import shutil
from contextlib import suppress

import psutil
import pyarrow.parquet as pq
import pytest

from precofact.models.features.names import NAMES
from precofact.training import loop
from tests.servers import BIN, running, still_running, wait_until
from tests.tiny import EXAMPLES

pytestmark = [pytest.mark.slow, pytest.mark.ray]
STRACE = shutil.which("strace")


def leaves_loopback(call):
    """A name server passes its questions on, wherever it listens."""
    return "htons(53)" in call or not re.search(r'"(::ffff:)?127\.|"::1"', call)


@pytest.mark.skipif(not STRACE, reason="needs strace")
def test_features_on_ray_equal_local_ones_and_nothing_leaves_loopback(cli, recipe_file, tmp_path):
    arguments = ["features", EXAMPLES / "train.jsonl", "--recipe", recipe_file, "-o"]
    output, log = tmp_path / "ray.parquet", tmp_path / "log"
    trace = [STRACE, "-f", "--seccomp-bpf", "-e", "trace=connect", "-o", tmp_path / "trace"]
    with running(*trace, BIN / "precofact", *arguments, output, log=log) as tracer:
        wait_until(lambda: output.exists() or tracer.poll() is not None)
        # strace may fail or hang when Ray kills its workers, so its own end proves nothing.
        with suppress(psutil.TimeoutExpired):
            tracer.wait(30)
    assert output.exists(), log.read_text()
    calls = [line for line in (tmp_path / "trace").read_text().splitlines() if "AF_INET" in line]
    assert calls
    assert list(filter(leaves_loopback, calls)) == []

    cli(*arguments, tmp_path / "local.parquet", "--no-ray")
    on_ray, local = (pq.read_table(tmp_path / f"{name}.parquet") for name in ("ray", "local"))
    assert on_ray.column_names == ["id", "label", *NAMES]
    for ours, theirs in zip(on_ray.to_pylist(), local.to_pylist(), strict=True):
        assert ours == pytest.approx(theirs, abs=1e-5)


def test_ray_follows_a_killed_driver_and_its_training_can_go_on(
    cli, recipe_file, tmp_path, monkeypatch
):
    arguments = ["train", "classifier", "--recipe", recipe_file, "-o", tmp_path / "out"]
    arguments += ["--train", EXAMPLES / "validation.jsonl", "--set", "training.epochs=1000"]
    with running("precofact", *arguments, log=tmp_path / "log") as driver:
        # The third validation comes after the first epoch's checkpoint.
        wait_until(lambda: (tmp_path / "log").read_text().count("validation at step") > 2)
        family = driver.children(recursive=True)
        driver.kill()
        wait_until(lambda: not still_running(family), 90, "Ray to follow its driver")

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(loop, "train_step", interrupt)
    assert "resuming after step" in cli(*arguments, "--no-ray", code=130).err
