"""The two `precofact tune` commands."""

from typing import Annotated

from typer import Option

from precofact.cli import options as o
from precofact.schema.errors import PrecofactError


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
    from precofact.commands.ensembling import tune_from_files
    from precofact.commands.overwriting import refuse_overwriting
    from precofact.schema.errors import describe
    from precofact.schema.spec import Search

    try:
        settings = Search(trials=trials, folds=folds, target_error=target_error)
    except ValidationError as error:
        raise PrecofactError(describe(error)) from None
    members, files = o.pairs(member, "--member"), o.record_reader(columns, labels, encoding)
    refuse_overwriting({"-o": output}, [gold, *members.values()])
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
    from precofact.commands.overwriting import refuse_overwriting
    from precofact.io.recipes import load_recipe
    from precofact.io.spaces import load_space

    refuse_overwriting(
        {f"the sweep's {name}": f"{output}/{name}" for name in ("best.yaml", "trials.json")},
        [recipe, space, train, validation],
    )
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
