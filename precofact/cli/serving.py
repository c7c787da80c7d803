"""`precofact serve`."""

from typing import Annotated

from typer import Option

from precofact.cli import options as o


def serve(
    model: o.Model = None,
    host: Annotated[str, Option(help="Beyond loopback, set PRECOFACT_API_KEY.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535)] = 8000,
    overrides: o.Overrides = None,
    index: o.Index = None,
    no_answers: o.NoAnswers = False,
    fast: o.Fast = False,
    allow_unauthenticated: Annotated[
        bool, Option("--allow-unauthenticated", help="Listen beyond loopback with no key.")
    ] = False,
) -> None:
    """Serve the HTTP API and the web page until Ctrl-C."""
    from precofact.io import storage
    from precofact.service.launch import serve_until_stopped
    from precofact.service.settings import ServiceSettings

    settings = ServiceSettings(
        model=model,
        overrides=overrides or [],
        index=index and storage.absolute(index),
        answers=not no_answers,
        fast=fast,
        allow_unauthenticated=allow_unauthenticated,
    )
    serve_until_stopped(settings, host, port)
