"""Gives Ray Data's workers faults. It is a script so that they need not import the tests."""

import os
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from precofact.cluster.capacity import Capacity
from precofact.cluster.runner import RayRunner
from precofact.commands.runner import Step
from precofact.io.storage.shards import read_shards, write_shards
from precofact.schema.errors import PrecofactError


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
    shards = write_shards([{"id": 1}], f"{folder}/input") * 65  # fewer would not go to Ray
    faults = {"passes": (reset, 2), "dies": (partial(os._exit, 1), 999)}
    with ExitStack() as lifetime:
        runner = RayRunner(lifetime, Capacity(max_workers=1))
        for name, (fault, times) in faults.items():
            step = Step(partial(failing, f"{folder}/{name}", fault, times), uses_model=False)
            try:
                done = runner.map(name, shards, [step], name, f"{folder}/output")
                print(f"{name}: {list(read_shards(done[:1]))}")
            except PrecofactError as error:
                print(f"{name}: {error}")


if __name__ == "__main__":
    main(sys.argv[1])
