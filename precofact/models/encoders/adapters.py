"""An adapter: what training changed in a checkpoint, in one small file.

For a linear layer NAME it holds `NAME.up` and `NAME.down`, whose product is added to the weight.
Any other tensor takes the place of the parameter of its name.
"""

from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from precofact.models.encoders.hub import model_folder
from precofact.schema.errors import PrecofactError

ADAPTER_FILE = "adapter.safetensors"
Adapter = dict[str, torch.Tensor]


def read_adapter(name: str) -> Adapter:
    try:
        return safetensors.torch.load_file(Path(model_folder(name), ADAPTER_FILE))
    except (OSError, safetensors.SafetensorError) as error:
        raise PrecofactError(f"cannot load the adapter {name}: {error}") from error


@torch.no_grad()
def apply_adapter(model: Any, name: str) -> None:
    """Merges it into the weights, so that it costs nothing afterwards."""
    adapter = {key: tensor.float() for key, tensor in read_adapter(name).items()}
    try:
        for key, tensor in adapter.items():
            layer, _, part = key.rpartition(".")
            if part == "up":
                model.get_parameter(f"{layer}.weight").addmm_(tensor, adapter[f"{layer}.down"])
            elif part != "down":
                model.get_parameter(key).copy_(tensor)
    except (AttributeError, KeyError, RuntimeError):
        raise PrecofactError(
            f"the adapter {name} was made for another model; set the key `adapter` to null"
        ) from None


def write_adapter(adapter: Adapter, earlier: Adapter, folder: str) -> None:
    """One that does what `earlier` and then `adapter` do. Their ranks add up."""
    both = earlier | adapter
    for key in earlier.keys() & adapter.keys():
        if key.endswith((".up", ".down")):
            both[key] = torch.cat([earlier[key].float(), adapter[key]], int(key.endswith(".up")))
    halves = {key: tensor.detach().half().contiguous() for key, tensor in both.items()}
    safetensors.torch.save_file(halves, Path(folder, ADAPTER_FILE))
