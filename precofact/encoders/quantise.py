"""`--fast` on a CPU: int8 products, except in the layers that cannot take them.

Weights have a scale for each output, and activations one for each token, so a row's result
does not depend on its batch.
"""

import os
import re

import torch
from torch import Tensor, nn

from precofact.encoders.linear import PackedLinear, linear_layers

# The feed-forward block's way back down reads a few activations that are hundreds of times the
# rest, and rounding to 8 bits erases the rest. Heads are too small to be worth any error.
_NEEDS_FLOAT = re.compile(r"(?<!attention)\.output\.dense$|\.wo$|^(classifier|pooler|qa_outputs)")


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear, largest_weight: int) -> None:
        super().__init__()
        rounded, scale = _to_int8(linear.weight.detach(), largest_weight)
        self.weight = torch.ops.onednn.qlinear_prepack(rounded, None)
        self.scale, self.zero = scale.flatten(), torch.zeros(len(scale), dtype=torch.long)
        self.bias = torch.zeros(()) if linear.bias is None else linear.bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        rounded, scale = _to_int8(x.reshape(-1, x.shape[-1]))
        unsigned = rounded.view(torch.uint8).bitwise_xor_(128)  # the kernel's own input type
        product = torch.ops.onednn.qlinear_pointwise(
            unsigned,
            1.0,
            128,
            self.weight,
            self.scale,
            self.zero,
            None,
            1.0,
            0,
            x.dtype,
            "none",
            [],
            "",
        )
        return torch.addcmul(self.bias, product, scale, out=product).unflatten(0, x.shape[:-1])


def _to_int8(rows: Tensor, largest: int = 127) -> tuple[Tensor, Tensor]:
    scale = rows.abs().amax(1, keepdim=True).clamp_min_(1e-12) / largest
    return (rows / scale).round_().to(torch.int8), scale


def quantise_linears(model: nn.Module) -> None:
    # Without VNNI the kernel adds pairs of products in 16 bits, which only 7-bit weights fit. And
    # on a small layer it then gains less than rounding the activations costs.
    has_vnni = _has("vnni", torch.cpu._is_vnni_supported())
    largest_weight, fewest_weights = (127, 0) if has_vnni else (63, 2**18)
    has_bf16 = _has("bf16", torch.cpu._is_avx512_bf16_supported())
    for name, linear in linear_layers(model).items():
        if not _NEEDS_FLOAT.search(name) and linear.weight.numel() >= fewest_weights:
            model.set_submodule(name, Int8Linear(linear, largest_weight))
        elif has_bf16 and linear.out_features > 3:
            model.set_submodule(name, PackedLinear(linear, torch.bfloat16))


def _has(feature: str, in_processor: bool) -> bool:
    """oneDNN can be held to fewer instructions than the processor has."""
    cap = os.environ.get("ONEDNN_MAX_CPU_ISA", "").lower()
    return in_processor and (cap in ("", "all", "default") or feature in cap or "amx" in cap)
