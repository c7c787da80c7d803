"""The command that checks whole texts."""

import math
import time
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from precofact.cli import options as o
from precofact.cli.indexing import index_for
from precofact.cli.results import UNDER_THE_BAR, Results, check_name
from precofact.commands.gate import Gate
from precofact.schema.checked import CheckedText
from precofact.schema.errors import PrecofactError
from precofact.schema.records import check_row
from precofact.schema.texts import MAX_TEXT_CHARACTERS


def _bar(fails: str, metavar: str = "SHARE") -> Any:
    def number(value: float) -> float:
        if math.isnan(value):  # it is in every range, and no run would fail on it
            raise BadParameter("must be a number from 0 to 1")
        return value

    described = f"Exit with {UNDER_THE_BAR} if {fails}."
    return Option(min=0, max=1, metavar=metavar, callback=number, help=described)


def check(
    path: Annotated[
        str | None,
        Argument(metavar="[FILE|ROWS]", help="A document, or -. With -o, rows."),
    ] = None,
    output: Annotated[str | None, Option("--output", "-o", help="Where ROWS' results go.")] = None,
    text: Annotated[str | None, Option(help="The text itself, instead of FILE.")] = None,
    sources: o.Sources = None,
    index: o.Index = None,
    evidence: Annotated[o.Texts, Option(help="A source's text itself; repeat it.")] = None,
    prompt: Annotated[str | None, Option(help="The question that the text answers.")] = None,
    as_json: o.AsJson = False,
    report: o.Report = None,
    comments: Annotated[
        str | None, Option(metavar="OUT.docx", help="Write the text with a comment on each fault.")
    ] = None,
    junit: Annotated[str | None, Option(metavar="FILE", help="Write JUnit XML here.")] = None,
    min_supported: Annotated[float, _bar("fewer of the rows are supported answers")] = 0,
    max_declined: Annotated[float, _bar("more of the rows give no answer")] = 1,
    fail_under: Annotated[float, _bar("any score is lower", "SCORE")] = 0,
    model: o.Model = None,
    overrides: o.Overrides = None,
    fast: o.Fast = False,
    use_ray: o.UseRay = False,
    columns: o.Columns = None,
    encoding: o.Encoding = o.UTF8,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Mark what its sources do not support in a draft, a summary or an answer."""
    from precofact.commands.overwriting import refuse_overwriting
    from precofact.io.progress import log
    from precofact.language.intake import Text
    from precofact.pipeline.bundle import open_bundle

    results = Results(Gate(fail_under, min_supported, max_declined), report, junit)
    check_name("--comments", comments, ".docx")
    files = o.record_reader(columns, None, encoding, skip_invalid, texts=True)
    outputs = {"-o": output, "--report": report, "--junit": junit, "--comments": comments}
    refuse_overwriting(outputs, [path], [*(sources or ()), index, model])
    own = [path, *outputs.values()]
    if path and output and text is None and not (evidence or prompt):
        from precofact.commands.checking import check_file

        o.refuse_unused("with -o, whose name sets the format", {"--json": as_json})
        o.refuse_unused("on ROWS; it is for one text", {"--comments": comments})
        started = time.monotonic()
        bundle = open_bundle(model, overrides or ())
        with o.runner(use_ray) as runner:
            index = index_for(sources, index, bundle, runner, files, own, output * use_ray)
            check_file(runner, path, output, bundle, files, fast, index, results.add)
        log.info(
            "Wrote %s in %.0f s: %s", output, time.monotonic() - started, o.counts(results.tally)
        )
    elif (
        (path is None) != (text is None) and not output and bool(evidence) != bool(sources or index)
    ):
        from precofact.io.documents.loading import read_draft

        o.refuse_unused("on one text", {"--column": columns})
        o.refuse_unused(
            "without --source or ROWS", {"--skip-invalid": skip_invalid and not sources}
        )
        if not (path or sources):
            o.refuse_unused("when no file is read", {"--encoding": encoding != o.UTF8})
        o.warn_of_file_names([text or "", *(evidence or ())], "name it as FILE or with --source")
        text = read_draft(path, encoding, MAX_TEXT_CHARACTERS) if path else text
        row = {"id": path, "text": text, "evidence": evidence, "prompt": prompt}
        record = check_row(Text.model_validate, row, 1)
        bundle = open_bundle(model, overrides or ())

        from precofact.cli.marked_text import show_checked
        from precofact.commands.checking import check_text

        with o.runner(use_ray) as runner:
            index = index_for(sources, index, bundle, runner, files, own)
            checked = runner.call(lambda: check_text(record, bundle, fast, index))
        results.add(checked)
        if comments:
            _write_comments(comments, checked, path)
        if as_json:
            print(checked.model_dump_json())
        else:
            show_checked(checked)
    else:
        raise PrecofactError(
            "give FILE or --text, with one of --source, --evidence and --index; or ROWS and -o OUT"
        )
    results.finish()


def _write_comments(path: str, checked: CheckedText, draft: str | None) -> None:
    from precofact.io import storage
    from precofact.io.documents.loading import read_bytes
    from precofact.io.reports.comments import commented

    original = read_bytes(draft) if draft and draft.lower().endswith(".docx") else None
    storage.write_bytes(path, commented(checked, original))
