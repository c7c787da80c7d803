"""Runs one function on one worker, for a job too small to share out."""

from collections.abc import Callable
from typing import TypeVar

import ray
from ray.exceptions import WorkerCrashedError

from precofact.cluster.capacity import Workers, worker_environment
from precofact.schema.errors import PrecofactError

T = TypeVar("T")


def _attempt(function: Callable[[], T], workers: Workers) -> T | PrecofactError:
    from precofact.models.encoders.devices import take_resources

    take_resources(workers.cpus, bool(workers.gpus))
    try:
        return function()
    except (PrecofactError, OSError) as error:  # for the driver to raise, unwrapped
        return PrecofactError(str(error))


def call_on_worker(function: Callable[[], T], workers: Workers) -> T:
    task = ray.remote(
        num_cpus=workers.cpus,
        num_gpus=workers.gpus,
        max_calls=1,  # or the idle process would keep the models' memory
        runtime_env=worker_environment(workers.gpus, shares_cores=False),
    )(_attempt)
    try:
        result = ray.get(task.remote(function, workers))
    except WorkerCrashedError:
        raise PrecofactError("the worker died, which is most often for lack of memory") from None
    if isinstance(result, PrecofactError):
        raise result
    return result
