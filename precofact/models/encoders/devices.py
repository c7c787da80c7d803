"""Which device the models run on, and why."""

import os
import platform
import shutil
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch

from precofact.io.progress import log
from precofact.schema.errors import PrecofactError


@dataclass(frozen=True)
class Choice:
    device: torch.device
    reason: str
    wasted_gpu: bool = False  # there is one, and it is out of use by a fault and not by choice

    def __str__(self) -> str:
        return f"{'GPU' if self.device.type == 'cuda' else 'CPU'}: {self.reason}"


def has_nvidia_driver() -> bool:
    return bool(shutil.which("nvidia-smi")) or Path("/proc/driver/nvidia").exists()


def c_compiler() -> str | None:
    """The one that Triton would use."""
    return next(filter(None, map(shutil.which, (os.environ.get("CC", ""), "gcc", "clang"))), None)


def _cuda_fault() -> str | None:
    if not (torch.version.cuda or torch.version.hip):
        return f"torch {torch.__version__} was built without CUDA"
    with warnings.catch_warnings(record=True) as caught:  # how torch tells of too old a driver
        warnings.simplefilter("always")
        if not torch.cuda.is_available():
            return str(caught[0].message) if caught else "torch sees no device through the driver"
        try:  # a build may have no kernels for this card
            torch.ones(2, device="cuda").sum().item()
        except RuntimeError as error:
            return str(error).splitlines()[0]
    return None


def choose_device() -> Choice:
    cpu = torch.device("cpu")
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return Choice(cpu, "CUDA_VISIBLE_DEVICES hides any GPU")
    if (fault := _cuda_fault()) is None:
        return Choice(torch.device("cuda"), torch.cuda.get_device_name())
    if has_nvidia_driver():
        return Choice(cpu, f"this machine's NVIDIA GPU cannot be used: {fault}", wasted_gpu=True)
    if (platform.system(), platform.machine()) == ("Darwin", "arm64"):
        return Choice(cpu, "precofact does not use Apple's GPU")
    return Choice(cpu, "no GPU was found")


@cache
def best_device() -> torch.device:
    """Says which it is, once."""
    chosen = choose_device()
    (log.warning if chosen.wasted_gpu else log.info)("Running on the %s", chosen)
    if chosen.device.type == "cuda" and not c_compiler():
        # torch sends outer products, as in attention with one query, to a kernel that Triton
        # compiles on first use.
        torch.backends.python_native.triton.enabled = False  # type: ignore[attr-defined]
    return chosen.device


def take_resources(threads: int, gpu: bool) -> None:
    """For a cluster's worker, whose log nobody reads: a GPU that it was given must work."""
    torch.set_num_threads(threads)
    if gpu and best_device().type != "cuda":
        raise PrecofactError(
            f"a worker on {platform.node()} was given a GPU, but {choose_device().reason}. "
            "Run `precofact doctor --ray`, or set PRECOFACT_WORKER_GPUS=0"
        )
