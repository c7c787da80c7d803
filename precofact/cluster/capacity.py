"""Asks the cluster for workers, and waits while its autoscaler answers."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import ray
from pydantic import Field, NonNegativeFloat, PositiveInt, ValidationError
from ray.util.placement_group import placement_group, remove_placement_group

from precofact.cluster.start import PRIVATE_LABEL
from precofact.io.progress import log
from precofact.io.watch import watched
from precofact.schema import spec
from precofact.schema.errors import PrecofactError

_MOST_THREADS = 8  # past this, more processes beat more threads
_ELASTIC = 1000  # workers; the autoscaler's own limits come first
_POLL_SECONDS = 1.0


@dataclass(frozen=True)
class Workers:
    """A number of processes, and what each one takes."""

    count: int
    cpus: int
    gpus: int

    def __str__(self) -> str:
        return f"{self.count} worker(s) with {self.cpus} CPU(s) and {self.gpus or 'no'} GPU each"

    @property
    def resources(self) -> dict[str, int]:
        return {"CPU": self.cpus} | ({"GPU": self.gpus} if self.gpus else {})

    def fit(self) -> bool:
        return _room_for(self.cpus, self.gpus) >= self.count


def _nodes() -> list[tuple[int, int]]:
    """The CPUs and GPUs of each node that can work."""
    alive = (node["Resources"] for node in ray.nodes() if node["Alive"])
    return [(int(has["CPU"]), int(has.get("GPU", 0))) for has in alive if has.get("CPU", 0) >= 1]


def _room_for(cpus: int, gpus: int) -> int:
    return sum(min(has // cpus, cards if gpus else has) for has, cards in _nodes())


def _can_grow() -> bool:
    return not any(PRIVATE_LABEL in node["Labels"] for node in ray.nodes())


def _what_there_is() -> str:
    nodes = _nodes()
    return f"{sum(cpus for cpus, _ in nodes)} CPUs and {sum(gpus for _, gpus in nodes)} GPUs"


def worker_environment(gpus: float, shares_cores: bool) -> dict[str, dict[str, str]]:
    variables = {"OMP_WAIT_POLICY": "PASSIVE"} if shares_cores else {}  # or idle threads spin
    # Ray leaves every GPU in sight of a process that was given none.
    return {"env_vars": variables | ({} if gpus else {"CUDA_VISIBLE_DEVICES": ""})}


class Capacity(spec.Settings):
    """These describe a cluster and not a job, so they come from `PRECOFACT_…` variables."""

    worker_cpus: PositiveInt | None = None
    worker_gpus: int | None = Field(default=None, ge=0, le=1)
    max_workers: PositiveInt | None = None
    wait_seconds: NonNegativeFloat = 900

    @classmethod
    def from_environment(cls) -> "Capacity":
        given = {name: os.environ.get(f"PRECOFACT_{name.upper()}") for name in cls.model_fields}
        try:
            return cls.model_validate({name: value for name, value in given.items() if value})
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0]).upper()
            raise PrecofactError(f"PRECOFACT_{name}: {fault['msg']}") from None

    def for_models(self) -> Workers:
        """As many as fit now, once at least one does."""
        self._ask_for(Workers(1, self.worker_cpus or 1, self.worker_gpus or 0))
        nodes = _nodes()
        with_gpus = [cpus // gpus for cpus, gpus in nodes if gpus and self.worker_gpus != 0]
        cpus = self.worker_cpus or max(1, min(4, *(with_gpus or (cpus for cpus, _ in nodes))))
        gpus = int(bool(with_gpus))
        return Workers(max(1, _room_for(cpus, gpus)), cpus, gpus)

    def most(self, workers: Workers) -> int:
        """How far a pool may grow."""
        return self.max_workers or (_ELASTIC if _can_grow() else workers.count)

    def for_training(self, training: spec.Training) -> Workers:
        """With the most CPUs that all can have at once."""
        count, gpus, least = training.workers, int(training.gpu), self.worker_cpus or 1
        remedy = " Lower training.workers, or use --set training.gpu=false or the recipe `small`."
        self._ask_for(Workers(count, least, gpus), remedy)
        most = self.worker_cpus or (4 if gpus else _MOST_THREADS)
        sizes = (Workers(count, cpus, gpus) for cpus in range(most, least, -1))
        return next(filter(Workers.fit, sizes), Workers(count, least, gpus))

    @contextmanager
    def keeping(self, workers: Workers) -> Iterator[None]:
        """Ray would wait for ever for a lost node's successor. This sets the same limit on that."""
        with watched(lambda: self._ask_for(workers), 5 * _POLL_SECONDS):
            yield

    def _ask_for(self, workers: Workers, remedy: str = "") -> None:
        if workers.fit():
            return
        if not _can_grow():
            raise PrecofactError(
                f"this needs {workers}, but the machine has {_what_there_is()}.{remedy}"
            )
        log.info("Waiting up to %.0f s for the cluster to bring %s", self.wait_seconds, workers)
        request = placement_group([workers.resources] * workers.count)  # the autoscaler sees it
        deadline = time.monotonic() + self.wait_seconds
        try:
            while not workers.fit():
                if time.monotonic() > deadline:
                    raise PrecofactError(
                        f"waited {self.wait_seconds:.0f} s for {workers}, but the cluster has "
                        f"{_what_there_is()}. `ray status` says what its autoscaler is doing, and "
                        f"PRECOFACT_WAIT_SECONDS sets how long to wait.{remedy}"
                    )
                time.sleep(_POLL_SECONDS)
        finally:
            remove_placement_group(request)
