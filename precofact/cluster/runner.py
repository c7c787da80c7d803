"""The runner that puts each kind of work on the Ray library made for it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack

from precofact.cluster.capacity import worker_cpus
from precofact.cluster.start import ray_session
from precofact.ensemble.trials import Problem, Trial
from precofact.recipes import schema
from precofact.storage.shards import Shard
from precofact.training.job import Event, TrainingJob
from precofact.workflows.runner import Runner, Step

_FEW_SHARDS = 64  # tokenising this many takes less time than starting an actor


class RayRunner(Runner):
    """Ray starts when there is work for it, so bad input is refused without waiting."""

    def __init__(self, lifetime: ExitStack) -> None:
        self._lifetime = lifetime

    def connect(self) -> None:
        self._lifetime.enter_context(ray_session())

    def _map(self, todo: Sequence[tuple[Shard, Shard]], steps: Sequence[Step]) -> Iterator[int]:
        from precofact.cluster.data import map_shards

        if len(todo) <= _FEW_SHARDS and not any(step.uses_model for step in steps):
            return super()._map(todo, steps)
        self.connect()
        return map_shards(todo, steps)

    def check(self, training: schema.Training) -> None:
        self.connect()
        worker_cpus(training)

    def fit(self, job: TrainingJob, on_event: Callable[[Event], None]) -> None:
        from precofact.cluster.train import fit_on_ray

        self.connect()
        fit_on_ray(job, on_event)

    def search(self, problem: Problem, trials: int, seed: int) -> list[Trial]:
        from precofact.cluster.tune import search_ensemble

        self.connect()
        return search_ensemble(problem, trials, seed)
