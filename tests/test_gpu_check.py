import subprocess
import sys

import pytest

from tests.tiny import ROOT


@pytest.mark.slow
def test_the_gpu_check_passes_at_a_tiny_size():
    command = [sys.executable, ROOT / "benchmarks/gpu_check.py", "--tiny"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    for line in ("ours equals stock", "ZeRO-3 steps and resumes: resumed=", "stock, 256 tokens"):
        assert line in done.stdout
