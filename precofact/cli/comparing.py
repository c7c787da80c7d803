"""The command that compares two runs of `check`."""

from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Exit, Option

from precofact.cli import options as o
from precofact.cli.results import UNDER_THE_BAR, check_name
from precofact.schema.comparison import Change, Comparison

_SHOWN = 20  # of each kind of row; the JSON and the report have them all


def compare(
    old: Annotated[str, Argument(metavar="OLD", help="From `precofact check ROWS -o OLD`.")],
    new: Annotated[str, Argument(metavar="NEW", help="The same questions, answered again.")],
    as_json: o.AsJson = False,
    report: o.Report = None,
    fail_if_worse: Annotated[
        bool,
        Option("--fail-if-worse", help=f"Exit with {UNDER_THE_BAR} if it is worse beyond noise."),
    ] = False,
) -> None:
    """Name the answers that got worse and better, and tell whether the change is noise."""
    from precofact.commands.comparing import compare_files
    from precofact.commands.overwriting import refuse_overwriting
    from precofact.io.reports.comparison import write_comparison

    check_name("--report", report, ".html", ".htm")
    refuse_overwriting({"--report": report}, [old, new])
    comparison = compare_files(old, new, o.record_reader(None, None, o.UTF8, texts=True))
    if report:
        write_comparison(report, comparison, old, new)
    if as_json:
        print(comparison.model_dump_json())
    else:
        _show(comparison)
    if fail_if_worse and comparison.verdict == "worse":
        raise Exit(UNDER_THE_BAR)


def _show(comparison: Comparison) -> None:
    from precofact.cli.display import as_text, show, show_table

    _show_changes("Worse", comparison.worse)
    _show_changes("Better", comparison.better)
    for run, ids in (("old", comparison.only_old), ("new", comparison.only_new)):
        if ids:
            some = ", ".join(map(str, ids[:_SHOWN])) + "…" * (len(ids) > _SHOWN)
            show(as_text(f"Only in the {run} run, and not compared ({len(ids):,}): {some}"))
    show_table(
        [f"Of {comparison.matched:,} rows", "Old", "New", "Change", "p"],
        (
            [
                outcome,
                *(f"{s.share:.1%} ({s.low:.0%} to {s.high:.0%})" for s in (shift.old, shift.new)),
                f"+{shift.entered} -{shift.left}",
                f"{shift.p_value:.2g}",
            ]
            for outcome, shift in comparison.shares.items()
        ),
    )
    show()
    show(as_text(comparison.conclusion, "bold"))


def _show_changes(title: str, changes: Sequence[Change]) -> None:
    from precofact.cli.display import as_text, shortened, show

    if changes:
        show(as_text(f"{title} ({len(changes):,})", "bold"))
    for change in changes[:_SHOWN]:
        old, new = (f"{side.outcome} ({side.score:.2f})" for side in (change.old, change.new))
        show(as_text(f"  {change.new.id}: {old} → {new}"))
        if change.new.prompt:
            show(as_text(f"    {shortened(change.new.prompt)}", "dim"))
        lead, side = ("fails", change.new) if title == "Worse" else ("failed", change.old)
        for words in side.failing_words:
            show(as_text(f"    {lead}: {shortened(words)}"))
    if len(changes) > _SHOWN:
        show(f"  and {len(changes) - _SHOWN:,} more, which --json and --report list")
