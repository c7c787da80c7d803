"""Streams shards through Ray Data: one pool of actors for each step."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa
import ray.data

from precofact import storage
from precofact.cluster.capacity import SHARING_CORES, model_slots
from precofact.errors import PrecofactError
from precofact.records import Row
from precofact.storage.shards import Shard
from precofact.workflows.runner import Step, Transform

_SMALL_BYTES = 2**26


@dataclass
class _ShardInFlight:
    """Users' rows have no fixed columns, so they travel as one value."""

    source: Shard
    target: Shard
    rows: list[Any] | None = None
    error: str | None = None


def _pack(value: Any) -> pa.Table:
    return pa.table({"value": pa.array([pickle.dumps(value)], pa.large_binary())})


def _unpack(table: pa.Table) -> Any:
    return pickle.loads(table["value"][0].as_py())


def _dataset(values: Iterable[Any]) -> ray.data.Dataset:
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = False
    context.print_on_execution_start = False
    items = [{"value": pickle.dumps(value)} for value in values]
    return ray.data.from_items(items, override_num_blocks=len(items))


class _Worker:
    def __init__(self, step: Step, is_last: bool, threads: int) -> None:
        self._step, self._is_last, self._threads = step, is_last, threads

    @cached_property
    def _transform(self) -> Transform:
        if self._step.uses_model:
            import torch

            torch.set_num_threads(self._threads)
        return self._step.build()

    def __call__(self, batch: pa.Table) -> pa.Table:
        shard: _ShardInFlight = _unpack(batch)
        try:
            if shard.error is None:
                rows = shard.source.read() if shard.rows is None else shard.rows
                shard.rows = self._transform(rows)
                if self._is_last:  # writing twice is harmless, so Ray may retry this
                    shard.target.write(shard.rows)
                    shard.rows = None
        except PrecofactError as error:  # for the driver to raise, without Ray's wrapping
            shard.error = str(error)
        return _pack(shard)


def map_shards(todo: Sequence[tuple[Shard, Shard]], steps: Sequence[Step]) -> Iterator[int]:
    slots = model_slots()
    # One actor of every step fits a slot. They share its cores, as only some are busy at once.
    share = int(100 / len(steps)) / 100
    dataset = _dataset([_ShardInFlight(source, target) for source, target in todo])
    for index, step in enumerate(steps):
        dataset = dataset.map_batches(
            _Worker,
            fn_constructor_args=(step, index == len(steps) - 1, slots.cpus),
            batch_size=1,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=min(slots.count, len(todo))),
            num_cpus=share * (slots.cpus if step.uses_model else 1),
            num_gpus=share * slots.gpus if step.uses_model else 0,
            runtime_env=SHARING_CORES if len(steps) > 1 else None,
        )
    for batch in dataset.iter_batches(batch_size=1, batch_format="pyarrow", prefetch_batches=0):
        shard = _unpack(batch)
        if shard.error:
            raise PrecofactError(shard.error)
        yield shard.source.records


def _read(batch: pa.Table) -> pa.Table:
    return _pack(_unpack(batch).read())


def example_dataset(shards: Sequence[Shard]) -> ray.data.Dataset:
    """The shards' rows, in order. A small set is read once; a large one streams in every epoch."""
    sizes = storage.list_files(shards[0].path.rpartition("/")[0])
    if sum(sizes[shard.name] for shard in shards) <= _SMALL_BYTES:
        return _dataset(shard.read() for shard in shards)
    return _dataset(shards).map_batches(
        _read,
        batch_size=1,
        batch_format="pyarrow",
        # Training may hold every CPU. With none reserved, only the pool's size keeps Ray from
        # starting a process for each shard.
        num_cpus=0,
        compute=ray.data.TaskPoolStrategy(size=1),
    )


def examples_of(iterator: ray.data.DataIterator) -> Iterator[Row]:
    for batch in iterator.iter_batches(batch_size=1, batch_format="pyarrow"):
        yield from _unpack(batch)
