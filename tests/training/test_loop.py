"""Real DeepSpeed, in this process."""

import json
from collections import Counter

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers as hf
from hypothesis import given
from hypothesis import strategies as st
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from precofact import Verifier
from precofact.evaluation.answers import token_f1
from precofact.training import loop
from precofact.training.batches import deal
from precofact.training.tasks.common import class_weights
from tests.tiny import EXAMPLES, NLI_LABELS, write_jsonl


@pytest.fixture
def train(cli, tmp_path, recipe_file):
    def run(
        part,
        *overrides,
        output="out",
        code=0,
        data=EXAMPLES / "train.jsonl",
        validation=EXAMPLES / "validation.jsonl",
    ):
        options = [word for override in overrides for word in ("--set", override)]
        files = ["--train", data, "--validation", validation, "-o", tmp_path / output]
        return cli(
            "train", part, "--no-ray", "--recipe", recipe_file, *files, *options, code=code
        ).err

    return run


def validation_of(folder, name):
    return json.loads((folder / "manifest.json").read_text())["validation"][name]


def weights(folder):
    return safetensors.torch.load_file(folder / "models/members/text/model.safetensors")


@given(
    st.lists(st.integers(1, 99), min_size=1, max_size=20), st.integers(1, 4), st.integers(1, 300)
)
def test_ranks_make_equally_many_passes_over_each_row_once(lengths, ranks, budget):
    hands = [deal([{"length": n} for n in lengths], rank, ranks, budget) for rank in range(ranks)]
    assert len({len(hand) for hand in hands}) == 1
    assert Counter(i for hand in hands for batch in hand for i in batch) == Counter(
        range(len(lengths))
    )


def test_class_weights_even_out_the_labels_that_occur():
    assert class_weights(["Support"] * 3 + ["Refute"]) == {"Support": 2 / 3, "Refute": 2}


@pytest.mark.parametrize(
    ("part", "name", "overrides"),
    [
        ("classifier", "text", ["training.zero_stage=1", "training.schedule=cosine"]),
        (
            "classifier",
            "text",
            [
                "training.lora_rank=2",
                "training.gradient_checkpointing=true",
                "training.zero_stage=3",
            ],
        ),
        (
            "classifier",
            "text",
            [
                "members.text.layout=both",
                "members.text.model={bert}",
                "training.zero_stage=2",
                "training.offload=true",
            ],
        ),
        ("fakenet", "fakenet", []),
        ("fakenet", "fakenet", ["members.fakenet.use_features=false", "training.zero_stage=3"]),
    ],
)
def test_the_bundle_reproduces_its_validation_scores(
    train, tiny, tmp_path, rows, part, name, overrides
):
    train(part, *(override.format(**tiny) for override in overrides))
    verdicts, stored = (
        Verifier.load(tmp_path / "out").verify_many(rows),
        validation_of(tmp_path / "out", name),
    )
    assert stored["examples"] == len(rows)
    assert np.mean([v.label == v.gold_label for v in verdicts]) == stored["accuracy"]
    assert np.mean([-np.log(v.probabilities[v.gold_label]) for v in verdicts]) == pytest.approx(
        stored["loss"], abs=1e-4
    )


def test_it_learns_two_labels_in_bf16_keeps_its_head_and_logs(train, tiny, tmp_path, rows):
    two = write_jsonl(
        tmp_path / "two.jsonl", [row for row in rows[:24] if row["label"] != "Refute"]
    )
    settings = "epochs=25 learning_rate=1e-2 bf16=true zero_stage=2 "
    settings += "class_weights=true freeze_embeddings=true patience=8 dropout=0"
    printed = train(
        "classifier", *(f"training.{s}" for s in settings.split()), data=two, validation=two
    )
    assert "16 are training rows too" in printed
    assert validation_of(tmp_path / "out", "text")["accuracy"] == 1
    ours = hf.AutoModelForSequenceClassification.from_pretrained(
        tmp_path / "out/models/members/text"
    )
    stock = hf.AutoModelForSequenceClassification.from_pretrained(tiny["nli"])
    assert ours.config.id2label == NLI_LABELS
    assert torch.equal(ours.get_input_embeddings().weight, stock.get_input_embeddings().weight)
    [logs] = tmp_path.rglob("tensorboard")
    losses = [event.value for event in EventAccumulator(str(logs)).Reload().Scalars("train/loss")]
    assert losses[-1] < losses[0] / 2
    assert (
        "| text | classifier | `nli` | accuracy 1.000 |" in (tmp_path / "out/README.md").read_text()
    )


