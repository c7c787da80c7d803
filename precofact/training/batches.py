"""Cuts the stream of examples into steps, and a step into each rank's micro-batches.

Which rows make up a step depends on the seed alone. So the number of workers does not change
what is learned, and a position in the data is only a step number.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice

from precofact.io.rows.writing import chunked
from precofact.models.encoders.tokens import batch_by_length
from precofact.training.feed import read_together
from precofact.training.job import Example, TrainingJob

_SHUFFLED_STEPS = 32  # rows were shuffled once when stored; each epoch mixes this many steps again
_GROUPED_STEPS = 8


def _epoch(examples: Iterable[Example], size: int, rng: random.Random) -> Iterator[list[Example]]:
    for window in chunked(examples, size * _SHUFFLED_STEPS):
        rng.shuffle(window)
        steps = [
            step
            for group in chunked(window, size * _GROUPED_STEPS)
            for step in chunked(sorted(group, key=lambda example: example["length"]), size)
        ]
        rng.shuffle(steps)
        yield from steps


def training_steps(job: TrainingJob, done: int) -> Iterator[list[Example]]:
    """The rows of each step after the first `done`."""
    first_epoch, skip = divmod(done, job.steps_per_epoch)
    steps = (
        step
        for epoch in count(first_epoch)
        for step in _epoch(
            read_together(job.shards["train"]),
            job.settings.batch_size,
            random.Random(f"{job.seed}/{epoch}"),
        )
    )
    return islice(steps, skip, skip + job.total_steps - done)


def micro_batches_by_rank(
    examples: Sequence[Example], ranks: int, token_budget: int
) -> list[list[list[int]]]:
    """Each rank's micro-batches, as indices. Every rank gets as many, so some may be empty."""
    by_length = sorted(range(len(examples)), key=lambda index: -examples[index]["length"])
    by_rank = []
    for share in (by_length[r::ranks] for r in range(ranks)):
        batches = batch_by_length([examples[index]["length"] for index in share], token_budget)
        by_rank.append([[share[i] for i in batch] for batch in batches])
    return [own + [[]] * (max(map(len, by_rank)) - len(own)) for own in by_rank]
