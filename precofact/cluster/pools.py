"""Streams shards through Ray Data: one pool of actors for each step."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import pyarrow as pa
import ray.data
from ray.exceptions import RayActorError

from precofact.cluster.capacity import Capacity, Workers, worker_environment
from precofact.cluster.columns import COLUMNS, from_columns, to_columns
from precofact.commands.runner import Step, Transform
from precofact.io.progress import log
from precofact.io.storage.retries import retried
from precofact.io.storage.shards import Shard
from precofact.schema.errors import PrecofactError

RESTARTS = 3  # of one actor, whether it died or its node did
# A row is a shard, so that Ray never splits one.
_SCHEMA = pa.schema(
    {"source": pa.string(), "target": pa.string(), "records": pa.int64(), "error": pa.string()}
    | COLUMNS
)


class _Worker:
    def __init__(self, step: Step, is_last: bool, workers: Workers) -> None:
        self._step, self._is_last, self._workers = step, is_last, workers

    @cached_property
    def _transform(self) -> Transform:
        if self._step.uses_model:
            from precofact.models.encoders.devices import take_resources

            take_resources(self._workers.cpus, bool(self._workers.gpus))
        return self._step.build()

    def __call__(self, batch: pa.Table) -> pa.Table:
        [shard] = batch.to_pylist()
        try:
            shard |= {} if shard.get("error") else self._advance(shard)
        except (PrecofactError, OSError) as error:  # for the driver to raise, unwrapped
            shard["error"] = str(error)
        return pa.Table.from_pylist([shard], _SCHEMA)

    @retried
    def _advance(self, shard: dict[str, Any]) -> dict[str, Any]:
        if shard.get("cases") is None:
            given: list[Any] = Shard(shard["source"], shard["records"]).read()
        else:
            given = from_columns(**{name: shard[name] for name in COLUMNS})
        done = self._transform(given)
        if not self._is_last:
            return to_columns(done)
        Shard(shard["target"], shard["records"]).write(done)  # twice is harmless, so Ray may retry
        return dict.fromkeys(COLUMNS)


def map_shards(
    todo: Sequence[tuple[Shard, Shard]], steps: Sequence[Step], capacity: Capacity
) -> Iterator[int]:
    workers = capacity.for_models()
    log.info("Starting with %s", replace(workers, count=min(workers.count, len(todo))))
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = False
    context.print_on_execution_start = False
    # Ray has no named parameter for `max_restarts` yet.
    warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
    dataset = ray.data.from_items(
        [{"source": s.path, "target": t.path, "records": s.records} for s, t in todo],
        override_num_blocks=len(todo),
    )
    # One actor of every step fits a worker's resources. They share them, as only some are busy.
    share = int(100 / len(steps)) / 100
    most = min(capacity.most(workers), len(todo))
    for index, step in enumerate(steps):
        gpus = share * workers.gpus * step.uses_model
        dataset = dataset.map_batches(
            _Worker,
            fn_constructor_args=(step, index == len(steps) - 1, workers),
            batch_size=1,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(
                min_size=1, max_size=most, initial_size=min(most, workers.count)
            ),
            num_cpus=share * (workers.cpus if step.uses_model else 1),
            num_gpus=gpus,
            max_restarts=RESTARTS,
            runtime_env=worker_environment(gpus, shares_cores=len(steps) > 1),
        )
    try:
        for batch in dataset.iter_batches(batch_size=1, batch_format="pyarrow", prefetch_batches=0):
            if error := batch["error"][0].as_py():
                raise PrecofactError(error)
            yield batch["records"][0].as_py()
    except RayActorError as error:
        raise PrecofactError(
            f"a worker died {RESTARTS + 1} times, which is most often for lack of memory. "
            f"The same command goes on from here. Ray says: {' '.join(str(error).split())[-500:]}"
        ) from None
