import pytest
import torch

from precofact import PrecofactError
from precofact.models.encoders import devices


def test_a_healthy_machine(cli, recipe_file, tmp_path):
    shown = " ".join(cli("doctor", "--model", recipe_file, "--storage", tmp_path).out.split())
    assert "models ok" in shown and "training step ok" in shown
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a torch that cannot use a GPU")
def test_a_gpu_that_torch_cannot_use_is_never_silent(cli, recipe_file, monkeypatch):
    monkeypatch.setattr(devices, "has_nvidia_driver", lambda: True)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    shown = " ".join(cli("doctor", "--model", recipe_file, code=1).out.split())
    assert "device fault CPU: this machine's NVIDIA GPU cannot be used" in shown
    with pytest.raises(PrecofactError, match="was given a GPU, but this machine's"):
        devices.take_resources(torch.get_num_threads(), gpu=True)


def test_on_every_node(cluster, recipe_file, tmp_path):
    cluster.resize(1)
    shown = cluster.run(
        "precofact", "doctor", "--ray", "--model", recipe_file, "--storage", tmp_path
    )
    assert " ".join(shown.split()).count("training step ok") == 2
