"""The runner that puts each kind of work on the Ray library made for it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from typing import Any

from precofact.cluster.capacity import Capacity
from precofact.cluster.start import ray_session
from precofact.cluster.task import call_on_worker
from precofact.commands.runner import Runner, Step, T
from precofact.io.storage.shards import Shard
from precofact.schema import spec
from precofact.training.ensemble.trials import Problem, Trial
from precofact.training.job import Event, TrainingJob

_FEW_SHARDS = 64  # tokenising this many takes less time than starting an actor


class RayRunner(Runner):
    """Ray starts when there is work for it, so bad input is refused without waiting."""

    def __init__(self, lifetime: ExitStack, capacity: Capacity) -> None:
        self._lifetime, self.capacity = lifetime, capacity

    def connect(self) -> None:
        self._lifetime.enter_context(ray_session())

    def _keeping_a_worker(self) -> AbstractContextManager[None]:
        self.connect()
        return self.capacity.keeping(replace(self.capacity.for_models(), count=1))

    def _map(
        self, todo: Sequence[tuple[Shard, Shard]], steps: Sequence[Step], tell: Callable[[int], Any]
    ) -> None:
        if len(todo) <= _FEW_SHARDS and not any(step.uses_model for step in steps):
            super()._map(todo, steps, tell)
            return

        from precofact.cluster.pools import map_shards

        with self._keeping_a_worker():
            for records in map_shards(todo, steps, self.capacity):
                tell(records)

    def call(self, function: Callable[[], T]) -> T:
        with self._keeping_a_worker():
            return call_on_worker(function, self.capacity.for_models())

    def check(self, training: spec.Training) -> None:
        self.connect()
        self.capacity.for_training(training)

    def fit(self, job: TrainingJob, on_event: Callable[[Event], None]) -> None:
        from precofact.cluster.train import fit_on_ray

        self.connect()
        workers = self.capacity.for_training(job.settings)
        with self.capacity.keeping(workers):
            fit_on_ray(job, workers, on_event)

    def search(
        self,
        problems: Sequence[Problem],
        trials: int,
        seed: int,
        on_done: Callable[[int, list[Trial]], None],
    ) -> None:
        from precofact.cluster.ensemble_search import search_ensembles

        with self._keeping_a_worker():
            search_ensembles(problems, trials, seed, on_done, self.capacity)
