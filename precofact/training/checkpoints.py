"""Checkpoints by step, on any storage. One counts only once its `state.json` is written."""

import re
import tempfile
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
import torch.distributed as dist
from pydantic import BaseModel

from precofact.io import storage
from precofact.schema import spec
from precofact.schema.errors import PrecofactError
from precofact.training.engine import failing_together, trained_weights
from precofact.training.job import History

_TAG = "deepspeed"
_RANK = re.compile(r"zero_pp_rank_(\d+)_")


class Sharding(BaseModel):
    """DeepSpeed's optimizer state loads only into the layout that it was saved from."""

    workers: int
    zero_stage: int
    offload: bool

    @classmethod
    def of(cls, settings: spec.Training) -> "Sharding":
        return cls.model_validate(settings, from_attributes=True)


class State(BaseModel):
    history: History
    sharding: Sharding


def save_weights(engine: Any, path: str) -> None:
    weights = trained_weights(engine)
    with failing_together():
        if dist.get_rank() == 0:
            storage.write_bytes(path, safetensors.torch.save(weights))


def load_weights(model: torch.nn.Module, path: str) -> None:
    with storage.open_file(path) as file:
        weights = safetensors.torch.load(file.read())
    if weights.keys() != {name for name, p in model.named_parameters() if p.requires_grad}:
        raise PrecofactError(f"{path} holds another model's weights")
    model.load_state_dict(weights, strict=False)


class Checkpoints:
    def __init__(self, folder: str) -> None:
        self.folder = f"{folder}/checkpoints"

    def at(self, step: int) -> str:
        return f"{self.folder}/step-{step:08}"

    def best_at(self, step: int) -> str:
        return f"{self.folder}/best-{step:08}.safetensors"

    def latest(self) -> State | None:
        for name in reversed(storage.list_names(self.folder)):
            if name.startswith("step-") and storage.exists(f"{self.folder}/{name}/state.json"):
                return State.model_validate(storage.read_json(f"{self.folder}/{name}/state.json"))
        return None

    def save(self, engine: Any, state: State) -> None:
        history = state.history
        folder = self.at(history.step)
        with tempfile.TemporaryDirectory() as local:
            engine.save_checkpoint(local, _TAG, save_latest=False, exclude_frozen_parameters=True)
            with failing_together():
                storage.copy_folder(local, folder)
        save_weights(engine, f"{folder}/weights.safetensors")
        with failing_together():
            if dist.get_rank() == 0:
                storage.write_text(f"{folder}/state.json", state.model_dump_json())
                needed = {folder, self.best_at(history.best_step) if history.validations else ""}
                for name in storage.list_names(self.folder):
                    if f"{self.folder}/{name}" not in needed:
                        storage.remove(f"{self.folder}/{name}")

    def load_optimizer(self, engine: Any, step: int) -> None:
        saved = f"{self.at(step)}/{_TAG}"
        with tempfile.TemporaryDirectory() as local:
            with failing_together():
                Path(local, _TAG).mkdir()
                for name in storage.list_files(saved):
                    if (owner := _RANK.search(name)) and int(owner[1]) != dist.get_rank():
                        Path(local, _TAG, name).touch()  # DeepSpeed only checks that it is there
                    else:
                        storage.copy_file(f"{saved}/{name}", f"{local}/{_TAG}/{name}")
            engine.load_checkpoint(local, _TAG, load_module_strict=False)
