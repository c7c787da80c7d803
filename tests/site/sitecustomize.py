"""Runs first in each process that a test starts. There are hundreds, and most of them do little
but import, of which the garbage collector takes a quarter."""

import atexit
import gc

gc.set_threshold(200_000)
atexit.register(gc.freeze)
