"""`--fast` on a CPU: int8 products, except in the layers that cannot take them.

Weights have a scale for each output, and activations one for each token, so a row's result
does not depend on its batch.
"""

import os
import re

import torch
from torch import Tensor, nn

from precofact.models.encoders.linear import PackedLinear, has_onednn, linear_layers

_DOWN = re.compile(r"(?<!attention)\.output\.dense$|\.wo$")  # the feed-forward block's way back
_HEAD = re.compile(r"^(classifier|pooler|qa_outputs)")  # too small to be worth any error
# Of the 256 levels, the one that means zero. Hardly anything that a GELU gives is under it.
_ZERO, _ZERO_AFTER_GELU = 128, 16


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear, largest_weight: int, zero: int) -> None:
        super().__init__()
        weight = linear.weight.detach()
        self.scale = weight.abs().amax(1).clamp_min_(1e-12) / largest_weight
        rounded = (weight / self.scale[:, None]).round_().to(torch.int8)
        self.weight = torch.ops.onednn.qlinear_prepack(rounded, None)
        self.weight_zero, self.zero = torch.zeros(len(weight), dtype=torch.long), zero
        self.bias = torch.zeros(()) if linear.bias is None else linear.bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        rows, zero = x.reshape(-1, x.shape[-1]).float(), self.zero
        steps = rows.amax(1, keepdim=True) / (255 - zero), rows.amin(1, keepdim=True) / -zero
        step = torch.maximum(*steps).clamp_min_(1e-12)
        levels = torch.addcdiv(torch.tensor(zero + 0.5), rows, step).to(torch.uint8)
        weight, output = (self.weight, self.scale, self.weight_zero, None), (1.0, 0, rows.dtype)
        product = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, zero, *weight, *output, "none", [], ""
        )
        return torch.addcmul(self.bias, product, step, out=product).unflatten(0, x.shape[:-1])


def quantise_linears(model: nn.Module) -> None:
    # Without VNNI the kernel adds pairs of products in 16 bits, which only 7-bit weights fit. And
    # on a small layer it then gains less than rounding the activations costs.
    has_vnni = _has("vnni", torch.cpu._is_vnni_supported())
    largest_weight, fewest_weights = (127, 0) if has_vnni else (63, 2**18)
    # On the way down, most models have a few activations so large that 8 bits erase the rest.
    is_roberta = getattr(getattr(model, "config", None), "model_type", None) == "roberta"
    for name, linear in linear_layers(model).items():
        is_down = bool(_DOWN.search(name))
        needs_float = _HEAD.search(name) or (is_down and not is_roberta)
        if not needs_float and linear.weight.numel() >= fewest_weights:
            zero = _ZERO_AFTER_GELU if is_down else _ZERO
            model.set_submodule(name, Int8Linear(linear, largest_weight, zero))
        elif has_bf16() and linear.out_features > 3:
            model.set_submodule(name, PackedLinear(linear, torch.bfloat16))


def has_bf16() -> bool:
    return has_onednn() and _has("bf16", torch.cpu._is_avx512_bf16_supported())


def in_bf16(device: torch.device, wanted: bool = True) -> torch.autocast:
    """It changes nothing but on a CPU that has bf16."""
    return torch.autocast("cpu", torch.bfloat16, wanted and device.type == "cpu" and has_bf16())


def _has(feature: str, in_processor: bool) -> bool:
    """oneDNN can be held to fewer instructions than the processor has."""
    cap = os.environ.get("ONEDNN_MAX_CPU_ISA", "").lower()
    return in_processor and (cap in ("", "all", "default") or feature in cap or "amx" in cap)
