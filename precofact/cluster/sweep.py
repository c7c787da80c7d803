"""`precofact tune sweep`: Optuna proposes recipes, Ray Train runs each, ASHA ends the weak."""

import itertools
import math
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from typing import Any

import ray
import yaml
from ray import tune
from ray.tune.schedulers import ASHAScheduler

from precofact.cluster.capacity import Capacity
from precofact.cluster.runner import RayRunner
from precofact.cluster.tune import optuna_search, run_trials
from precofact.commands.batch import save_skipped
from precofact.commands.fitting import Trainer
from precofact.commands.splits import Data
from precofact.commands.training import choose_member, fit_part
from precofact.io import recipes, storage
from precofact.io.progress import log
from precofact.io.rows.reading import RecordReader
from precofact.io.spaces import Space
from precofact.io.storage.work import work_folder
from precofact.schema import spec
from precofact.schema.errors import PrecofactError
from precofact.training.job import Event


@dataclass(frozen=True)
class SweepTrial:
    point: dict[str, Any]
    score: float | None  # the best on validation
    outcome: str


def _recipe_at(point: dict[str, Any], recipe: spec.Recipe, space: Space) -> spec.Recipe:
    return recipes.build_recipe(recipes.to_mapping(recipe), space.changes(point), "of a trial")


def _trial(
    point: dict[str, Any],
    recipe: spec.Recipe,
    space: Space,
    data: Data,
    work: str,
    capacity: Capacity,
) -> None:
    scores: list[float] = []

    def report(event: Event) -> None:
        if event.validation:
            scores.append(event.validation["score"])
            tune.report({"score": max(scores), "finished": False})

    with ExitStack() as lifetime:
        runner = RayRunner(lifetime, capacity)
        trainer = Trainer(runner, _recipe_at(point, recipe, space), work, report)
        # Trials share answers, features and examples, but each trains in a folder of its own.
        trainer.subfolder = f"trials/{tune.get_context().get_trial_id()}"
        trainer.keep_better = False  # or every weak trial would tie with the model as it started
        fit_part(trainer, data, space.part, space.member)
        [history] = trainer.histories.values()
        tune.report({"score": history.best["score"], "finished": True})


def _tune_space(space: Space) -> dict[str, Any]:
    axes = {key: tune.choice(list(range(size))) for key, size in space.options().items()}
    for key, span in space.ranges.items():
        if span.integer:
            sample = tune.lograndint if span.log else tune.randint
            axes[key] = sample(int(span.low), int(span.high) + 1)
        else:
            axes[key] = (tune.loguniform if span.log else tune.uniform)(span.low, span.high)
    return axes


def _grid(space: Space) -> list[dict[str, Any]]:
    sizes = space.options()
    return [
        dict(zip(sizes, at, strict=True)) for at in itertools.product(*map(range, sizes.values()))
    ]


def _training_of(recipe: spec.Recipe, space: Space) -> spec.Training:
    part: Any = recipe.reader
    if space.part != "reader":
        part = recipe.members[choose_member(recipe, space.part, space.member)]
    own = part.training.model_dump(exclude_unset=True) if isinstance(part, spec.Trainable) else {}
    return recipe.training.model_copy(update=own)


def _asha() -> ASHAScheduler:
    return ASHAScheduler(max_t=10**6, reduction_factor=2)


def _outcome(result: tune.Result) -> str:
    if result.error:
        cause = getattr(result.error, "cause", result.error)
        return f"failed: {(str(cause).strip() or repr(cause)).splitlines()[-1]}"
    return "finished" if result.metrics.get("finished") else "stopped early"


class _Progress(tune.Callback):
    def on_trial_result(
        self, iteration: int, trials: list[Any], trial: Any, result: Any, **_: Any
    ) -> None:
        state = "finished" if result["finished"] else "running"
        log.info("Trial %d, %s: best score %.4f", trials.index(trial) + 1, state, result["score"])

    def on_trial_error(self, iteration: int, trials: list[Any], trial: Any, **_: Any) -> None:
        log.warning("Trial %d failed; the sweep goes on", trials.index(trial) + 1)


def run_sweep(
    runner: RayRunner,
    recipe: spec.Recipe,
    space: Space,
    trials: int,
    sources: tuple[str, str | None],
    output: str,
    files: RecordReader,
) -> list[SweepTrial]:
    """The trials, best first. Writes them, and the best one's recipe."""
    output = storage.absolute(output)
    # A misspelt key would fail every trial, one slow start after another.
    corner = dict.fromkeys(space.options(), 0) | {k: span.low for k, span in space.ranges.items()}
    sample = _recipe_at(corner, recipe, space)
    training = _training_of(sample, space)
    files.outputs += [f"{output}/{name}" for name in ("work", "trials.json")]
    data = Data.read(*sources, files, space.part != "reader", recipe.seed)
    # A small space of choices is a comparison: each one gets its turn, once.
    size = math.inf if space.ranges else math.prod(space.options().values())
    count = int(min(size, trials))
    first = _grid(space) if count == size else []

    with work_folder(f"{output}/work"):
        save_skipped(files, f"{output}/rows")
        runner.connect()
        capacity = runner.capacity
        needed = capacity.for_training(training)
        workers = capacity.max_workers or capacity.for_models().count
        trial = tune.with_parameters(
            _trial, recipe=recipe, space=space, data=data, work=f"{output}/work", capacity=capacity
        )
        with capacity.keeping(needed):
            results = run_trials(
                trial,
                # A trial only drives its training, and reads the rows from this node's disk.
                {f"node:{ray.util.get_node_ip_address()}": 0.001},
                optuna_search(_tune_space(space), first, recipe.seed),
                retries=0,
                callbacks=[_Progress()],
                num_samples=count,
                max_concurrent_trials=max(1, workers // training.workers),
                scheduler=_asha() if space.stop_early else None,
            )
        storage.remove(f"{output}/work/trials")  # the sweep's result is a recipe, not a model
        found = [
            SweepTrial(
                result.config,
                None if result.error else result.metrics.get("score"),
                _outcome(result),
            )
            for result in results
        ]
        found.sort(
            key=lambda trial: -math.inf if trial.score is None else trial.score, reverse=True
        )
        shown = [
            SweepTrial(space.shown(trial.point), trial.score, trial.outcome) for trial in found
        ]
        storage.write_json(f"{output}/trials.json", list(map(asdict, shown)))
        if found[0].score is None:
            raise PrecofactError(f"every trial failed. The first one {found[0].outcome}")
        best = recipes.to_mapping(_recipe_at(found[0].point, recipe, space))
        storage.write_text(f"{output}/best.yaml", yaml.safe_dump(best, sort_keys=False))
    return shown
