"""Linear layers on oneDNN, for x86 CPUs.

torch sends fp32 products to MKL, which uses its widest kernels only on Intel processors.
oneDNN ships in the same wheel, picks kernels by instruction set, and can pack weights once.
"""

import os
import platform
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor, nn

_TYPICAL_ROWS = 256  # a hint for the packed layout; any number of rows works
# Packing every layer takes longer than a first verdict does. A call costs as much as some rows.
_ROWS_BEFORE_PACKING, _ROWS_A_CALL = 1024, 32

# By default oneDNN, and torch's wrapper of it, keep a kernel of half a megabyte for each of the
# last 1,024 shapes. Nearly every batch has a new number of rows, so memory would creep up for
# nothing: a pass needs only a few. Both variables are read at the first product.
for _capacity in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_capacity, "64")


def has_onednn() -> bool:
    return torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64")


def _product(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")


class PackedLinear(nn.Module):
    """A frozen linear layer that lays its weight out for the kernel, once that will pay."""

    def __init__(self, linear: nn.Linear, dtype: torch.dtype = torch.float32) -> None:
        super().__init__()
        self.weight = linear.weight.detach().to(dtype)
        self.bias = None if linear.bias is None else linear.bias.detach().to(dtype)
        self._rows = 0

    @cached_property
    def _in_bf16(self) -> tuple[Tensor, Tensor | None]:
        weight = self.weight.to_dense().bfloat16()
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)
        return packed, None if self.bias is None else self.bias.bfloat16()

    def forward(self, x: Tensor) -> Tensor:
        if torch.is_autocast_enabled("cpu"):
            return _product(x.bfloat16(), *self._in_bf16)
        weight = self.weight
        if not weight.is_mkldnn:
            self._rows += max(x.numel() // x.shape[-1], _ROWS_A_CALL)
            if self._rows < _ROWS_BEFORE_PACKING:
                return nn.functional.linear(x.to(weight.dtype), weight, self.bias).to(x.dtype)
            self.weight = weight = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)
        return _product(x.to(weight.dtype), weight, self.bias).to(x.dtype)


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        return _product(x, weight, bias)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        wants_x, wants_weight, wants_bias = ctx.needs_input_grad
        d_rows = gradients[0].reshape(-1, weight.shape[0])
        return (
            _product(d_rows, weight.T).view(x.shape) if wants_x else None,
            _product(d_rows.T, x.reshape(-1, weight.shape[1]).T) if wants_weight else None,
            d_rows.sum(0) if wants_bias else None,
        )


def _trainable_forward(linear: nn.Linear, x: Tensor) -> Tensor:
    return _Linear.apply(x, linear.weight, linear.bias)


def linear_layers(model: nn.Module) -> dict[str, nn.Linear]:
    return {name: layer for name, layer in model.named_modules() if type(layer) is nn.Linear}


def pack_linears(model: nn.Module) -> None:
    for name, layer in linear_layers(model).items():
        model.set_submodule(name, PackedLinear(layer))


def train_linears_on_onednn(model: nn.Module) -> None:
    for linear in linear_layers(model).values():
        linear.forward = partial(_trainable_forward, linear)  # type: ignore[method-assign]
