"""The routes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Generic, Protocol, TypeVar

from fastapi import Body, Depends, FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from precofact.language.intake import MAX_CLAIMS, Text
from precofact.schema import records
from precofact.schema.checked import CheckedText
from precofact.schema.records import OpenRecord, Record
from precofact.schema.texts import MAX_TEXT_CHARACTERS
from precofact.schema.verdicts import Verdict
from precofact.service.guards import RETRY_AFTER, Guards
from precofact.service.metrics import exposition
from precofact.service.plan import Plan
from precofact.service.settings import MAX_BATCH_RECORDS, MAX_BODY_BYTES, ServiceSettings
from precofact.service.uploads import Commenting, ReadDocument, Role, Uploads
from precofact.version import __version__

Each = TypeVar("Each", bound=Record)
_PAGE = Path(__file__).parent / "page"
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cache-Control": "no-cache",
}
_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_EXAMPLE = {
    "claim": "The Harwick bridge opened in 1987.",
    "evidence": "Work on the Harwick bridge began in 1987. It opened to traffic in 1991.",
    "question": ["When did the Harwick bridge open?"],
}
_TEXT_EXAMPLE = {
    "text": "Good question! The Harwick bridge opened in 1987.",
    "evidence": [_EXAMPLE["evidence"]],
    "prompt": "When did the Harwick bridge open?",
}


class Service(Protocol):
    plan: Plan
    settings: ServiceSettings
    key_digest: bytes | None

    async def ready(self) -> bool: ...

    async def verify(self, records: Sequence[Record]) -> list[Verdict]: ...

    async def check(self, record: Text, part: tuple[int, int]) -> CheckedText: ...


class _PageFiles(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        """A browser must ask for each module again, or after an upgrade it would mix versions."""
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


class Batch(BaseModel, Generic[Each]):
    records: list[Each] = Field(max_length=MAX_BATCH_RECORDS)


class Verdicts(BaseModel):
    records: list[Verdict]


class Problem(BaseModel):
    detail: str


class Health(BaseModel):
    status: str


class Info(BaseModel):
    version: str
    members: dict[str, str] = Field(description="The kind of each one that the verdict uses.")
    data: dict[str, Any] = Field(description="Fingerprints of what the bundle was trained on.")
    review_below: float
    answers: bool
    fast: bool
    index: bool = Field(description="Whether evidence is found for what comes without any.")
    limits: dict[str, int]


def _problems(meanings: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": text} for status, text in meanings.items()}


_REFUSALS = _problems(
    {
        400: "The body cannot be read.",
        401: "The key is missing or wrong.",
        408: "The body arrived too slowly.",
        413: "The body is over 8 MB.",
        429: "Overloaded; see Retry-After.",
        503: "A model is unavailable; see Retry-After.",
        504: "The deadline passed; see Retry-After.",
    }
)
_UNREADABLE: dict[int | str, dict[str, Any]] = {422: {"description": "`detail` gives the cause."}}
_FILE = {"requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string"}}}}}


async def _invalid(_: Request, error: Any) -> JSONResponse:
    def printable(part: str | int) -> str | int:
        return part if isinstance(part, int) else part.encode(errors="replace").decode()

    # FastAPI's own handler echoes the input, which may be megabytes of someone's text.
    faults = [
        {
            "loc": list(map(printable, fault["loc"])),
            "msg": printable(fault["msg"]),
            "type": fault["type"],
        }
        for fault in error.errors()
    ]
    return JSONResponse({"detail": faults}, 422)


def build_api(service: Service) -> FastAPI:
    settings, bundle = service.settings, service.plan.bundle
    api = FastAPI(title="precofact", version=__version__, redoc_url=None)
    api.add_middleware(Guards, service.key_digest, settings.deadline_seconds)
    api.add_exception_handler(RequestValidationError, _invalid)
    # `Guards` checks the key before the body is read; this only puts it in the OpenAPI document.
    keyed: dict[str, Any] = {
        "dependencies": [Depends(HTTPBearer(auto_error=False))] * bool(service.key_digest)
    }

    uploads = Uploads()
    claim: Any = OpenRecord if settings.index else Record
    batch_of: Any = Batch[claim]

    @api.post("/v1/verify", responses=_REFUSALS, **keyed)
    async def verify(record: Annotated[claim, Body(examples=[_EXAMPLE])]) -> Verdict:
        """The verdict on one claim."""
        return (await service.verify([record]))[0]

    @api.post("/v1/verify/batch", responses=_REFUSALS, **keyed)
    async def verify_batch(
        batch: Annotated[batch_of, Body(examples=[{"records": [_EXAMPLE]}])],
    ) -> Verdicts:
        """The verdicts on up to 64 claims, in order."""
        return Verdicts(records=await service.verify(batch.records))

    @api.post("/v1/check", responses=_REFUSALS, **keyed)
    async def check(
        record: Annotated[Text, Body(examples=[_TEXT_EXAMPLE])],
        start: Annotated[int, Query(ge=0, le=MAX_TEXT_CHARACTERS)] = 0,
        end: Annotated[int, Query(ge=0, le=2 * MAX_TEXT_CHARACTERS)] = MAX_TEXT_CHARACTERS,
    ) -> CheckedText:
        """Which words of a whole text its evidence does not support.

        With `start` and `end`, only the claims that begin between them are checked.
        """
        return await service.check(record, (start, end))

    @api.post("/v1/documents", responses=_REFUSALS | _UNREADABLE, openapi_extra=_FILE, **keyed)
    async def documents(
        name: Annotated[str, Query(max_length=255, description="Its ending gives the format.")],
        request: Request,
        role: Annotated[Role, Query(description="A source's tables become sentences.")] = "draft",
    ) -> ReadDocument:
        """The text of the file that is the body. Nothing is stored, and `name` is never opened."""
        return await uploads.read(name, await request.body(), role)

    @api.post("/v1/comments", include_in_schema=False)  # the page's own, and so not promised
    async def comments(asked: Commenting) -> Response:
        return Response(await uploads.comment(asked), media_type=_WORD)

    @api.get("/v1/info", responses={401: _REFUSALS[401]}, **keyed)
    async def info() -> Info:
        return Info(
            version=api.version,
            members={name: member.kind for name, member in bundle.members.items()},
            data=bundle.data,
            review_below=bundle.ensemble.review_below,
            answers=settings.answers,
            fast=settings.fast,
            index=bool(settings.index),
            limits={
                "body_bytes": MAX_BODY_BYTES,
                "batch_records": MAX_BATCH_RECORDS,
                "claim_characters": records.MAX_CLAIM_CHARACTERS,
                "evidence_characters": records.MAX_EVIDENCE_CHARACTERS,
                "questions": records.MAX_QUESTIONS,
                "text_characters": MAX_TEXT_CHARACTERS,
                "text_claims": MAX_CLAIMS,
            },
        )

    @api.get("/health", responses={503: _REFUSALS[503]})
    async def health() -> Health:
        """Ready only while every model has a replica that answers."""
        if not await service.ready():
            raise HTTPException(503, "the models are not ready", RETRY_AFTER)
        return Health(status="ready")

    @api.get("/metrics", response_class=PlainTextResponse, responses={401: _REFUSALS[401]}, **keyed)
    def metrics() -> PlainTextResponse:
        """In Prometheus's format."""
        return PlainTextResponse(exposition())

    @api.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html", headers=_PAGE_HEADERS)

    api.mount("/page", _PageFiles(directory=_PAGE))
    return api
