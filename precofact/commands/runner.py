"""Where work runs. This one uses the current process; `cluster.runner` has the one for Ray."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel

from precofact.io import recipes, storage
from precofact.io.progress import log, progress_bar
from precofact.io.storage import fingerprint
from precofact.io.storage.shards import Shard, count_records
from precofact.schema import spec
from precofact.training.job import Event, TrainingJob
from precofact.version import __version__

T = TypeVar("T")
Transform = Callable[[list[Any]], list[Any]]  # rows go into the first, and come out of the last
_MODEL_KEYS = ("model", "weights", "adapter", "meaning", "simcse", "mpnet", "heads")


@dataclass(frozen=True)
class Step:
    build: Callable[[], Transform]  # called once in each worker, to load what it needs
    uses_model: bool = True


def settings_key(*settings: Any) -> str:
    """Changes when a setting does, or the files of a model folder that one names."""

    def stamp(value: Any, key: str = "") -> Any:
        if isinstance(value, BaseModel):
            value = value.model_dump(mode="json")
        if isinstance(value, dict):
            # How a model was trained is already in its files.
            return {k: stamp(v, k) for k, v in value.items() if k not in ("train", "training")}
        names_model = key in _MODEL_KEYS and isinstance(value, str)
        return storage.stamp(value) if names_model and recipes.is_stored(value) else value

    return fingerprint(__version__, *map(stamp, settings))


class Runner:
    def map(
        self,
        title: str,
        shards: Sequence[Shard],
        steps: Sequence[Step],
        key: str,
        folder: str,
        suffix: str = ".jsonl",
    ) -> list[Shard]:
        """Pass each shard through `steps`. `key` stands for all that decides their result."""
        targets = [Shard(f"{folder}/{fingerprint(key, s.name)}{suffix}", s.records) for s in shards]
        finished = set(storage.list_names(folder))
        todo = [(s, t) for s, t in zip(shards, targets, strict=True) if t.name not in finished]
        total = count_records(shards)
        done = total - count_records(source for source, _ in todo)
        if done:
            log.info("%s: keeping %s of %s rows from before", title, f"{done:,}", f"{total:,}")
        if todo:
            with progress_bar(title, total, done) as bar:
                self._map(todo, steps, bar.update)
        return targets

    def _map(
        self, todo: Sequence[tuple[Shard, Shard]], steps: Sequence[Step], tell: Callable[[int], Any]
    ) -> None:
        transforms = [step.build() for step in steps]
        for source, target in todo:
            rows = source.read()
            for transform in transforms:
                rows = transform(rows)
            target.write(rows)
            tell(source.records)

    def call(self, function: Callable[[], T]) -> T:
        """Run one small job that loads models."""
        return function()

    def check(self, training: spec.Training) -> None:
        """Refuse, before any work, a training request that cannot be met."""
        from precofact.training.single import check_single

        check_single(training)

    def fit(self, job: TrainingJob, on_event: Callable[[Event], None]) -> None:
        from precofact.training.single import fit_single

        fit_single(job, on_event)
