import numpy as np
import pytest
import torch

from precofact.models import fakenet
from precofact.schema.cases import Case
from precofact.schema.spec import FakeNet

CASES = [
    Case("a b", ("c",)),
    Case("a longer claim", ("much more evidence " * 30,), ["who?"], ["a"], [""]),
]


@pytest.mark.parametrize("backbone", ["bert", "gpt2", "t5", "nli"])
def test_every_kind_of_backbone_gives_a_result_that_ignores_the_batch(tiny, backbone):
    settings = FakeNet(model=tiny[backbone], width=16, use_features=False)
    encode, network = fakenet.Backbone(settings, False), fakenet.build_network(settings).eval()

    def logits(cases):
        states = [streams.states for streams in encode(cases)]
        return fakenet.logits_of(network, states, np.zeros((len(cases), 0)), torch.device("cpu"))

    together = logits(CASES)
    torch.testing.assert_close(
        together, torch.cat([logits([case]) for case in CASES]), atol=1e-4, rtol=0
    )
    assert not torch.allclose(together[0], together[1], atol=1e-4)
