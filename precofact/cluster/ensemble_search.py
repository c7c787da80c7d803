"""The ensemble's search: every fold's trials side by side, in one Tune experiment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import ray
from ray import tune
from ray.tune.search import Searcher

from precofact.cluster.capacity import Capacity
from precofact.cluster.tune import optuna_search, run_trials
from precofact.models.formulas import Formula
from precofact.schema.errors import PrecofactError
from precofact.training.ensemble import trials as ensemble

_ROUND = 4  # trials of one fold that run at once
_ATTEMPTS = 4

OnDone = Callable[[int, list[ensemble.Trial]], None]


@dataclass
class _Fold:
    """Optuna hears of a round only when all of it has ended, so timing cannot sway a search."""

    searcher: Searcher
    total: int
    trials: list[ensemble.Trial] = field(default_factory=list)
    round: dict[str, dict[str, Any] | None] = field(default_factory=dict)  # results, by trial

    def has_room(self) -> bool:
        return len(self.round) < min(_ROUND, self.total - len(self.trials))

    def record(self, trial_id: str, result: dict[str, Any]) -> None:
        self.round[trial_id] = result
        ended = {name: found for name, found in self.round.items() if found}
        if len(ended) == len(self.round) and not self.has_room():
            for name, found in ended.items():
                self.searcher.on_trial_complete(name, found)
                formula = Formula.model_validate_json(found["formula"])
                self.trials.append(ensemble.Trial(formula, found["score"]))
            self.round = {}


@dataclass(frozen=True)
class _Attempt:
    name: str  # the first attempt's, by which its fold knows it
    suggestion: dict[str, Any]
    number: int = 1


class _Folds(Searcher):
    """Retries too, as Tune gives up on a trial whose reused actor is lost before it starts."""

    def __init__(self, folds: list[_Fold], on_done: OnDone) -> None:
        super().__init__("score", "max")
        self._folds, self._on_done = folds, on_done
        self._running: dict[str, _Attempt] = {}
        self._again: list[_Attempt] = []
        self.failed = False

    def suggest(self, trial_id: str) -> Any:
        if self.failed or all(len(fold.trials) == fold.total for fold in self._folds):
            return Searcher.FINISHED
        attempt = self._again.pop() if self._again else self._new(trial_id)
        if attempt is None:
            return None
        self._running[trial_id] = attempt
        return attempt.suggestion

    def _new(self, name: str) -> _Attempt | None:
        for number, fold in enumerate(self._folds):
            if fold.has_room():
                fold.round[name] = None
                return _Attempt(name, fold.searcher.suggest(name) | {"fold": number})
        return None

    def on_trial_complete(self, trial_id: str, result: Any = None, error: bool = False) -> None:
        attempt = self._running.pop(trial_id)
        if not error:
            number = attempt.suggestion["fold"]
            fold = self._folds[number]
            fold.record(attempt.name, result)
            if len(fold.trials) == fold.total:
                self._on_done(number, fold.trials)
        elif attempt.number < _ATTEMPTS:
            self._again.append(replace(attempt, number=attempt.number + 1))
        else:
            self.failed = True

    def save(self, checkpoint_path: str) -> None:
        """Tune asks for this now and then. `on_done` keeps all that is worth keeping."""


def _trial(suggestion: dict[str, Any], problems: Sequence[ensemble.Problem]) -> dict[str, Any]:
    trial = ensemble.run_trial(problems[suggestion["fold"]], suggestion)
    return {"score": trial.accuracy, "formula": trial.formula.model_dump_json()}


def _searcher(
    problems: Sequence[ensemble.Problem], trials: int, seed: int, on_done: OnDone
) -> _Folds:
    members = list(problems[0].probabilities)
    space = {"shape": tune.choice(list(ensemble.shapes(members)))}
    for index in range(ensemble.parameter_count(members)):
        space[f"weight_{index}"] = tune.uniform(0, 1)
        space[f"exponent_{index}"] = tune.loguniform(*ensemble.EXPONENT_RANGE)
    first = ensemble.starting_points(members)
    total = max(trials, len(first))
    return _Folds([_Fold(optuna_search(space, first, seed), total) for _ in problems], on_done)


def search_ensembles(
    problems: Sequence[ensemble.Problem],
    trials: int,
    seed: int,
    on_done: OnDone,
    capacity: Capacity,
) -> None:
    folds = _searcher(problems, trials, seed, on_done)
    results = run_trials(
        tune.with_parameters(_trial, problems=problems),
        {"CPU": 1},
        folds,
        retries=0,
        num_samples=-1,  # until the folds say so
        # A trial takes less time than a node does to start, so none is asked for.
        max_concurrent_trials=capacity.max_workers or int(ray.cluster_resources()["CPU"]),
        reuse_actors=True,
    )
    if folds.failed:
        raise PrecofactError(f"the ensemble search failed: {results.errors[-1]}")
