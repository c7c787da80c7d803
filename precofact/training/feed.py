"""Each rank reads its own share of the shards, and is sent the examples that it must learn from.

Every rank knows each example's length and weight, so all of them plan the same steps.
"""

import pickle
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
import torch.distributed as dist

from precofact.io.rows.writing import chunked
from precofact.io.storage.shards import Shard
from precofact.training.engine import failing_together
from precofact.training.job import Example

_HOLDER = "holder"  # the rank that has the whole example


def read_together(shards: Sequence[Shard]) -> Iterator[Example]:
    """All examples in order: whole where this rank read them, and otherwise in outline."""
    rank, ranks = dist.get_rank(), dist.get_world_size()

    def read(turn: list[Shard]) -> list[Example]:
        return turn[rank].read() if rank < len(turn) else []

    first, *later = chunked(shards, ranks)
    with ThreadPoolExecutor(1) as ahead:
        reading = ahead.submit(read, first)
        for turn in [*later, []]:
            with failing_together():
                mine = reading.result()
            reading = ahead.submit(read, turn)
            by_rank: list[Any] = [None] * ranks
            outlines = [{"length": e["length"], "weight": e["weight"]} for e in mine]
            dist.all_gather_object(by_rank, outlines)
            by_rank[rank] = mine
            for holder, examples in enumerate(by_rank):
                yield from (example | {_HOLDER: holder} for example in examples)


def exchange(
    examples: Sequence[Example], wanted: Sequence[set[int]], device: torch.device
) -> dict[int, Example]:
    """Whole examples by index: those that `wanted` has for this rank. Every rank must call this."""
    rank = dist.get_rank()
    parcels = [{i: examples[i] for i in own if examples[i][_HOLDER] == rank} for own in wanted]
    if len(parcels) == 1:
        return parcels[0]
    packed = list(map(pickle.dumps, parcels))
    sizes = torch.tensor(list(map(len, packed)), device=device)
    dist.all_to_all_single(coming := torch.empty_like(sizes), sizes)
    sent = torch.frombuffer(bytearray(b"".join(packed)), dtype=torch.uint8).to(device)
    received = sent.new_empty(int(coming.sum()))
    dist.all_to_all_single(received, sent, coming.tolist(), sizes.tolist())
    parts = received.cpu().split(coming.tolist())
    return {i: example for part in parts for i, example in pickle.loads(part.numpy().data).items()}
