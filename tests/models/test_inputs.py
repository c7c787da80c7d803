import pytest

from precofact import PrecofactError
from precofact.models.encoders.tokens import Tokenizer
from precofact.models.inputs import build_input, check_budget
from precofact.schema.cases import Case
from precofact.schema.spec import Classifier


@pytest.fixture(scope="module")
def tokenizer(tiny):
    return Tokenizer(tiny["bert"])


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "e f [SEP] c d"),
        ({"layout": "answers"}, "q r y z [SEP] q r w x"),
        ({"layout": "both"}, "e f q r y z [SEP] c d q r w x"),
        (
            {"layout": "both", "lengths": {"evidence": 1, "question": 1, "claim_answer": 1}},
            "e q y z [SEP] c d q w",
        ),
    ],
)
def test_layouts(tokenizer, settings, expected):
    given = build_input(
        Case("c d", ("e", "f"), ["q r"], ["w x"], ["y z"]), Classifier(**settings), tokenizer
    )
    assert " ".join(tokenizer.stock.convert_ids_to_tokens(given.tokens.ids[1:-1])) == expected


def test_truncation_cites_exactly_what_it_read(tokenizer):
    given = build_input(
        Case("c", ("a b " * 100,)), Classifier(policy="truncate", max_tokens=32), tokenizer
    )
    assert len(given.tokens) == 32
    assert [passage.text for passage in given.passages] == [("a b " * 14).strip()]


@pytest.mark.parametrize(("words", "cut"), [(58, False), (70, True)])
def test_a_claim_is_cut_only_when_it_must_be_and_never_silently(tokenizer, words, cut):
    given = build_input(Case("c " * words, ("e f",)), Classifier(max_tokens=64), tokenizer)
    assert len(given.tokens) <= 64
    assert bool(given.warnings) == cut


def test_a_budget_past_the_models_positions_is_refused(tiny, tokenizer):
    check_budget(Classifier(max_tokens=8192), Tokenizer(tiny["nli"]))
    with pytest.raises(PrecofactError, match="at most 512"):
        check_budget(Classifier(max_tokens=1024), tokenizer)
