"""What both searches need of Ray Tune, and the ensemble's search."""

import os
import tempfile
from collections.abc import Callable, Sequence
from typing import Any

import optuna
import ray
from ray import tune
from ray.tune.search.optuna import OptunaSearch

from precofact.ensemble import trials as ensemble
from precofact.ensemble.formulas import Formula
from precofact.errors import PrecofactError

_RANDOM_TRIALS = 8  # before TPE has anything to go by


def run_trials(
    trainable: Callable[[dict[str, Any]], Any],
    space: dict[str, Any],
    first: list[dict[str, Any]],
    seed: int,
    retries: int,
    callbacks: Sequence[tune.Callback] = (),
    **settings: Any,
) -> tune.ResultGrid:
    """Maximise `score` with Optuna. Trials reserve no CPU, and stay on the driver's node."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    os.environ["TUNE_DISABLE_AUTO_CALLBACK_LOGGERS"] = "1"  # callers keep their own results
    os.environ["TUNE_DISABLE_SIGINT_HANDLER"] = "1"  # or Ctrl-C would return half a search
    os.environ["RAY_AIR_NEW_OUTPUT"] = "0"  # the new one prints tables even when told not to
    os.environ["RAY_CHDIR_TO_TRIAL_DIR"] = "0"
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=_RANDOM_TRIALS)
    here = {f"node:{ray.util.get_node_ip_address()}": 0.001}
    with tempfile.TemporaryDirectory() as scratch:
        return tune.Tuner(
            tune.with_resources(trainable, tune.PlacementGroupFactory([here])),
            param_space=space,
            tune_config=tune.TuneConfig(
                search_alg=OptunaSearch(points_to_evaluate=first, sampler=sampler),
                metric="score",
                mode="max",
                **settings,
            ),
            run_config=tune.RunConfig(
                storage_path=scratch,
                verbose=0,
                callbacks=list(callbacks),
                failure_config=tune.FailureConfig(max_failures=retries),
            ),
        ).fit()


def _ensemble_trial(suggestion: dict[str, Any], problem: ensemble.Problem) -> dict[str, Any]:
    trial = ensemble.run_trial(problem, suggestion)
    return {"score": trial.accuracy, "formula": trial.formula.model_dump_json()}


def search_ensemble(problem: ensemble.Problem, trials: int, seed: int) -> list[ensemble.Trial]:
    members = list(problem.probabilities)
    space = {"shape": tune.choice(list(ensemble.shapes(members)))}
    for index in range(ensemble.parameter_count(members)):
        space[f"weight_{index}"] = tune.uniform(0, 1)
        space[f"exponent_{index}"] = tune.loguniform(*ensemble.EXPONENT_RANGE)
    first = ensemble.starting_points(members)
    results = run_trials(
        tune.with_parameters(_ensemble_trial, problem=problem),
        space,
        first,
        seed,
        retries=3,
        num_samples=max(trials, len(first)),
        max_concurrent_trials=1,  # so that a seed gives the same suggestions
        reuse_actors=True,
    )
    if results.errors:
        raise PrecofactError(f"the ensemble search failed: {results.errors[0]}")
    return [
        ensemble.Trial(
            Formula.model_validate_json(result.metrics["formula"]), result.metrics["score"]
        )
        for result in results
    ]
