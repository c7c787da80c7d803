import copy

import pytest
import torch
import transformers as hf
from torch.nn.utils.rnn import pad_sequence

from precofact.models.encoders import narrowing
from precofact.models.encoders.devices import best_device
from precofact.models.encoders.encoder import freeze
from precofact.models.encoders.quantise import has_bf16
from precofact.models.encoders.tokens import Tokens
from tests.tiny import deberta_config

OWN = 7


@pytest.fixture
def stock():
    torch.manual_seed(0)
    config = deberta_config()
    config.num_hidden_layers = 4
    return hf.DebertaV2ForSequenceClassification(config).eval().requires_grad_(False)


def pair(length):
    ids = torch.randint(4, 600, (length,), generator=torch.Generator().manual_seed(length))
    return Tokens(ids.tolist(), length - OWN - 1, [(0, 1)] * OWN)


def narrowed(model, inputs, share):
    ids = pad_sequence([torch.tensor(each.ids) for each in inputs], batch_first=True)
    ids = ids.to(best_device())
    padded = {"input_ids": ids, "attention_mask": (ids > 0).long()}
    states, logits = narrowing.narrowed_pass(model, inputs, padded, share)
    return [torch.stack(own).cpu() for own in states], logits.cpu()


def whole(stock, tokens):
    output = stock(torch.tensor([tokens.ids]), output_hidden_states=True)
    return torch.stack(output.hidden_states)[:, 0, tokens.second], output.logits[0]


@pytest.mark.parametrize(("lengths", "share"), [([300, 90, 12], 1), ([56, 12], 0.1)])
def test_with_nothing_left_out_it_equals_stock(stock, lengths, share):
    inputs = list(map(pair, lengths))
    found = narrowed(freeze(copy.deepcopy(stock)), inputs, share)
    for tokens, *ours in zip(inputs, *found, strict=True):
        torch.testing.assert_close(tuple(ours), whole(stock, tokens), atol=1e-4, rtol=0)


def test_only_the_upper_layers_read_less(stock):
    model, tokens, rows = freeze(copy.deepcopy(stock)), pair(208), []
    for layer in model.deberta.encoder.layer:
        layer.intermediate.register_forward_pre_hook(lambda _, given: rows.append(len(given[0])))
    [states], _ = narrowed(model, [tokens], 0.3)
    assert rows == [208, 208, 1 + 60 + OWN, 1 + OWN]
    torch.testing.assert_close(states[:3], whole(stock, tokens)[0][:3], atol=1e-4, rtol=0)


@pytest.mark.parametrize("bf16", [False, True])
def test_an_input_gets_the_same_in_any_batch(stock, bf16):
    if bf16 and not has_bf16():
        pytest.skip("this processor has no bf16")
    model, inputs = freeze(stock), [pair(300), pair(150), pair(20)]
    with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
        [_, together, _], _ = narrowed(model, inputs, 0.35)
        [alone], _ = narrowed(model, inputs[1:2], 0.35)
    torch.testing.assert_close(alone, together, atol=1e-4, rtol=0)
