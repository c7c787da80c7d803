"""Joins the Ray cluster that this process is in, or starts a private one on loopback."""

import importlib
import logging
import os
import secrets
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

import ray
from ray._private import ray_constants, services, utils

from precofact.io.progress import log

PRIVATE_LABEL = "precofact-private"  # on a node that no other will ever join
_LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
_RAY_LOGGERS = ["ray", "ray.data", "ray.train", "ray.tune", "ray.serve", "ray.air"]


@contextmanager
def loopback_environment() -> Iterator[dict[str, str]]:
    """Variables under which a Ray node takes the address 127.0.0.1 and calls nothing outside.

    Even with usage statistics off, a head asks the cloud metadata addresses who its provider is,
    unless ~/ray_bootstrap_config.yaml tells it. So it gets a home of its own that has one.
    """
    with tempfile.TemporaryDirectory(prefix="precofact-ray-") as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        yield {
            "HOME": home,
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on every platform: loopback only
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": os.environ.get("RAY_AUTH_TOKEN") or secrets.token_hex(32),
            "GLOO_SOCKET_IFNAME": _LOOPBACK,
            "NCCL_SOCKET_IFNAME": _LOOPBACK,
        }


def _in_cluster() -> bool:
    if address := os.environ.get("RAY_ADDRESS"):  # `ray job submit` sets it
        return address != "local"
    # `ray start` leaves its address in a file, which a crash does not remove.
    return utils.read_ray_address() in services.find_gcs_addresses()


@contextmanager
def ray_session() -> Iterator[None]:
    if ray.is_initialized():
        yield
        return
    quiet: dict[str, object] = {"logging_level": logging.ERROR, "log_to_driver": False}
    on_termination = signal.getsignal(signal.SIGTERM)
    with loopback_environment() as environment:
        if _in_cluster():
            ray.init(address=os.environ.get("RAY_ADDRESS", "auto"), **quiet)
        else:
            _start_private(environment, quiet)
        if callable(on_termination):  # Ray's own handler aborts whatever takes long to clean up
            signal.signal(signal.SIGTERM, on_termination)
        with _noise_to_file() as logs:
            try:
                log.info("Ray's logs: %s", logs)
                yield
            finally:
                ray.shutdown()


def _start_private(environment: dict[str, str], options: dict[str, object]) -> None:
    home = str(Path.home())
    os.environ.update(environment)
    ray_constants.ENABLE_RAY_CLUSTER = False  # Ray read its variable when it was imported
    ray._raylet.Config.initialize("")  # and the mode of authentication too
    try:
        # Workers get the real home back: that is where cloud credentials live.
        runtime_env = {"env_vars": {"HOME": home}}
        ray.init(
            address="local",
            include_dashboard=False,
            runtime_env=runtime_env,
            labels={PRIVATE_LABEL: "true"},
            **options,
        )
    finally:
        os.environ["HOME"] = home


@contextmanager
def _noise_to_file() -> Iterator[str]:
    """Sends Ray's loggers, and what its C++ code prints, to a file. `sys.stderr` stays ours."""
    folder = ray._private.worker._global_node.get_logs_dir_path()
    # Each library gives its logger a console handler on import, so import them all first.
    for name in ("ray.data", "ray.train", "ray.tune"):
        importlib.import_module(name)
    with (
        open(f"{folder}/precofact-driver-{os.getpid()}.log", "a") as file,
        open(os.dup(2), "w", buffering=1, errors="backslashreplace") as console,
        redirect_stderr(console),
    ):
        handler = logging.FileHandler(file.name)
        handler.setFormatter(logging.Formatter("%(asctime)s %(name)s %(levelname)s %(message)s"))
        for name in _RAY_LOGGERS:
            logger = logging.getLogger(name)
            logger.handlers, logger.propagate = [handler], False
        os.dup2(file.fileno(), 2)
        try:
            yield folder
        finally:
            os.dup2(console.fileno(), 2)
