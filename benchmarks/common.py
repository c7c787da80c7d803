"""What the benchmarks share. docs/benchmarks.md says what goes in the data folder."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import requests

from precofact.io.rows.reading import RecordReader
from precofact.pipeline.flow import answer_stages
from precofact.pipeline.stage import load_stages
from precofact.schema.cases import Case

DATA = Path(os.environ.get("PRECOFACT_DATA", Path(__file__).parents[2] / "shared/data"))
CASES = DATA.parent / "cases"
FACTIFY = "factify5wqa/test_winner.json.gz"
SMALL_MODEL = "cross-encoder/nli-deberta-v3-xsmall"


def records(name):
    return list(RecordReader().records(str(DATA / name)))


def evenly(items, count, key=None):
    """`count` items at even steps, along `key` if there is one."""
    ordered = sorted(items, key=key) if key else items
    return [ordered[int(at)] for at in (np.arange(count) + 0.5) * len(ordered) / count]


def balanced(rows, count):
    """`count` rows of each label that occurs."""
    labels = sorted({row.label for row in rows})
    return [row for label in labels for row in evenly([r for r in rows if r.label == label], count)]


def answered(recipe, rows):
    """Each record's case, with the reader's answers."""
    return load_stages(answer_stages(recipe, compared=False))([Case.of(row) for row in rows])


def factify_sample(count):
    """Cost has a long tail, so sample along it."""
    return evenly(records(FACTIFY), count, lambda r: len(r.question) * len(r.evidence))


def report(name, **figures):
    shown = (f"{k}={v:.4g}" if isinstance(v, float) else f"{k}={v}" for k, v in figures.items())
    print(f"{name}: {', '.join(shown)}", flush=True)


@contextmanager
def timed():
    clock, started = SimpleNamespace(), time.perf_counter()
    yield clock
    clock.seconds = time.perf_counter() - started


def start(*arguments, **options):
    return psutil.Popen([sys.executable, "-m", "precofact.cli", *map(str, arguments)], **options)


@contextmanager
def served(port, *options):
    def ready():
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/health").ok

    server = start("serve", "--port", port, *options)
    try:
        while not ready() and server.poll() is None:
            time.sleep(1)
        yield server
    finally:
        server.send_signal(signal.SIGINT)
        server.wait()


def memory_gb(process):
    """Resident memory of the process itself, and of the largest among those it started."""
    largest = 0
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            largest = max(largest, child.memory_info().rss)
    return np.array([process.memory_info().rss, largest]) / 1e9


def run(*arguments):
    """Run the command line as a user would. Returns its time and its peak memory."""
    peak = np.zeros(2)
    with timed() as clock:
        process = start(*arguments)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = np.maximum(peak, memory_gb(process))
            time.sleep(0.5)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return {"seconds": clock.seconds, "driver_gb": peak[0], "largest_worker_gb": peak[1]}
