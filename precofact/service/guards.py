"""What a request must pass before its body is parsed."""

import asyncio

from ray.serve import metrics
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from precofact.service import access
from precofact.service.settings import MAX_BODY_BYTES

RETRY_AFTER = {"Retry-After": "2"}
_OPEN = ("/", "/health", "/docs", "/openapi.json")
_COUNTED = ("/v1/verify", "/v1/verify/batch", "/v1/check", "/v1/documents", "/v1/comments")
_GRACE_SECONDS, _SLOWEST_BYTES_A_SECOND = 10, 2**16  # for a body to arrive
_MOST_HELD_BYTES, _SMALL_BYTES = 2**28, 2**16  # past the first, only small bodies are let in
_TOO_LARGE = f"the body is over {MAX_BODY_BYTES // 2**20} MB"


class Guards:
    def __init__(self, app: ASGIApp, key_digest: bytes | None, deadline: float) -> None:
        self._app, self._key_digest, self._deadline = app, key_digest, deadline
        self._held_bytes = 0
        self._requests = metrics.Counter("precofact_requests", "Requests for work.", ("status",))

    def _refusal(self, headers: Headers) -> HTTPException | None:
        scheme, _, key = headers.get("authorization", "").partition(" ")
        if self._key_digest and not (
            scheme.lower() == "bearer" and access.matches(key, self._key_digest)
        ):
            return HTTPException(
                401, "a valid bearer key is needed", {"WWW-Authenticate": "Bearer"}
            )
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return HTTPException(413, _TOO_LARGE)
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _OPEN or scope["path"].startswith("/page/"):
            await self._app(scope, receive, send)
            return
        received = 0
        started = asyncio.get_running_loop().time()

        async def receive_within_limits() -> Message:  # a chunked body declares no length
            nonlocal received
            allowed = min(_GRACE_SECONDS + received / _SLOWEST_BYTES_A_SECOND, self._deadline)
            try:
                async with asyncio.timeout_at(started + allowed):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "the body took too long to arrive") from None
            size = len(message.get("body", b""))
            received += size
            self._held_bytes += size
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            if received > _SMALL_BYTES and self._held_bytes > _MOST_HELD_BYTES:
                raise HTTPException(429, "too many large requests are waiting", RETRY_AFTER)
            return message

        async def send_counted(message: Message) -> None:
            if message["type"] == "http.response.start" and scope["path"] in _COUNTED:
                self._requests.inc(tags={"status": str(message["status"])})
            await send(message)

        if refusal := self._refusal(Headers(scope=scope)):
            response = JSONResponse(
                {"detail": refusal.detail}, refusal.status_code, refusal.headers
            )
            await response(scope, receive, send_counted)
            return
        try:
            await self._app(scope, receive_within_limits, send_counted)
        finally:
            self._held_bytes -= received
