"""Stops a long piece of work when something that it depends on is lost."""

import _thread
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from precofact.schema.errors import PrecofactError


@contextmanager
def watched(check: Callable[[], None], seconds: float) -> Iterator[None]:
    """Calls `check` every so often. An error that it raises ends the block, as Ctrl-C would.

    Only the main thread can be interrupted. Any other gets the error when its block ends.
    """
    finished, ending = threading.Event(), threading.Lock()
    faults: list[PrecofactError] = []
    in_main = threading.current_thread() is threading.main_thread()

    def watch() -> None:
        try:
            while not finished.wait(seconds):
                check()
        except PrecofactError as error:
            with ending:
                if not finished.is_set():
                    faults.append(error)
                    if in_main:
                        _thread.interrupt_main()

    threading.Thread(target=watch, daemon=True).start()
    try:
        try:
            yield
        finally:
            with ending:
                finished.set()
    except KeyboardInterrupt:
        if not faults:
            raise
    if faults:
        raise faults[0]
