"""The command that checks whole texts."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated

from typer import Argument, Exit, Option

from precofact.cli import options as o
from precofact.cli.indexing import index_for
from precofact.schema.checked import CheckedText
from precofact.schema.errors import PrecofactError
from precofact.schema.records import check_row
from precofact.schema.texts import MAX_TEXT_CHARACTERS

UNDER_THE_BAR = 3  # 1 is an error, and 2 a misuse of the command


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
    fail_under: Annotated[
        float, Option(min=0, max=1, help=f"Exit with {UNDER_THE_BAR} if any score is lower.")
    ] = 0,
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

    results = _Results(report, fail_under)
    files = o.record_reader(columns, None, encoding, skip_invalid, texts=True)
    outputs = {"-o": output, "--report": report}
    refuse_overwriting(outputs, [path], [*(sources or ()), index, model])
    own = [path, *outputs.values()]
    if path and output and text is None and not (evidence or prompt):
        from precofact.commands.checking import check_file

        o.refuse_unused("with -o, whose name sets the format", {"--json": as_json})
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

        from precofact.cli.marking import show_checked
        from precofact.pipeline.verifier import Verifier

        with o.runner(use_ray) as runner:
            index = index_for(sources, index, bundle, runner, files, own)
            [checked] = runner.call(
                lambda: Verifier(bundle, fast=fast, index=index).check_many([record.to_row()])
            )
        results.add(checked)
        if as_json:
            print(checked.model_dump_json())
        else:
            show_checked(checked)
    else:
        raise PrecofactError(
            "give FILE or --text, with one of --source, --evidence and --index; or ROWS and -o OUT"
        )
    results.finish()


@dataclass
class _Results:
    report: str | None
    fail_under: float
    tally: Counter[str] = field(default_factory=Counter)
    failing: int = 0
    rendered: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.report and not self.report.lower().endswith((".html", ".htm")):
            raise PrecofactError(f"--report {self.report}: the name must end in .html")

    def add(self, checked: CheckedText) -> None:
        from precofact.io.reports.checked import render_text

        self.tally["supported" if checked.supported else "unsupported"] += 1
        self.tally["to review"] += checked.needs_review
        self.tally["with warnings"] += bool(checked.warnings)
        self.failing += checked.score < self.fail_under
        if self.report:
            self.rendered.append(render_text(checked, len(self.rendered)))

    def finish(self) -> None:
        from precofact.io.progress import log
        from precofact.io.reports.checked import write_report

        if self.report:
            write_report(self.report, self.rendered)
        if self.failing:
            log.error("Texts with a score under %g: %d", self.fail_under, self.failing)
            raise Exit(UNDER_THE_BAR)
