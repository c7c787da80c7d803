"""The training loop. Every rank runs it, inside a torch process group."""

import math
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import torch.distributed as dist
from torch.utils.tensorboard import SummaryWriter

from precofact.io import storage
from precofact.io.rows.writing import chunked
from precofact.schema.errors import PrecofactError
from precofact.training.batches import micro_batches_by_rank, training_steps
from precofact.training.checkpoints import Checkpoints, Sharding, State, load_weights, save_weights
from precofact.training.engine import (
    adapter_of,
    build_model,
    failing_together,
    learning_rate,
    start_engine,
)
from precofact.training.feed import exchange, read_together
from precofact.training.job import Event, Example, History, Metrics, TrainingJob

_VALIDATION_ROWS = 256  # held in memory at once


def fit(job: TrainingJob, on_event: Callable[[Event], None]) -> None:
    """Train from the last checkpoint on. Leaves `model/` and `history.json` in the job's folder."""
    settings, checkpoints = job.settings, Checkpoints(job.folder)
    tell = on_event if dist.get_rank() == 0 else lambda _: None
    engine, history = _resume(job, checkpoints, tell)

    def validate() -> None:
        step = history.step
        history.validations[step] = _validate(job, engine)
        if history.best_step == step:
            save_weights(engine, checkpoints.best_at(step))
        tell(Event(step, validation=history.validations[step]))

    with _tensorboard(job, history) as publish:
        if job.score_start and history.step == 0:
            validate()
        for examples in training_steps(job, history.step):
            started = time.perf_counter()
            history.losses.append(train_step(job, engine, examples, history.step))
            history.seconds += time.perf_counter() - started
            step = history.step
            tell(Event(step, loss=history.losses[-1]))

            last = step == job.total_steps
            every = settings.validate_every or job.steps_per_epoch
            validating = last or step % job.steps_per_epoch == 0 or step % every == 0
            if validating:
                validate()
                stale = sum(later > history.best_step for later in history.validations)
                if not last and stale == settings.patience:
                    tell(Event(step, notice=f"no gain in {stale} validations; stopping early"))
                    break
            if not last and (validating or step % settings.checkpoint_every == 0):
                checkpoints.save(engine, State(history=history, sharding=Sharding.of(settings)))
            publish()

    engine.destroy()
    with failing_together():
        if dist.get_rank() == 0:
            _export(job, checkpoints, history)


def _resume(
    job: TrainingJob, checkpoints: Checkpoints, tell: Callable[[Event], None]
) -> tuple[Any, History]:
    with failing_together():
        model = build_model(job)
        if state := checkpoints.latest():
            load_weights(model, f"{checkpoints.at(state.history.step)}/weights.safetensors")
    engine = start_engine(model, job.settings)
    if state is None:
        return engine, History()
    step = state.history.step
    notice = f"resuming after step {step}"
    if state.sharding == Sharding.of(job.settings):
        checkpoints.load_optimizer(engine, step)
    else:
        notice += (
            f", which was saved with {state.sharding}. The weights, the schedule and the data "
            "position are kept; the optimizer's moments start again"
        )
    tell(Event(step, notice=notice))
    return engine, state.history


def _micro_batches(
    job: TrainingJob, examples: Sequence[Example], device: torch.device
) -> Iterator[tuple[list[int], list[Example]]]:
    # A rank with nothing to do still makes a pass, as its peers' collectives wait for one.
    filler = [min(range(len(examples)), key=lambda index: examples[index]["length"])]
    plan = micro_batches_by_rank(examples, dist.get_world_size(), job.settings.micro_batch_tokens)
    wanted = [{index for batch in own for index in batch or filler} for own in plan]
    mine = exchange(examples, wanted, device)
    for indices in plan[dist.get_rank()]:
        yield indices, [mine[index] for index in indices or filler]


