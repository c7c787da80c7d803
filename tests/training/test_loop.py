"""Real DeepSpeed, in this process."""

import json
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest
import safetensors.torch
import torch
import transformers as hf
from hypothesis import given
from hypothesis import strategies as st
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from precofact import Verifier
from precofact.commands import training
from precofact.commands.fitting import Trainer
from precofact.commands.runner import Runner
from precofact.commands.splits import Data
from precofact.io.recipes import load_recipe
from precofact.io.rows.reading import RecordReader
from precofact.io.storage.shards import read_shards
from precofact.models.encoders.tokens import tokenizer_for
from precofact.pipeline.bundle import open_bundle
from precofact.training import loop
from precofact.training.batches import micro_batches_by_rank
from precofact.training.evaluation.overlap import token_f1
from precofact.training.tasks.common import class_weights
from tests.tiny import EXAMPLES, NLI_LABELS, write_jsonl

pytestmark = pytest.mark.slow
ADAPTER = ["training.lora_rank=2", "training.save_adapter=true", "training.top_layers=1"]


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
        files = ["--train", data, "-o", tmp_path / output]
        files += ["--validation", validation] if validation else []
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
    hands = micro_batches_by_rank([{"length": n} for n in lengths], ranks, budget)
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
        ("classifier", "text", ["members.text.layout=compared"]),
        (
            "classifier",
            "text",
            [*ADAPTER, "members.text.policy=context", "members.text.glosses=true"],
        ),
        ("classifier", "text", [*ADAPTER, "members.text.model={bert}"]),
        ("fakenet", "fakenet", ADAPTER),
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
        "| text | classifier | `nli` | accuracy 1.000, " in (tmp_path / "out/README.md").read_text()
    )


def test_an_adapter_goes_on_from_another_and_leaves_the_lower_layers(train, tmp_path, rows):
    few = write_jsonl(tmp_path / "few.jsonl", rows[:12])
    settings, losses = [*ADAPTER, "training.epochs=8", "training.learning_rate=1e-2"], []
    for output, rank in (("first", 2), ("second", 4)):
        train("classifier", *settings, data=few, validation=few, output=output)
        folder = tmp_path / output / "models/members/text-adapter"
        adapter = safetensors.torch.load_file(folder / "adapter.safetensors")
        assert {len(t) for name, t in adapter.items() if name.endswith(".down")} == {rank}
        assert not any("layer.0" in name for name in adapter)
        verdicts = Verifier.load(tmp_path / output).verify_many(rows[:12])
        losses.append(np.mean([-np.log(v.probabilities[v.gold_label]) for v in verdicts]))
        assert losses[-1] == pytest.approx(
            validation_of(tmp_path / output, "text")["loss"], abs=0.01
        )
        settings.append(f"members.text.adapter={folder}")
    assert losses[1] < losses[0]


def test_a_model_that_training_made_worse_is_not_kept(train, tiny, tmp_path, rows, recipe_file):
    verifier = Verifier(open_bundle(recipe_file, ["members.both=null"]))
    agreed = [
        row | {"label": v.label} for row, v in zip(rows, verifier.verify_many(rows), strict=True)
    ]
    wrong = [row | {"label": "Refute" if row["label"] != "Refute" else "Support"} for row in agreed]
    printed = train(
        "classifier",
        "training.learning_rate=1e-2",
        data=write_jsonl(tmp_path / "wrong.jsonl", wrong),
        validation=write_jsonl(tmp_path / "agreed.jsonl", agreed),
    )
    assert "did not beat the model as it started" in printed
    assert validation_of(tmp_path / "out", "text")["untrained_score"] == 1
    stock = safetensors.torch.load_file(f"{tiny['nli']}/model.safetensors")
    torch.testing.assert_close(weights(tmp_path / "out"), stock)


def test_validation_rows_are_set_aside_with_their_evidence(train, tmp_path):
    assert "Setting aside" in train("classifier", validation=None)
    splits = Data.read(str(EXAMPLES / "train.jsonl"), None, RecordReader())
    assert splits.overlap == [0, 0, 0] and 20 < len(splits.records["validation"]) < 40
    assert validation_of(tmp_path / "out", "text")["examples"] == len(splits.records["validation"])


