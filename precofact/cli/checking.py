"""The command that checks whole texts."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated

from typer import Argument, Exit, Option

from precofact.cli import options as o
from precofact.errors import PrecofactError
from precofact.records import Row, check_row
from precofact.text_records import MAX_TEXT_CHARACTERS, CheckedText

UNDER_THE_BAR = 3  # 1 is an error, and 2 a misuse of the command


def check(
    path: Annotated[
        str | None,
        Argument(metavar="[FILE|ROWS]", help="A text or Markdown file, or -. With -o, rows."),
    ] = None,
    output: Annotated[str | None, Option("--output", "-o", help="Where ROWS' results go.")] = None,
    text: Annotated[str | None, Option(help="The text itself, instead of FILE.")] = None,
    source: Annotated[o.Texts, Option(help="A file, folder or glob of sources; repeat it.")] = None,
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
    from precofact.bundle import open_bundle
    from precofact.progress import log
    from precofact.texts.intake import Text

    results = _Results(report, fail_under)
    if path and output and text is None and not (source or evidence or prompt):
        from precofact.workflows.checking import check_file

        started = time.monotonic()
        files = o.record_reader(columns, None, encoding, skip_invalid, texts=True)
        bundle = open_bundle(model, overrides or ())
        with o.runner(use_ray) as runner:
            check_file(runner, path, output, bundle, files, fast, results.add)
        log.info(
            "Wrote %s in %.0f s: %s", output, time.monotonic() - started, o.counts(results.tally)
        )
    elif (path is None) != (text is None) and not output and (source or evidence):
        o.warn_of_file_names([text or "", *(evidence or ())], "name it as FILE or with --source")
        row = _read_one(path, text, source or [], evidence or [], encoding, report)
        record = check_row(Text.model_validate, row | {"prompt": prompt}, 1)
        bundle = open_bundle(model, overrides or ())

        from precofact.cli.marking import show_checked
        from precofact.verifier import Verifier

        [checked] = Verifier(bundle, fast=fast).check_many([record.to_row()])
        results.add(checked)
        if as_json:
            print(checked.model_dump_json())
        else:
            show_checked(checked)
    else:
        raise PrecofactError(
            "give either FILE or --text, with --source or --evidence; or ROWS and -o OUT"
        )
    results.finish()


def _read_one(
    path: str | None,
    text: str | None,
    sources: list[str],
    evidence: list[str],
    encoding: str,
    report: str | None,
) -> Row:
    from precofact.files.documents import read_sources, read_text

    documents = [*read_sources(sources, encoding, list(filter(None, [path, report]))), *evidence]
    text = read_text(path, encoding, MAX_TEXT_CHARACTERS) if path else text
    return {"id": path, "text": text, "evidence": documents}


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
        from precofact.texts.report import render_text

        self.tally["supported" if checked.supported else "unsupported"] += 1
        self.tally["to review"] += checked.needs_review
        self.tally["with warnings"] += bool(checked.warnings)
        self.failing += checked.score < self.fail_under
        if self.report:
            self.rendered.append(render_text(checked, len(self.rendered)))

    def finish(self) -> None:
        from precofact.progress import log
        from precofact.texts.report import write_report

        if self.report:
            write_report(self.report, self.rendered)
        if self.failing:
            log.error("Texts with a score under %g: %d", self.fail_under, self.failing)
            raise Exit(UNDER_THE_BAR)