def train_step(job: TrainingJob, engine: Any, examples: Sequence[Example], done: int) -> float:
    """One update from the weighted mean loss of `examples`, however the ranks share them."""
    engine.train()
    torch.manual_seed(hash((job.seed, done, dist.get_rank())) % 2**63)  # dropout repeats on resume
    for group in engine.optimizer.param_groups:
        group["lr"] = learning_rate(job, done)
    total_weight = sum(example["weight"] for example in examples)
    loss = torch.zeros((), device=engine.device)
    for indices, batch in _micro_batches(job, examples, engine.device):
        losses, _ = job.task.forward(engine, batch, engine.device)
        weights = [example["weight"] / total_weight if indices else 0.0 for example in batch]
        share = losses @ losses.new_tensor(weights)
        engine.backward(share * dist.get_world_size())  # DeepSpeed averages over ranks
        loss += share.detach()
    dist.all_reduce(loss)
    _check_finite(loss.item(), f"at step {done + 1}")
    engine.step()
    return loss.item()


def _check_finite(loss: float, when: str) -> None:
    if not math.isfinite(loss):
        raise PrecofactError(
            f"the loss became {loss} {when}, so training stopped. "
            "Lower training.learning_rate, or raise training.warmup"
        )


@torch.no_grad()
def _validate(job: TrainingJob, engine: Any) -> Metrics:
    engine.eval()
    mine = []
    stream = read_together(job.shards["validation"])
    for number, examples in enumerate(chunked(stream, _VALIDATION_ROWS)):
        for indices, batch in _micro_batches(job, examples, engine.device):
            losses, outputs = job.task.forward(engine, batch, engine.device)
            rows = zip(indices, batch, losses.tolist(), outputs.cpu().numpy(), strict=False)
            mine += [((number, i), loss, job.task.summary(e), out) for i, e, loss, out in rows]
    gathered: list[Any] = [None] * dist.get_world_size()
    dist.all_gather_object(gathered, mine)
    _, each_loss, summaries, results = zip(
        *sorted(r for rows in gathered for r in rows), strict=True
    )
    loss = math.fsum(each_loss) / len(each_loss)
    _check_finite(loss, "in validation")
    return job.task.metrics(summaries, results) | {"loss": loss, "examples": len(each_loss)}


@contextmanager
def _tensorboard(job: TrainingJob, history: History) -> Iterator[Callable[[], None]]:
    """Yields a function that logs the steps since its last call."""
    if dist.get_rank() != 0:
        yield lambda: None
        return
    target, logged = f"{job.folder}/tensorboard", history.step
    remote = storage.is_remote(target)
    with (
        tempfile.TemporaryDirectory() as local,
        SummaryWriter(local if remote else target, purge_step=logged + 1, flush_secs=20) as writer,
    ):

        def publish() -> None:
            nonlocal logged
            for step in range(logged + 1, history.step + 1):
                writer.add_scalar("train/loss", history.losses[step - 1], step)
                writer.add_scalar("train/learning_rate", learning_rate(job, step - 1), step)
                for name, value in history.validations.get(step, {}).items():
                    writer.add_scalar(f"validation/{name}", value, step)
            logged = history.step
            if remote and (logged in history.validations or logged % 100 == 0):
                writer.flush()
                storage.copy_folder(local, target)

        yield publish
        publish()


def _export(job: TrainingJob, checkpoints: Checkpoints, history: History) -> None:
    model = build_model(job)  # a stock one, with no hooks or shards
    load_weights(model, checkpoints.best_at(history.best_step))
    with tempfile.TemporaryDirectory() as local:
        adapted, earlier = hasattr(model, "peft_config"), job.task.starting_adapter()
        if job.settings.save_adapter and adapted and earlier is not None:
            job.task.export_adapter(adapter_of(model), earlier, local)
        else:
            job.task.export(model.merge_and_unload() if adapted else model, local)
        storage.copy_folder(local, f"{job.folder}/model")
    storage.write_text(f"{job.folder}/history.json", history.model_dump_json())
    storage.remove(checkpoints.folder)
