"""A deployment that runs the stages of one model, in batches, off the event loop."""

import asyncio
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache

from ray import serve
from ray.serve import metrics

from precofact.pipeline.stage import Advance, load_stages
from precofact.schema.cases import Case, TextCase
from precofact.schema.errors import PrecofactError
from precofact.service.cost import BATCH_TOKENS, estimated_tokens
from precofact.service.plan import Plan

_LEAST_PRIORITY = 19  # Ray's workers run at 15, so this gets three tenths of a core that both want
# A model's thread gives up the interpreter at every operation. Beside a thread that is indexing,
# it would wait Python's usual 5 ms each time to get it back.
_SWITCH_SECONDS = 0.0002


@dataclass(frozen=True)
class Step:
    plan: Plan
    texts: bool
    number: int  # on the plan's route


@dataclass(frozen=True)
class Work:
    step: Step
    case: Case | TextCase
    large: bool  # the request that it is part of


@dataclass(frozen=True)
class Failure:
    """Returned, not raised: Serve would log an exception, and its text may quote the record."""

    message: str
    retryable: bool


Outcome = Case | TextCase | Failure


def _batch_tokens(batch: list[Work]) -> int:
    return sum(estimated_tokens(work.case) for work in batch)


_batched = serve.batch(
    max_batch_size=BATCH_TOKENS, batch_wait_timeout_s=0.005, batch_size_fn=_batch_tokens
)


@lru_cache(maxsize=2)  # the bundle being served and, during a rollout, the other one
def _load(name: str, plan: Plan) -> dict[tuple[bool, int], Advance]:
    return {
        (texts, number): load_stages(stages, preload=not texts)
        for texts in (False, True)
        for number, (deployment, stages) in enumerate(plan.route(texts))
        if deployment == name
    }


def _give_way() -> None:
    if sys.platform == "linux":  # elsewhere a priority is the whole process's
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _LEAST_PRIORITY)


class Replica:
    """Small requests, large ones and huge records each have a thread, so none waits for another."""

    def __init__(self, name: str, plan: Plan, threads: int, gpu: bool) -> None:
        from precofact.models.encoders.devices import take_resources

        take_resources(threads, gpu)
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._name = name
        _load(name, plan)
        self._small_lane = ThreadPoolExecutor(1)
        self._large_lane = ThreadPoolExecutor(1, initializer=_give_way)
        self._huge_lane = ThreadPoolExecutor(1, initializer=_give_way)
        self._batch_size = metrics.Histogram(
            "precofact_batch_records", "Records in a batch.", [1, 2, 4, 8, 16, 32, 64]
        )
        self._seconds = metrics.Histogram(
            "precofact_stage_seconds", "Time for a batch.", [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]
        )

    async def ready(self) -> None:
        """A replica takes calls only once its models have loaded."""

    async def run(self, work: Work) -> Outcome:
        if estimated_tokens(work.case) > BATCH_TOKENS:
            return (await asyncio.wrap_future(self._huge_lane.submit(self._compute, [work])))[0]
        return await (self._of_large if work.large else self._of_small)(work)

    @_batched
    async def _of_small(self, batch: list[Work]) -> list[Outcome]:
        return await asyncio.wrap_future(self._small_lane.submit(self._compute, batch))

    @_batched
    async def _of_large(self, batch: list[Work]) -> list[Outcome]:
        return await asyncio.wrap_future(self._large_lane.submit(self._compute, batch))

    def _compute(self, batch: list[Work]) -> list[Outcome]:
        steps = dict.fromkeys(work.step for work in batch)
        done = {
            step: iter(self._advance(step, [work.case for work in batch if work.step == step]))
            for step in steps
        }
        return [next(done[work.step]) for work in batch]

    def _advance(self, step: Step, cases: list[Case | TextCase]) -> list[Outcome]:
        started = time.perf_counter()
        try:
            advanced = _load(self._name, step.plan)[step.texts, step.number](cases)
        except PrecofactError as error:  # an endpoint or a store is down
            failure = Failure(str(error), retryable=True)
        except Exception as error:
            failure = Failure(f"{self._name} raised {type(error).__name__}", retryable=False)
        else:
            self._batch_size.observe(len(cases))
            self._seconds.observe(time.perf_counter() - started)
            return list(advanced)
        if len(cases) == 1:
            return [failure]
        return [self._advance(step, [case])[0] for case in cases]  # one must not fail the rest
