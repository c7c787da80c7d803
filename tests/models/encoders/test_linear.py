import pytest
import torch

from precofact.models.encoders.linear import has_onednn
from precofact.models.encoders.quantise import Int8Linear
from tests.servers import finished

# In a process of its own, as oneDNN reads its settings once.
GROWTH_IN_MB = """
import psutil, torch
from precofact.models.encoders.linear import PackedLinear

layer = PackedLinear(torch.nn.Linear(256, 256))

def memory_after(row_counts):
    for rows in row_counts:
        layer(torch.ones(rows, 256))
    return psutil.Process().memory_info().rss

warm = memory_after(range(1000, 850, -1))
print((memory_after(range(850, 0, -1)) - warm) / 1e6)
"""


@pytest.mark.skipif(not has_onednn(), reason="needs oneDNN")
def test_memory_does_not_grow_with_each_new_batch_size():
    assert float(finished("python", "-c", GROWTH_IN_MB)) < 20


LARGEST_ERROR = """
import torch
from precofact.models.encoders.quantise import Int8Linear, quantise_linears

model = torch.nn.Sequential(torch.nn.Linear(512, 512)).requires_grad_(False)
model[0].weight.fill_(1)  # with inputs that are all the largest, these overflow 16 bits if any do
expected = model(x := torch.ones(64, 512))
quantise_linears(model)
print((model(x) - expected).abs().max().item() if type(model[0]) is Int8Linear else "")
"""


@pytest.mark.skipif(not has_onednn(), reason="needs oneDNN")
def test_int8_does_not_overflow_on_avx2():
    assert float(finished("python", "-c", LARGEST_ERROR, env={"ONEDNN_MAX_CPU_ISA": "AVX2"})) < 0.1


@pytest.mark.skipif(not has_onednn(), reason="needs oneDNN")
@pytest.mark.parametrize("zero", [16, 128])
def test_int8_is_close_whatever_a_rows_sign_and_size(zero):
    torch.manual_seed(0)
    linear, plain = torch.nn.Linear(64, 8, bias=False).requires_grad_(False), torch.randn(64)
    rows = torch.stack([plain, 1e4 * plain.abs(), -1e-3 * plain.abs(), 0 * plain])
    errors = (Int8Linear(linear, 63, zero)(rows) - linear(rows)).abs().amax(1)
    assert (errors <= 0.05 * rows.abs().amax(1)).all()
