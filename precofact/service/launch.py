"""Runs the application for as long as `precofact serve` does."""

import signal
import socket
from contextlib import suppress

from ray import serve

from precofact.cluster.start import ray_session
from precofact.io.progress import log
from precofact.schema.errors import PrecofactError
from precofact.service import access
from precofact.service.application import build
from precofact.service.plan import Plan
from precofact.service.settings import ServiceSettings

NAME = "precofact"


def _check_port(host: str, port: int) -> None:
    try:
        socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ).close()
    except OSError as error:
        raise PrecofactError(f"cannot listen on {host}:{port}: {error.strerror}") from None


def serve_until_stopped(settings: ServiceSettings, host: str, port: int) -> None:
    # These would all fail later too, but only after Ray had started.
    access.check_exposure(host, access.key_digest(), settings.allow_unauthenticated)
    _check_port(host, port)
    Plan.of(settings)
    with suppress(KeyboardInterrupt), ray_session():
        serve.start(http_options={"host": host, "port": port})
        log.info("Loading the models")
        try:
            serve.run(build(settings.model_dump(exclude_unset=True)), name=NAME)
            log.info("Ready at http://%s:%d (Ctrl-C stops it)", host, port)
            while True:
                signal.pause()
        except RuntimeError as error:  # Serve's account of a replica that could not start
            cause = str(error).strip().splitlines()[-1].rpartition("PrecofactError: ")[2]
            raise PrecofactError(f"the service did not start: {cause}") from error
        finally:
            serve.delete(NAME)  # on a shared cluster it would outlive us
