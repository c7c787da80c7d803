"""Keeps two runs out of one folder, without a killed run locking it for ever."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import filelock

from precofact import storage
from precofact.errors import PrecofactError

HEARTBEAT_SECONDS = 4.0


def exclusive(folder: str) -> AbstractContextManager[None]:
    return _lease(folder) if storage.is_remote(folder) else _file_lock(folder)


def _busy(folder: str) -> PrecofactError:
    return PrecofactError(f"another run is using {folder}; wait for it, or choose another output")


@contextmanager
def _file_lock(folder: str) -> Iterator[None]:
    lock = filelock.FileLock(Path(folder) / ".lock", blocking=False)
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise _busy(folder) from None
    except OSError as error:
        raise PrecofactError(f"cannot write {folder}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _lease(folder: str) -> Iterator[None]:
    """S3 has no locks. The holder keeps rewriting an object; one that stands still is stale."""
    path = f"{folder}/.lock"

    def current() -> str | None:
        return storage.read_json(path) if storage.exists(path) else None

    def renew() -> str:
        storage.write_json(path, beat := uuid.uuid4().hex)
        return beat

    def keep_renewing() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            with suppress(PrecofactError):  # the next beat tries again
                renew()

    if (seen := current()) is not None:
        time.sleep(3 * HEARTBEAT_SECONDS)
        if current() not in (seen, None):
            raise _busy(folder)
    mine = renew()
    time.sleep(HEARTBEAT_SECONDS / 4)  # of two runs that start together, the later writer stays
    if current() != mine:
        raise _busy(folder)
    finished = threading.Event()
    heartbeat = threading.Thread(target=keep_renewing, daemon=True)
    heartbeat.start()
    try:
        yield
    finally:
        finished.set()
        heartbeat.join()
        storage.remove(path)
