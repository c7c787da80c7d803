"""Progress and notices, on standard error."""

import logging
import sys

from tqdm import tqdm

log = logging.getLogger("precofact")


def progress_bar(title: str, total: int, done: int = 0, unit: str = "rows") -> tqdm:
    # A job's log keeps every redraw, so draw seldom there.
    interval = 0.2 if sys.stderr.isatty() else 20.0
    return tqdm(
        desc=title,
        total=total,
        initial=done,
        unit=f" {unit}",
        mininterval=interval,
        maxinterval=60,
        smoothing=0.05,
    )
