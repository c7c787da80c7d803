"""Runs the loop in this process, as a group of one."""

import os
import sys
from collections.abc import Callable

import torch.distributed as dist

from precofact.models.encoders.devices import choose_device
from precofact.schema import spec
from precofact.schema.errors import PrecofactError
from precofact.training.job import Event, TrainingJob
from precofact.training.loop import fit


def check_single(settings: spec.Training) -> None:
    if settings.workers > 1:
        raise PrecofactError("without Ray there is one worker: add --set training.workers=1")
    if settings.gpu and (chosen := choose_device()).device.type != "cuda":
        raise PrecofactError(
            f"the recipe asks for a GPU, but {chosen.reason}: --set training.gpu=false"
        )


def join_group_of_one(gpu: bool) -> None:
    """It lasts as long as the process: DeepSpeed keeps handles to the first group it sees."""
    if not dist.is_initialized():
        os.environ.update(RANK="0", LOCAL_RANK="0", WORLD_SIZE="1")
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
        dist.init_process_group(
            "nccl" if gpu else "gloo", store=dist.HashStore(), rank=0, world_size=1
        )


def fit_single(job: TrainingJob, on_event: Callable[[Event], None]) -> None:
    join_group_of_one(job.settings.gpu)
    fit(job, on_event)
