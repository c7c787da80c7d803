"""Commands that learn from labelled rows."""

import shlex
from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Any

from typer import Argument, Option

from precofact.cli import options as o
from precofact.errors import PrecofactError


class Part(StrEnum):
    classifier = "classifier"
    reader = "reader"
    fakenet = "fakenet"


def _show_next_steps(bundle: str) -> None:
    print(f"\nWrote the bundle {bundle}. Next:")
    print(f"  precofact verify INPUT -o verdicts.jsonl --model {shlex.quote(bundle)}")
    print(f"  precofact serve --model {shlex.quote(bundle)}")


def _show_gains(validation: Mapping[str, Mapping[str, Any]]) -> None:
    for name, scores in validation.items():
        if (before := scores.get("untrained_score")) is not None:
            after = scores["score"]
            outcome = f"{after:.3f} trained" if after > before else "and training did no better"
            print(f"{name}: on validation, {before:.3f} untrained, {outcome}")


def calibrate(
    data: Annotated[str, Option(help=f"50 to 500 labelled rows like yours. {o.INPUT_HELP}")],
    output: o.OutputFolder,
    model: o.Model = None,
    target_error: o.TargetError = 0.1,
    overrides: o.Overrides = None,
    use_ray: o.UseRay = False,
    columns: o.Columns = None,
    labels: o.Labels = None,
    encoding: o.Encoding = o.UTF8,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Fit a verifier's last step and its review threshold to a few labels, with no training."""
    from precofact.bundle import open_bundle
    from precofact.cli.display import show_calibration
    from precofact.workflows.calibrating import calibrate_bundle

    files = o.record_reader(columns, labels, encoding, skip_invalid)
    bundle = open_bundle(model, overrides or ())
    with o.runner(use_ray) as runner:
        found = calibrate_bundle(runner, bundle, data, target_error, output, files)
    show_calibration(found, target_error)
    _show_next_steps(output)


def train(
    part: Annotated[Part, Argument(help="What to train.")],
    train: o.Train,
    output: o.OutputFolder,
    recipe: o.RecipeName = "default",
    validation: o.Validation = None,
    member: Annotated[str | None, Option(help="Which one, if the recipe has several.")] = None,
    overrides: o.Overrides = None,
    use_ray: o.UseRay = True,
    columns: o.Columns = None,
    labels: o.Labels = None,
    encoding: o.Encoding = o.UTF8,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Train one model, and write it as a bundle. The same command again resumes."""
    from precofact.recipes import load_recipe
    from precofact.workflows.training import train_bundle

    loaded = load_recipe(recipe, overrides or ())
    files = o.record_reader(columns, labels, encoding, skip_invalid)
    with o.runner(use_ray) as runner:
        bundle = train_bundle(
            runner, part.value, member, loaded, (train, validation), output, files
        )
    for name, scores in bundle.validation.items():
        print(f"{name}: " + ", ".join(f"{key} {value:.4g}" for key, value in scores.items()))
    _show_gains(bundle.validation)
    _show_next_steps(output)


def distill(
    teacher: Annotated[str, Option(help="A bundle, or default, accurate or stock.")],
    train: Annotated[str, Option(help=f"Rows, with labels or without. {o.INPUT_HELP}")],
    output: o.OutputFolder,
    recipe: o.RecipeName = "small",
    validation: o.Validation = None,
    member: Annotated[str | None, Option(help="Which classifier, if there are several.")] = None,
    overrides: o.Overrides = None,
    use_ray: o.UseRay = True,
    columns: o.Columns = None,
    labels: o.Labels = None,
    encoding: o.Encoding = o.UTF8,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Train the recipe's classifier on a teacher's probabilities, as a bundle that is cheap."""
    from precofact.bundle import open_bundle
    from precofact.cli.display import figure, show_table
    from precofact.recipes import load_recipe
    from precofact.workflows.distilling import distill_bundle

    loaded, bundle = load_recipe(recipe, overrides or ()), open_bundle(teacher)
    files = o.record_reader(columns, labels, encoding, skip_invalid)
    with o.runner(use_ray) as runner:
        found = distill_bundle(runner, bundle, loaded, member, (train, validation), output, files)
    show_table(
        ["", "Accuracy", "Verdicts a second"],
        ([n, figure(found.accuracy.get(n)), f"{v:.3g}"] for n, v in found.rows_a_second.items()),
    )
    print(f"\nThey agree on {found.agreement:.1%} of the {found.rows:,} validation rows.")
    _show_next_steps(output)


def run(
    train: o.Train,
    output: o.OutputFolder,
    recipe: o.RecipeName = "default",
    validation: o.Validation = None,
    test: Annotated[str | None, Option(help="Rows to verify with the finished bundle.")] = None,
    overrides: o.Overrides = None,
    columns: o.Columns = None,
    labels: o.Labels = None,
    encoding: o.Encoding = o.UTF8,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Train every model, tune their ensemble, and write a bundle and a report."""
    from precofact.cli.display import show_systems
    from precofact.recipes import load_recipe
    from precofact.workflows.pipeline import run_pipeline

    loaded = load_recipe(recipe, overrides or ())
    files = o.record_reader(columns, labels, encoding, skip_invalid)
    with o.ray_runner() as runner:
        outcome = run_pipeline(
            runner, runner.search, loaded, (train, validation, test), output, files
        )
    folder = output.rstrip("/")
    show_systems(outcome.scores)
    print()
    _show_gains(outcome.validation)
    print(f"{outcome.ensemble.summary()}\nReport: {folder}/report.html")
    if test:
        print(f"Verdicts on the test rows: {folder}/test.jsonl")
    _show_next_steps(f"{folder}/bundle")


def ensemble(
    gold: Annotated[str, Option(help="Labelled rows that no member trained on.")],
    member: Annotated[list[str], Option(metavar="NAME=PREDICTIONS", help="Once for each member.")],
    output: Annotated[str, Option("--output", "-o", help="A JSON file.")],
    target_error: Annotated[float, Option(help="Among rows that need no review.")] = 0.1,
    trials: Annotated[int, Option(help="For each fold.")] = 24,
    folds: int = 5,
    seed: Annotated[int, Option(min=0)] = 0,
    columns: o.Columns = None,
    labels: o.Labels = None,
    encoding: o.Encoding = o.UTF8,
) -> None:
    """Find how to combine members' predictions, if that beats the best of them."""
    from pydantic import ValidationError

    from precofact.cli.display import show_table
    from precofact.errors import describe
    from precofact.recipes.schema import Search
    from precofact.workflows.ensembling import tune_from_files

    try:
        settings = Search(trials=trials, folds=folds, target_error=target_error)
    except ValidationError as error:
        raise PrecofactError(describe(error)) from None
    members, files = o.pairs(member, "--member"), o.record_reader(columns, labels, encoding)
    with o.ray_runner() as runner:
        tuned = tune_from_files(runner.search, gold, members, settings, seed, output, files)
    accuracies = tuned.findings.members | {"chosen, out of fold": tuned.findings.accuracy}
    show_table(["System", "Accuracy"], ([name, f"{a:.3f}"] for name, a in accuracies.items()))
    print(f"\n{tuned.summary()}")


def sweep(
    recipe: o.RecipeName,
    space: Annotated[
        str, Option(help="learning-rate, lengths, table3, table4, table5, or a file.")
    ],
    train: o.Train,
    output: o.OutputFolder,
    validation: o.Validation = None,
    trials: Annotated[int, Option(min=1, help="At most.")] = 12,
    overrides: o.Overrides = None,
    columns: o.Columns = None,
    labels: o.Labels = None,
    encoding: o.Encoding = o.UTF8,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Search recipe keys with a training run for each trial, and write the best recipe."""
    from precofact.cli.display import show_table
    from precofact.cluster.sweep import run_sweep
    from precofact.recipes import load_recipe
    from precofact.recipes.space import load_space

    loaded, axes = load_recipe(recipe, overrides or ()), load_space(space)
    files = o.record_reader(columns, labels, encoding, skip_invalid)
    with o.ray_runner() as runner:
        ranked = run_sweep(runner, loaded, axes, trials, (train, validation), output, files)
    keys = list(ranked[0].point)

    def cell(value: object) -> object:
        return f"{value:.4g}" if isinstance(value, float) else "-" if value is None else value

    show_table(
        ["Score", *keys, "Outcome"],
        ([cell(t.score), *(cell(t.point[key]) for key in keys), t.outcome] for t in ranked),
    )
    print(f"\nThe best recipe is {output.rstrip('/')}/best.yaml")
