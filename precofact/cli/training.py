"""Commands that learn from labelled rows."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from precofact.cli import options as o
from precofact.schema.errors import PrecofactError

if TYPE_CHECKING:
    from precofact.io.rows.reading import RecordReader


class Part(StrEnum):
    classifier = "classifier"
    reader = "reader"
    fakenet = "fakenet"
    marker = "marker"


def _show_next_steps(bundle: str) -> None:
    print(f"\nWrote the bundle {bundle}. Next:")
    print(f"  precofact verify INPUT -o verdicts.jsonl --model {shlex.quote(bundle)}")
    print(f"  precofact check DRAFT --source SOURCES --model {shlex.quote(bundle)}")
    print(f"  precofact serve --model {shlex.quote(bundle)}")


def _show_gains(validation: Mapping[str, Mapping[str, Any]]) -> None:
    for name, scores in validation.items():
        if (before := scores.get("untrained_score")) is not None:
            after = scores["score"]
            outcome = f"{after:.3f} trained" if after > before else "and training did no better"
            print(f"{name}: on validation, {before:.3f} untrained, {outcome}")


def _reader(
    source: str,
    columns: o.Texts,
    labels: o.Texts,
    encoding: str,
    skip_invalid: bool,
    texts: bool | None = None,
) -> "RecordReader":
    """For claims with a label; or, where the first row says so, for texts with `supported`."""
    from precofact.training.evaluation.text_scores import holds_checked_texts

    if texts is None:
        with suppress(PrecofactError):  # --column may name a field that only claims have
            texts = holds_checked_texts(
                source, o.record_reader(columns, None, encoding, texts=True)
            )
    if texts:
        o.refuse_unused("on texts, which have `supported` and no label", {"--label": labels})
    return o.record_reader(columns, labels, encoding, skip_invalid, bool(texts))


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
    from precofact.cli.scores import show_calibration, show_text_calibration
    from precofact.commands.calibrating import calibrate_bundle
    from precofact.commands.learning_texts import calibrate_score
    from precofact.commands.overwriting import models_of, refuse_overwriting
    from precofact.pipeline.bundle import open_bundle

    files = _reader(data, columns, labels, encoding, skip_invalid)
    bundle = open_bundle(model, overrides or ())
    refuse_overwriting({"-o": output}, [data, model, *models_of(bundle.recipe)])
    with o.runner(use_ray) as runner:
        arguments = runner, bundle, data, target_error, output, files
        if files.dialect.texts:
            show_text_calibration(calibrate_score(*arguments))
        else:
            show_calibration(calibrate_bundle(*arguments), target_error)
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
    from precofact.commands.learning_texts import train_marker
    from precofact.commands.overwriting import models_of, refuse_overwriting
    from precofact.commands.training import train_bundle
    from precofact.io.recipes import load_recipe

    texts = {Part.marker: True, Part.classifier: None}.get(part, False)
    files, sources = (
        _reader(train, columns, labels, encoding, skip_invalid, texts),
        (train, validation),
    )
    if part == Part.reader or files.dialect.texts:
        trained = "marker" if files.dialect.texts else "reader"
        o.refuse_unused(f"on the {trained}, which is no member", {"--member": member})
    loaded = load_recipe(recipe, overrides or ())
    refuse_overwriting({"-o": output}, [train, validation, *models_of(loaded)])
    with o.runner(use_ray) as runner:
        if files.dialect.texts:
            bundle = train_marker(runner, loaded, sources, output, files)
        else:
            bundle = train_bundle(runner, part.value, member, loaded, sources, output, files)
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
    from precofact.cli.display import figure, show_table
    from precofact.commands.distilling import distill_bundle
    from precofact.commands.overwriting import models_of, refuse_overwriting
    from precofact.io.recipes import load_recipe
    from precofact.pipeline.bundle import open_bundle

    loaded, bundle = load_recipe(recipe, overrides or ()), open_bundle(teacher)
    models = [teacher, *models_of(bundle.recipe), *models_of(loaded)]
    refuse_overwriting({"-o": output}, [train, validation, *models])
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
    from precofact.cli.scores import show_systems, show_text_calibration
    from precofact.commands.learning_texts import run_on_texts
    from precofact.commands.whole_run import run_pipeline
    from precofact.io.recipes import load_recipe

    loaded = load_recipe(recipe, overrides or ())
    files, folder = _reader(train, columns, labels, encoding, skip_invalid), output.rstrip("/")
    with o.ray_runner() as runner:
        if files.dialect.texts:
            bundle, found = run_on_texts(runner, loaded, (train, validation), test, output, files)
            show_text_calibration(found)
            _show_gains(bundle.validation)
        else:
            sources = train, validation, test
            outcome = run_pipeline(runner, runner.search, loaded, sources, output, files)
            show_systems(outcome.scores)
            print()
            _show_gains(outcome.validation)
            print(f"{outcome.ensemble.summary()}\nReport: {folder}/report.html")
    if test:
        print(f"Verdicts on the test rows: {folder}/test.jsonl")
    _show_next_steps(f"{folder}/bundle")
