"""What both searches need of Ray Tune."""

import os
import tempfile
from collections.abc import Callable, Sequence
from typing import Any

import optuna
from ray import tune
from ray.tune.search import Searcher
from ray.tune.search.optuna import OptunaSearch

_RANDOM_TRIALS = 8  # before TPE has anything to go by


def optuna_search(space: dict[str, Any], first: list[dict[str, Any]], seed: int) -> Searcher:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=_RANDOM_TRIALS)
    return OptunaSearch(
        OptunaSearch.convert_search_space(space), "score", "max", list(first), sampler
    )


def run_trials(
    trainable: Callable[[dict[str, Any]], Any],
    resources: dict[str, float],
    searcher: Searcher,
    retries: int,
    callbacks: Sequence[tune.Callback] = (),
    **settings: Any,
) -> tune.ResultGrid:
    """Maximises `score`."""
    os.environ["TUNE_DISABLE_AUTO_CALLBACK_LOGGERS"] = "1"  # callers keep their own results
    os.environ["TUNE_DISABLE_SIGINT_HANDLER"] = "1"  # or Ctrl-C would return half a search
    os.environ["RAY_AIR_NEW_OUTPUT"] = "0"  # the new one prints tables even when told not to
    os.environ["RAY_CHDIR_TO_TRIAL_DIR"] = "0"
    with tempfile.TemporaryDirectory() as scratch:
        return tune.Tuner(
            tune.with_resources(trainable, tune.PlacementGroupFactory([resources])),
            tune_config=tune.TuneConfig(
                search_alg=searcher, metric="score", mode="max", **settings
            ),
            run_config=tune.RunConfig(
                storage_path=scratch,
                verbose=0,
                callbacks=list(callbacks),
                failure_config=tune.FailureConfig(max_failures=retries),
            ),
        ).fit()
