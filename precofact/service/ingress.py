"""The deployment behind the routes: admits a request, and walks it through the stages."""

import asyncio
from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI, HTTPException
from ray import serve
from ray.exceptions import RayError
from ray.serve import metrics
from ray.serve.context import _get_global_client
from ray.serve.exceptions import RayServeException
from ray.serve.handle import DeploymentHandle

from precofact.records import Case, Record, Verdict
from precofact.service import access
from precofact.service.api import build_api
from precofact.service.guards import RETRY_AFTER
from precofact.service.settings import READER, ServiceSettings
from precofact.service.stages import Failure, Plan, Work
from precofact.verdicts import make_verdict

_READY_SECONDS = 3


@serve.ingress()
class Ingress:
    def __init__(
        self,
        plan: Plan,
        settings: ServiceSettings,
        key_digest: bytes | None,
        stages: dict[str, DeploymentHandle],
    ) -> None:
        self.plan, self.settings, self._stages = plan, settings, stages
        self.key_digest = key_digest or access.key_digest()
        # Checked here, where every way of starting the application has to pass.
        host = _get_global_client().http_config.host
        access.check_exposure(host, self.key_digest, settings.allow_unauthenticated)
        self._pending = 0
        self._verdicts = metrics.Counter(
            "precofact_verdicts", "Verdicts given.", ("label", "needs_review")
        )

    def __serve_build_asgi_app__(self) -> FastAPI:
        return build_api(self)

    async def ready(self) -> bool:
        try:
            async with asyncio.timeout(_READY_SECONDS):
                await asyncio.gather(*(stage.ready.remote() for stage in self._stages.values()))
        except (TimeoutError, RayError, RayServeException):
            return False
        return True

    async def verify(self, records: Sequence[Record]) -> list[Verdict]:
        if self._pending + len(records) > self.settings.max_pending_records:
            raise HTTPException(429, "too many records are waiting", RETRY_AFTER)
        self._pending += len(records)
        tasks = [
            asyncio.create_task(self._verify(record.numbered(number)))
            for number, record in enumerate(records, 1)
        ]
        try:
            async with asyncio.timeout(self.settings.deadline_seconds):
                return await asyncio.gather(*tasks)
        except TimeoutError:
            raise HTTPException(504, "the deadline passed", RETRY_AFTER) from None
        finally:
            self._pending -= len(records)
            for task in tasks:
                task.cancel()

    async def _verify(self, record: Record) -> Verdict:
        bundle, case = self.plan.bundle, Case.of(record)
        explaining = asyncio.create_task(self._call(READER, case))

        async def ask(name: str) -> Any:
            # A member that reads only the text runs beside the reader.
            needs_answers = bundle.members[name].needs_answers
            return await self._call(name, (await explaining).case if needs_answers else case)

        explanation, *given = await asyncio.gather(explaining, *map(ask, bundle.members))
        opinions = dict(zip(bundle.members, given, strict=True))
        verdict = make_verdict(record, explanation, opinions, bundle.ensemble, self.plan.answers)
        self._verdicts.inc(
            tags={"label": str(verdict.label), "needs_review": str(verdict.needs_review)}
        )
        return verdict

    async def _call(self, name: str, case: Case) -> Any:
        response = self._stages[name].run.remote(Work(self.plan, case))
        try:
            result = await response
        except asyncio.CancelledError:
            response.cancel()  # so that it leaves the replica's queue too
            raise
        except (RayError, RayServeException):
            raise HTTPException(503, f"{name} is being replaced", RETRY_AFTER) from None
        if isinstance(result, Failure):
            if result.retryable:
                raise HTTPException(503, result.message, RETRY_AFTER)
            raise HTTPException(500, result.message)
        return result
