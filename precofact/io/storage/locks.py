"""Keeps two runs out of one folder, without a killed run locking it for ever."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import filelock

from precofact.io import storage
from precofact.io.watch import watched
from precofact.schema.errors import PrecofactError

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


class _Lease:
    """S3 has no locks. The holder keeps rewriting an object; one that stands still is stale."""

    def __init__(self, folder: str) -> None:
        self._folder, self._path, self._holder = folder, f"{folder}/.lock", uuid.uuid4().hex
        self._writing, self._released = threading.Lock(), False

    def _current(self) -> str | None:
        try:
            return storage.read_json(self._path)
        except FileNotFoundError:
            return None

    def _is_anothers(self) -> bool:
        return not (self._current() or self._holder).startswith(self._holder)

    def _write(self) -> None:
        storage.write_json(self._path, f"{self._holder} {time.time()}")

    def take(self) -> None:
        if (seen := self._current()) is not None:
            time.sleep(3 * HEARTBEAT_SECONDS)
            if self._current() not in (seen, None):
                raise _busy(self._folder)
        self._write()
        time.sleep(HEARTBEAT_SECONDS / 4)  # of two runs that start together, the later writer stays
        if self._is_anothers():
            raise _busy(self._folder)

    def renew(self) -> None:
        lost = False
        with self._writing, suppress(PrecofactError, OSError):  # the next beat tries again
            if not self._released and not (lost := self._is_anothers()):
                self._write()
        if lost:
            raise PrecofactError(
                f"another run took over {self._folder} while this one was stalled, so it stops"
            )

    def release(self) -> None:
        with self._writing:
            self._released = True
            if not self._is_anothers():
                storage.remove(self._path)


@contextmanager
def _lease(folder: str) -> Iterator[None]:
    lease = _Lease(folder)
    lease.take()
    try:
        with watched(lease.renew, HEARTBEAT_SECONDS):
            yield
    finally:
        lease.release()
