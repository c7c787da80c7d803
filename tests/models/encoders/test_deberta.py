import copy

import pytest
import torch
import transformers as hf

from precofact.models.encoders import attention, deberta, linear
from precofact.models.encoders.devices import best_device
from precofact.models.encoders.encoder import freeze
from tests.tiny import deberta_config


def batch(lengths):
    torch.manual_seed(1)
    mask = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).long()
    return {"input_ids": torch.randint(4, 600, mask.shape) * mask, "attention_mask": mask}


@pytest.fixture(params=[2**20, 2**12], ids=["one block", "many blocks"], autouse=True)
def tile(request, monkeypatch):
    for module in (attention, deberta):
        monkeypatch.setattr(module, "tile_size", lambda _: request.param)


@pytest.mark.parametrize("lengths", [[1], [5, 5], [40, 17, 3], [260, 131]])
def test_inference_equals_stock(lengths):
    torch.manual_seed(0)
    inputs = batch(lengths)
    classifier = hf.DebertaV2ForSequenceClassification(deberta_config()).eval()
    expected = classifier(**inputs).logits, classifier.deberta(**inputs).last_hidden_state
    body = freeze(copy.deepcopy(classifier.deberta))
    real = inputs["attention_mask"].bool()
    inputs = {name: ids.to(best_device()) for name, ids in inputs.items()}  # as `freeze` does
    logits, states = freeze(classifier)(**inputs).logits, body(**inputs).last_hidden_state
    torch.testing.assert_close(logits.cpu(), expected[0], atol=1e-4, rtol=0)
    torch.testing.assert_close(states.cpu()[real], expected[1][real], atol=1e-4, rtol=0)


@pytest.mark.parametrize("checkpointing", [False, True])
def test_gradients_equal_stock(checkpointing):
    torch.manual_seed(0)
    config = deberta_config(hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0)
    stock = hf.DebertaV2ForSequenceClassification(config).train()
    ours = copy.deepcopy(stock)
    deberta.use_fast_path(ours, frozen=False)
    if linear.has_onednn():
        linear.train_linears_on_onednn(ours)
    if checkpointing:
        ours.activation_checkpointing_enable({"use_reentrant": False})
    for model in (stock, ours):
        model(**batch([230, 90, 12, 9]), labels=torch.tensor([0, 1, 2, 0])).loss.backward()
    assert ours.state_dict().keys() == stock.state_dict().keys()
    for mine, theirs in zip(ours.parameters(), stock.parameters(), strict=True):
        torch.testing.assert_close(mine.grad, theirs.grad, atol=2e-5, rtol=1e-3)


def test_the_backward_pass_drops_what_the_forward_pass_dropped():
    layout = attention.Layout(attention.Buckets(8, 20), [150, 100], 150, 2, torch.device("cpu"))
    shapes = [(2, 2, 150, 4)] * 3 + [(2, 16, 4)] * 2
    inputs = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]

    def attend(*tensors, dropout=0.3):
        torch.manual_seed(0)
        return attention.attend(*tensors, layout, dropout)

    assert not torch.allclose(attend(*inputs), attend(*inputs, dropout=0.0), atol=1e-2)
    assert torch.autograd.gradcheck(attend, inputs, fast_mode=True)


def test_training_keeps_memory_linear_in_length():
    model = hf.DebertaV2ForSequenceClassification(deberta_config()).train()
    deberta.use_fast_path(model, frozen=False)

    def saved(length):
        sizes = []
        with torch.autograd.graph.saved_tensors_hooks(
            lambda t: sizes.append(t.numel()), lambda _: None
        ):
            model(**batch([length]))
        return sum(sizes)

    assert saved(1024) < 2.05 * saved(512)
