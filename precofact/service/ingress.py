"""The deployment behind the routes: admits a request, and walks it through the stages."""

import asyncio
from collections.abc import Sequence
from typing import Any, TypeVar

from fastapi import FastAPI, HTTPException
from ray import serve
from ray.exceptions import RayError
from ray.serve import metrics
from ray.serve.context import _get_global_client
from ray.serve.exceptions import RayServeException
from ray.serve.handle import DeploymentHandle

from precofact.schema.cases import Case, TextCase
from precofact.schema.checked import CheckedText
from precofact.schema.records import Record
from precofact.schema.texts import TextRecord
from precofact.schema.verdicts import Verdict
from precofact.service import access
from precofact.service.api import build_api
from precofact.service.cost import Room
from precofact.service.guards import RETRY_AFTER
from precofact.service.plan import Plan
from precofact.service.replica import Failure, Step, Work
from precofact.service.settings import ServiceSettings

_READY_SECONDS = 3
Each = TypeVar("Each", Case, TextCase)


@serve.ingress()
class Ingress:
    def __init__(
        self,
        plan: Plan,
        settings: ServiceSettings,
        key_digest: bytes | None,
        deployments: dict[str, DeploymentHandle],
    ) -> None:
        self.plan, self.settings, self._deployments = plan, settings, deployments
        self.key_digest = key_digest or access.key_digest()
        # Checked here, where every way of starting the application has to pass.
        host = _get_global_client().http_config.host
        access.check_exposure(host, self.key_digest, settings.allow_unauthenticated)
        self._room = Room(settings.max_pending_records)
        self._verdicts = metrics.Counter(
            "precofact_verdicts", "Verdicts given.", ("label", "needs_review")
        )
        self._texts = metrics.Counter("precofact_texts", "Texts checked.", ("supported",))
        self._routes = {texts: [name for name, _ in plan.route(texts)] for texts in (False, True)}

    def __serve_build_asgi_app__(self) -> FastAPI:
        return build_api(self)

    async def ready(self) -> bool:
        try:
            async with asyncio.timeout(_READY_SECONDS):
                await asyncio.gather(*(each.ready.remote() for each in self._deployments.values()))
        except (TimeoutError, RayError, RayServeException):
            return False
        return True

    async def verify(self, records: Sequence[Record]) -> list[Verdict]:
        cases = [Case.of(record.numbered(number)) for number, record in enumerate(records, 1)]
        verdicts = [case.verdict for case in await self._run(cases) if case.verdict]
        for verdict in verdicts:
            tags = {"label": str(verdict.label), "needs_review": str(verdict.needs_review)}
            self._verdicts.inc(tags=tags)
        return verdicts

    async def check(self, record: TextRecord, part: tuple[int, int]) -> CheckedText:
        [case] = await self._run([TextCase(record.numbered(1), part)])
        self._texts.inc(tags={"supported": str(case.result.supported)})
        return case.result

    async def _run(self, cases: Sequence[Each]) -> list[Each]:
        with self._room.admitted(cases) as large:
            tasks = [asyncio.create_task(self._walk(case, large)) for case in cases]
            try:
                async with asyncio.timeout(self.settings.deadline_seconds):
                    return await asyncio.gather(*tasks)
            except TimeoutError:
                raise HTTPException(504, "the deadline passed", RETRY_AFTER) from None
            finally:
                for task in tasks:
                    task.cancel()

    async def _walk(self, case: Each, large: bool) -> Each:
        texts = isinstance(case, TextCase)
        for number, name in enumerate(self._routes[texts]):
            case = await self._call(name, Work(Step(self.plan, texts, number), case, large))
        return case

    async def _call(self, name: str, work: Work) -> Any:
        response = self._deployments[name].run.remote(work)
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
