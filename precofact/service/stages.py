"""A deployment that runs one step of the verifier, in batches, off the event loop."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from ray import serve
from ray.serve import metrics

from precofact.bundle import Bundle
from precofact.errors import PrecofactError
from precofact.records import Case
from precofact.service.settings import READER

BATCH_TOKENS = 4096
_TOKENS_PER_TEXT = 200  # about what is read of a long document, once it has been selected from
_TYPICAL_QUESTIONS = 4


@dataclass(frozen=True)
class Plan:
    """What a stage runs. It comes with each call, so that a rollout never mixes two bundles."""

    bundle: Bundle
    answers: bool
    fast: bool

    def __hash__(self) -> int:
        return hash(self.bundle.recipe.model_dump_json())


@dataclass(frozen=True)
class Work:
    plan: Plan
    case: Case


@dataclass(frozen=True)
class Failure:
    """Returned, not raised: Serve would log an exception, and its text may quote the record."""

    message: str
    retryable: bool


def estimated_tokens(case: Case) -> int:
    """From lengths alone, as tokenising is work for the model's thread."""
    characters = sum(map(len, case.documents))
    read = len(case.claim) // 4 + min(characters // 4, _TOKENS_PER_TEXT)
    return read * (len(case.questions) or _TYPICAL_QUESTIONS) + characters // 200


def _batch_tokens(batch: list[Work]) -> int:
    return sum(estimated_tokens(work.case) for work in batch)


@lru_cache(maxsize=2)  # the bundle being served and, during a rollout, the other one
def _load(name: str, plan: Plan) -> Callable[[Sequence[Case]], Sequence[Any]]:
    from precofact.answering.explainer import Explainer
    from precofact.models.members import load_member

    recipe = plan.bundle.recipe
    if name != READER:
        return load_member(recipe.members[name], recipe.features, plan.fast)
    explainer = Explainer(recipe, plan.fast)
    answers = plan.answers or plan.bundle.needs_answers
    explainer.load_models(answers)
    return partial(explainer, answers=answers)


class Stage:
    def __init__(self, name: str, plan: Plan, threads: int) -> None:
        import torch

        torch.set_num_threads(threads)
        self._name = name
        _load(name, plan)
        # A huge record runs in a lane of its own, so that the others need not wait for it.
        self._usual_lane, self._huge_lane = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._batch_size = metrics.Histogram(
            "precofact_batch_records", "Records in a batch.", [1, 2, 4, 8, 16, 32, 64]
        )
        self._seconds = metrics.Histogram(
            "precofact_stage_seconds", "Time for a batch.", [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]
        )

    async def ready(self) -> None:
        """A replica takes calls only once its models have loaded."""

    async def run(self, work: Work) -> Any:
        if estimated_tokens(work.case) <= BATCH_TOKENS:
            return await self._batched(work)
        return (await asyncio.wrap_future(self._huge_lane.submit(self._compute, [work])))[0]

    @serve.batch(
        max_batch_size=BATCH_TOKENS, batch_wait_timeout_s=0.005, batch_size_fn=_batch_tokens
    )
    async def _batched(self, batch: list[Work]) -> list[Any]:
        return await asyncio.wrap_future(self._usual_lane.submit(self._compute, batch))

    def _compute(self, batch: list[Work]) -> list[Any]:
        plan, started = batch[0].plan, time.perf_counter()
        failure = None
        if all(work.plan == plan for work in batch):
            try:
                results = _load(self._name, plan)([work.case for work in batch])
            except PrecofactError as error:  # an endpoint or a store is down
                failure = Failure(str(error), retryable=True)
            except Exception as error:
                failure = Failure(f"{self._name} raised {type(error).__name__}", retryable=False)
            else:
                self._batch_size.observe(len(batch))
                self._seconds.observe(time.perf_counter() - started)
                return list(results)
        if len(batch) == 1:
            return [failure]
        return [self._compute([work])[0] for work in batch]  # one record must not fail the rest