def test_it_stops_early(train):
    printed = train(
        "classifier",
        "training.learning_rate=1e-12",
        "training.validate_every=1",
        "training.patience=2",
    )
    assert "stopping early" in printed and "step 3:" in printed and "step 4:" not in printed


def test_the_reader_learns_and_its_tuned_decoding_is_served(train, tmp_path, rows):
    few = write_jsonl(
        tmp_path / "few.jsonl",
        [*rows[:2], rows[3] | {"evidence_answer": ["not in the text at all"]}],
    )
    settings = [
        "training.epochs=40",
        "training.learning_rate=1e-2",
        "training.dropout=0",
        "training.patience=15",
    ]
    assert "1 of 6 gold answers could not be found" in train(
        "reader", *settings, data=few, validation=few
    )
    verdicts = Verifier.load(tmp_path / "out").verify_many(rows[:2])
    for side in ("claim_answer", "evidence_answer"):
        assert [
            token_f1(getattr(v, side)[0], r[side][0]) for v, r in zip(verdicts, rows, strict=False)
        ] == [1, 1]
    train(
        "reader",
        f"reader.model={tmp_path}/out/models/reader",
        "training.learning_rate=1e-9",
        data=few,
        validation=few,
        output="next",
    )
    assert (
        validation_of(tmp_path / "next", "reader")["f1"]
        == validation_of(tmp_path / "out", "reader")["f1"]
    )


@pytest.fixture
def interrupt_at_step_12(monkeypatch):
    step, interrupted = loop.train_step, []

    def interrupting(job, engine, examples, done):
        if done == 11 and not interrupted:
            interrupted.append(done)
            raise KeyboardInterrupt
        return step(job, engine, examples, done)

    monkeypatch.setattr(loop, "train_step", interrupting)


@pytest.mark.parametrize("stage", [0, 2, 3])
def test_a_resumed_run_ends_where_an_unbroken_one_does(
    train, tmp_path, interrupt_at_step_12, stage
):
    settings = ["training.epochs=2", "training.checkpoint_every=5", f"training.zero_stage={stage}"]
    train("classifier", *settings, code=130)
    assert "resuming after step 10\n" in train("classifier", *settings)
    train("classifier", *settings, output="unbroken")
    resumed, unbroken = (
        json.loads(next((tmp_path / f"{n}.work").rglob("history.json")).read_text())
        for n in ("out", "unbroken")
    )
    assert resumed["losses"] == pytest.approx(unbroken["losses"], abs=1e-6)
    torch.testing.assert_close(weights(tmp_path / "out"), weights(tmp_path / "unbroken"))
    assert "already trained" in train("classifier", *settings)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("training.zero_stage=2", "the optimizer's moments start again"),
        ("training.warmup=0.5", "is not resumed"),
    ],
)
def test_a_change_never_resumes_silently(train, interrupt_at_step_12, change, message):
    train("classifier", "training.epochs=2", code=130)
    assert message in train("classifier", "training.epochs=2", change)


def test_refusals(train, tmp_path):
    assert "the loss became" in train("classifier", "training.learning_rate=1e30", code=1)
    assert "training.workers=1" in train("classifier", "training.workers=2", code=1)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").touch()
    assert "is not a bundle" in train("classifier", output="mine", code=1)
