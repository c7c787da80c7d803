import pytest

from tests.servers import finished


@pytest.mark.slow
def test_the_gpu_check_passes_at_a_tiny_size():
    printed = finished("python", "benchmarks/gpu_check.py", "--tiny")
    for line in ("ours equals stock", "ZeRO-3 steps and resumes: resumed=", "stock, 256 tokens"):
        assert line in printed