def test_soft_labels_are_what_is_learned(train, tiny, tmp_path):
    row = {"claim": "a", "evidence": "b", "soft_label": {"Support": 0.7, "Refute": 0.3}}
    data = write_jsonl(tmp_path / "soft.jsonl", [row] * 16)
    settings = ["training.epochs=30", "training.learning_rate=3e-3", "training.dropout=0"]
    train("classifier", *settings, data=data, validation=data)
    odds = Verifier.load(tmp_path / "out").verify("a", "b").probabilities
    assert list(odds.values()) == pytest.approx([0.7, 0, 0.3], abs=0.06)


@pytest.mark.parametrize("gold", [True, False])
def test_members_train_on_gold_answers_only_if_asked(train, tiny, tmp_path, rows, gold):
    data = write_jsonl(tmp_path / "a.jsonl", [r | {"claim_answer": ["~"]} for r in rows[:4]])
    settings = ["members.text.layout=answers", f"train_on_gold_answers={gold}"]
    train("classifier", *settings, data=data, validation=data)
    marker = tokenizer_for(tiny["nli"]).ids("~")[0]
    shards = (tmp_path / "out.work/examples").iterdir()
    assert {marker in ids for s in shards for ids in pq.read_table(s)["ids"].to_pylist()} == {gold}


def test_members_train_on_answers_from_a_reader_that_has_not_seen_the_row(
    recipe, tmp_path, monkeypatch
):
    data = Data.read(str(EXAMPLES / "validation.jsonl"), None, RecordReader())
    taught, answered = {}, []

    def fit_reader(self, records, name):
        reader = recipe.reader.model_copy(update={"stride": len(taught)})
        taught[reader] = {record.claim for record in records["train"]}
        return reader

    def add_answers(runner, shards, recipe, *options):
        answered.append((recipe.reader, {row["claim"] for row in read_shards(shards)}))
        return shards

    monkeypatch.setattr(Trainer, "fit_reader", fit_reader)
    monkeypatch.setattr(training, "add_answers", add_answers)
    trainer = Trainer(Runner(), recipe, str(tmp_path))
    splits = training.prepare(trainer, data, [recipe.members["both"]], recipe.reader)
    assert [bool(claims & taught[reader]) for reader, claims in answered[:2]] == [False, False]
    assert len(list(read_shards(splits["train"]))) == len(data.records["train"])


def test_it_stops_early(train):
    printed = train(
        "classifier",
        "training.learning_rate=1e-12",
        "training.validate_every=1",
        "training.patience=2",
    )
    assert "stopping early" in printed and "step 2:" in printed and "step 3:" not in printed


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


def test_a_reader_can_start_from_a_classifier_of_three_labels(train, tiny, tmp_path, rows):
    few = write_jsonl(tmp_path / "few.jsonl", rows[:2])
    train("reader", f"reader.model={tiny['nli']}", data=few, validation=few)
    verdict = Verifier.load(tmp_path / "out").verify_many(rows[:1])[0]
    assert verdict.claim_answer[0] and verdict.claim_answer[0] in rows[0]["claim"]


def test_a_new_reader_leaves_the_default_its_member():
    default = load_recipe("default")
    assert training.judge_as_member(default) == default.members["text"]
    paper = load_recipe("paper")
    assert training.judge_as_member(paper).model == paper.judge.model


@pytest.fixture
def interrupt_at_step_12(monkeypatch):
    step, interrupted = loop.train_step, []

    def interrupting(job, engine, examples, done):
        if done == 11 and not interrupted:
            interrupted.append(done)
            raise KeyboardInterrupt
        return step(job, engine, examples, done)

    monkeypatch.setattr(loop, "train_step", interrupting)


def test_bf16_without_zero_exports_the_unrounded_weights(train, tmp_path, rows):
    few = write_jsonl(tmp_path / "few.jsonl", rows[:12])
    settings = ["training.bf16=true", "training.epochs=8", "training.learning_rate=1e-2"]
    train("classifier", *settings, data=few, validation=few)
    head = weights(tmp_path / "out")["classifier.weight"]
    assert (head != head.bfloat16().float()).float().mean() > 0.9


@pytest.mark.parametrize("how", ["zero_stage=0", "zero_stage=2", "zero_stage=3", "bf16=true"])
def test_a_resumed_run_ends_where_an_unbroken_one_does(train, tmp_path, interrupt_at_step_12, how):
    settings = ["training.epochs=2", "training.checkpoint_every=5", f"training.{how}"]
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
