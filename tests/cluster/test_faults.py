"""What Ray Data's workers do about faults, in a private Ray."""

import os
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from precofact import PrecofactError
from precofact.cluster.capacity import Capacity
from precofact.cluster.pools import RESTARTS
from precofact.cluster.runner import RayRunner
from precofact.commands.runner import Step
from precofact.io.storage.shards import read_shards, write_shards
from tests.servers import finished


def failing(tries, fault, times):
    def transform(rows):
        with open(tries, "a") as file:
            file.write(".")
        if len(Path(tries).read_text()) <= times:
            fault()
        return rows

    return transform


def reset():
    raise ConnectionResetError("reset by peer")


def main(folder):
    shards = write_shards([{"id": 1}], f"{folder}/input")
    with ExitStack() as lifetime:
        runner = RayRunner(lifetime, Capacity())

        def run(name, fault, times):
            step = Step(partial(failing, f"{folder}/{name}", fault, times), uses_model=False)
            return runner.map(name, shards * 65, [step], name, f"{folder}/output")[:1]

        assert list(read_shards(run("passes", reset, 2))) == [{"id": 1}]
        with pytest.raises(PrecofactError, match=f"a worker died {RESTARTS + 1} times"):
            run("dies", partial(os._exit, 1), 999)


@pytest.mark.slow
def test_what_passes_is_retried_and_an_actor_that_keeps_dying_is_not(tmp_path):
    program = f"from tests.cluster.test_faults import main; main({str(tmp_path)!r})"
    finished("python", "-c", program)
