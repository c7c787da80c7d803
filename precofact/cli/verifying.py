"""Commands that read rows and write rows."""

import time
from functools import partial
from typing import Annotated

from typer import Argument, Option

from precofact.cli import options as o
from precofact.cli.indexing import index_for
from precofact.schema.errors import PrecofactError

Source = Annotated[str, Argument(metavar="INPUT", help=o.INPUT_HELP)]


def verify(
    rows: Annotated[str | None, Argument(metavar="[INPUT]", help=o.INPUT_HELP)] = None,
    output: Annotated[
        str | None, Option("--output", "-o", help="Where INPUT's verdicts go.")
    ] = None,
    claim: Annotated[str | None, Option(help="One claim, instead of INPUT.")] = None,
    evidence: Annotated[o.Texts, Option(help="Its evidence; repeat for more documents.")] = None,
    question: Annotated[o.Texts, Option(help="Its questions; generated if none.")] = None,
    sources: o.Sources = None,
    index: o.Index = None,
    as_json: o.AsJson = False,
    model: o.Model = None,
    overrides: o.Overrides = None,
    ensemble: Annotated[str | None, Option(help="A file from `tune ensemble`.")] = None,
    no_answers: o.NoAnswers = False,
    fast: o.Fast = False,
    use_ray: o.UseRay = False,
    columns: o.Columns = None,
    labels: o.Labels = None,
    encoding: o.Encoding = o.UTF8,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Give a verdict on each row of a file, or on one claim."""
    from precofact.commands.overwriting import refuse_overwriting
    from precofact.io.progress import log
    from precofact.pipeline.bundle import open_bundle
    from precofact.schema.records import check_record

    files = o.record_reader(columns, labels, encoding, skip_invalid)
    searching = bool(sources or index)
    if rows is None and output is None and claim is not None and bool(evidence) != searching:
        o.refuse_unused("on one claim", {"--column": columns, "--label": labels})
        if not sources:
            for_files = {"--encoding": encoding != o.UTF8, "--skip-invalid": skip_invalid}
            o.refuse_unused("when no file is read", for_files)
        row = {
            "claim": claim,
            "evidence": evidence[0] if evidence and not evidence[1:] else evidence,
        }
        record = check_record(row | {"question": question}, 1, searching)
        o.warn_of_file_names([claim, *(evidence or ())], "name it with --source")
        bundle = open_bundle(model, overrides or (), ensemble)

        from precofact.cli.display import show_verdict
        from precofact.pipeline.verifier import Verifier

        with o.runner(use_ray) as runner:
            index = index_for(sources, index, bundle, runner, files, own=[])
            load = partial(Verifier, bundle, answers=not no_answers, fast=fast, index=index)
            [verdict] = runner.call(lambda: load().verify_many([record.to_row()]))
        if as_json:
            print(verdict.model_dump_json())
        else:
            show_verdict(verdict)
        return
    if rows is None or output is None or claim is not None or evidence or question:
        raise PrecofactError(
            "give either INPUT and -o OUT, or --claim with one of --evidence, --source and --index"
        )

    from precofact.commands.verifying import verify_file

    o.refuse_unused("with -o, whose name sets the format", {"--json": as_json})
    refuse_overwriting({"-o": output}, [rows, ensemble], [*(sources or ()), index, model])
    started = time.monotonic()
    bundle = open_bundle(model, overrides or (), ensemble)
    with o.runner(use_ray) as runner:
        index = index_for(sources, index, bundle, runner, files, [rows, output], output * use_ray)
        tally = verify_file(runner, rows, output, bundle, files, not no_answers, fast, index)
    log.info("Wrote %s in %.0f s: %s", output, time.monotonic() - started, o.counts(tally))


def convert(
    source: Source,
    output: Annotated[str, Argument(metavar="OUT", help="The name's ending sets the format.")],
    columns: o.Columns = None,
    labels: o.Labels = None,
    encoding: o.Encoding = o.UTF8,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Check a file, and write it in another format with the standard names."""
    from precofact.commands.batch import convert_file

    convert_file(source, output, o.record_reader(columns, labels, encoding, skip_invalid))


def sample(
    source: Source,
    output: o.OutputFile,
    per_label: Annotated[int, Option(min=1, help="Rows to draw of each label.")] = 10,
    seed: int = 0,
    columns: o.Columns = None,
    labels: o.Labels = None,
    encoding: o.Encoding = o.UTF8,
) -> None:
    """Draw a blind, label-balanced sample for people to label and `evaluate` to score."""
    from precofact.io.rows.writing import write_rows
    from precofact.training.evaluation.sample import blind_sample

    files = o.record_reader(columns, labels, encoding)
    files.outputs.append(output)
    write_rows(blind_sample(files.records(source, labelled=True), per_label, seed), output)


def features(
    source: Source,
    output: o.OutputFile,
    recipe: o.RecipeName = "small",
    overrides: o.Overrides = None,
    use_ray: o.UseRay = True,
    columns: o.Columns = None,
    labels: o.Labels = None,
    encoding: o.Encoding = o.UTF8,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Compute the paper's 65 features of each row, from the answers that it has."""
    from precofact.commands.overwriting import refuse_overwriting
    from precofact.commands.preparing import extract_features
    from precofact.io.recipes import load_recipe

    refuse_overwriting({"-o": output}, [source, recipe])
    settings = load_recipe(recipe, overrides or ()).features
    files = o.record_reader(columns, labels, encoding, skip_invalid)
    with o.runner(use_ray) as runner:
        extract_features(runner, source, output, settings, files)
