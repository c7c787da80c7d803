"""Two ranks, as two plain processes on loopback, against one."""

import dataclasses
import os
from pathlib import Path

import pytest
import safetensors.torch
import torch
import torch.distributed as dist

from precofact.commands.fitting import Trainer
from precofact.commands.runner import Runner
from precofact.commands.splits import Data
from precofact.commands.training import fit_part
from precofact.io import storage
from precofact.io.recipes import load_recipe
from precofact.io.rows.reading import RecordReader
from precofact.io.storage.shards import Shard
from precofact.training import loop
from precofact.training.job import History
from tests.tiny import write_jsonl

pytestmark = pytest.mark.slow


def rank_main(rank, jobs, meeting_place):
    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE="2")
    torch.set_num_threads(1)
    dist.init_process_group("gloo", f"file://{meeting_place}", rank=rank, world_size=2)
    read, copied, step = [], [], loop.train_step

    def noting(function, notes):
        return lambda first, *others: notes.append(first) or function(first, *others)

    def stop_at_the_fourth(job, engine, examples, done):
        if done == 3:
            raise KeyboardInterrupt
        return step(job, engine, examples, done)

    Shard.read, storage.copy_file = noting(Shard.read, read), noting(storage.copy_file, copied)
    for job in jobs:
        loop.train_step = stop_at_the_fourth
        with pytest.raises(KeyboardInterrupt):
            loop.fit(job, print)
        loop.train_step = step
        loop.fit(job, print)
    assert set(read) & set(job.shards["train"]) == set(job.shards["train"][rank::2])
    restored = " ".join(path for path in copied if "/checkpoints/" in path)
    assert f"pp_rank_{rank}_" in restored and f"pp_rank_{1 - rank}_" not in restored


class Keeping(Runner):
    def fit(self, job, on_event):
        self.job = job
        super().fit(job, on_event)


def test_two_ranks_read_their_own_shares_and_learn_what_one_does(
    recipe_file, tmp_path, rows, monkeypatch
):
    monkeypatch.setattr("precofact.io.storage.shards._FIRST_ROWS", 7)
    # 33 rows leave a last step of one row, so a rank goes without; so does validation's.
    train = write_jsonl(tmp_path / "train.jsonl", [r for r in rows if r["id"] % 9][:33])
    data = Data.read(train, write_jsonl(tmp_path / "validation.jsonl", rows[-7:]), RecordReader())
    settings = ["epochs=2", "dropout=0", "class_weights=true", "micro_batch_tokens=300"]
    runner, recipe = Keeping(), load_recipe(recipe_file, [f"training.{s}" for s in settings])
    fit_part(Trainer(runner, recipe, str(tmp_path), keep_better=False), data, "classifier", "text")
    alone = runner.job

    def with_two(stage):
        changed = alone.settings.model_copy(update={"workers": 2, "zero_stage": stage})
        return dataclasses.replace(alone, settings=changed, folder=f"{tmp_path}/zero-{stage}")

    def result(job):
        history = History.model_validate_json(Path(job.folder, "history.json").read_text())
        return history, safetensors.torch.load_file(f"{job.folder}/model/model.safetensors")

    jobs = [with_two(stage) for stage in (0, 2, 3)]
    torch.multiprocessing.spawn(rank_main, (jobs, tmp_path / "meet"), nprocs=2)
    expected, expected_weights = result(alone)
    for history, weights in map(result, jobs):
        assert history.losses == pytest.approx(expected.losses, abs=1e-4)
        assert history.best == pytest.approx(expected.best | {"examples": 7}, abs=1e-4)
        torch.testing.assert_close(weights, expected_weights, atol=2e-4, rtol=0)
