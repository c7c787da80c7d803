"""Keeps Python's garbage collector out of start-up."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """torch and transformers make a million lasting objects, which it would walk over and over."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # which moves them to the oldest generation, without a walk
            gc.freeze()
            gc.unfreeze()
        if was_running:
            gc.enable()
