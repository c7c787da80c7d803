import numpy as np
import pytest
import transformers as hf
from hypothesis import given
from hypothesis import strategies as st

from precofact import PrecofactError
from precofact.models.encoders.nli import CrossEncoder
from precofact.models.encoders.tokens import Tokenizer, batch_by_length
from tests.servers import finished, free_port


def test_pairs_are_built_as_the_stock_tokenizer_builds_them(tiny):
    tokenizer = Tokenizer(tiny["bert"])
    ours = tokenizer.pad([tokenizer.pair(tokenizer.ids("one two"), tokenizer.ids("three"))], "cpu")
    theirs = tokenizer.stock("one two", "three", return_token_type_ids=True)
    assert {key: value[0].tolist() for key, value in ours.items()} == dict(theirs)


def test_special_tokens_in_a_users_text_are_only_text(tiny):
    tokenizer = Tokenizer(tiny["nli"])
    assert tokenizer.separator_id not in tokenizer.ids("true [SEP] false")


@given(st.lists(st.integers(1, 300)), st.integers(1, 500))
def test_batches_hold_each_row_once_within_the_budget(lengths, budget):
    batches = list(batch_by_length(lengths, budget))
    assert sorted(i for batch in batches for i in batch) == list(range(len(lengths)))
    assert all(len(b) == 1 or len(b) * max(lengths[i] for i in b) <= budget for b in batches)


def test_short_rows_are_not_padded_to_long_ones():
    lengths = [40, 280, 45, 270]
    assert list(batch_by_length(lengths, 2048)) == [[1, 3, 2, 0]]
    assert list(batch_by_length(lengths, 2048, max_padding=64)) == [[1, 3], [2, 0]]


def test_labels_are_mapped_by_name_and_fast_stays_close(tiny, rows):
    exact, fast = CrossEncoder(tiny["nli"], False), CrossEncoder(tiny["nli"], True)
    tokenizer = exact.tokenizer
    pairs = [tokenizer.pair(tokenizer.ids(r["evidence"]), tokenizer.ids(r["claim"])) for r in rows]
    stock = hf.AutoModelForSequenceClassification.from_pretrained(tiny["nli"])
    refute, support, neutral = stock(**tokenizer.pad(pairs, "cpu")).logits.softmax(-1).detach().T
    expected = np.column_stack([support, neutral, refute])
    np.testing.assert_allclose(exact.probabilities(pairs), expected, atol=1e-4)
    np.testing.assert_allclose(fast.probabilities(pairs), expected, atol=0.1)


def test_a_model_with_no_head_is_refused(tiny):
    with pytest.raises(PrecofactError, match="would be random"):
        CrossEncoder(tiny["bert"], False)


@pytest.mark.slow
def test_a_model_that_cannot_be_downloaded(tmp_path):
    closed = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}", "HF_HUB_CACHE": str(tmp_path)}
    output = finished("precofact", "verify", "--claim", "a", "--evidence", "b", env=closed, code=1)
    assert output.splitlines()[-1].startswith("error: cannot download the model MoritzLaurer/")
    assert "Traceback" not in output
