"""The command line. Commands import what they need when they run, so `--help` is quick."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

import typer

from precofact.cli import (
    agents,
    checking,
    comparing,
    doctor,
    documents,
    evaluating,
    indexing,
    serving,
    training,
    tuning,
    verifying,
)
from precofact.schema.errors import PrecofactError

_PLAIN: dict[str, Any] = {"no_args_is_help": True, "rich_markup_mode": None}
app = typer.Typer(
    help="Tell whether evidence supports, refutes or is neutral on a claim, and show why.",
    add_completion=False,
    pretty_exceptions_enable=False,
    **_PLAIN,
)
tune = typer.Typer(help="Search for an ensemble, or for a recipe.", **_PLAIN)
app.command()(verifying.verify)
app.command()(checking.check)
app.command()(comparing.compare)
app.command()(documents.read)
app.command()(indexing.index)
app.command()(indexing.search)
app.command()(verifying.convert)
app.command()(evaluating.evaluate)
app.command()(verifying.sample)
app.command()(verifying.features)
app.command()(training.calibrate)
app.command()(training.train)
app.command()(training.distill)
app.command()(training.run)
app.command()(serving.serve)
app.command()(agents.mcp)
app.command()(doctor.doctor)
tune.command()(tuning.ensemble)
tune.command()(tuning.sweep)
app.add_typer(tune, name="tune")


class _BesideProgressBars(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(self.format(record), file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    atexit.register(gc.freeze)  # a last collection would take seconds, and free nothing of use
    gc.set_threshold(*gc.get_threshold()[:2], 200)  # a full one takes half a second
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe's own encoding may lack some letters
        sys.stdout.reconfigure(encoding="utf-8")
    log = logging.getLogger("precofact")
    log.handlers, log.propagate = [_BesideProgressBars()], False
    log.setLevel(logging.INFO)
    # Both clean up as Ctrl-C does. A shell script's `&` starts us with SIGINT ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        app(arguments, prog_name="precofact")
    except (PrecofactError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
