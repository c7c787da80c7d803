import pytest

from precofact.encoders.linear import has_onednn
from tests.servers import finished

# In a process of its own, as oneDNN reads its settings once.
GROWTH_IN_MB = """
import psutil, torch
from precofact.encoders.linear import PackedLinear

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
