"""A checked text in the terminal: its failing words in colour, then the source of each."""

from collections.abc import Iterator
from itertools import pairwise

from rich.padding import Padding
from rich.text import Text

from precofact.cli.display import as_text, shortened, show
from precofact.io.reports.findings import Finding, findings_of
from precofact.schema.checked import CheckedText

_STYLES = {"": "", "skipped": "dim", "conflict": "bold underline red", "baseless": "yellow"}
_TO_LOOK_AT = "cyan"
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")  # brackets would look like the text's citations


def show_checked(checked: CheckedText) -> None:
    findings, marked = findings_of(checked), Text()
    for words, kind, number in _pieces(checked, findings):
        style = _STYLES.get(kind, _TO_LOOK_AT)
        marked += Text("\n").join(as_text(line.rstrip("\r"), style) for line in words.split("\n"))
        marked += as_text(str(number or "").translate(_RAISED), style)
    marked.rstrip()
    show(marked)
    for number, finding in enumerate(findings, 1):
        show()
        words = " ".join(checked.text[finding.start : finding.end].split())
        show(
            as_text(f"{number}. {finding.kind}:", _STYLES.get(finding.kind, _TO_LOOK_AT)),
            as_text(shortened(words) + f" ({finding.note})" * bool(finding.note)),
        )
        details = [(quote.lead, shortened(quote.words)) for quote in finding.quotes]
        details += [("working", finding.working or ""), ("suggestion", finding.suggestion or "")]
        for lead, detail in details:
            if detail:
                show(Padding.indent(Text.assemble(as_text(f"{lead}: ", "dim"), as_text(detail)), 3))

    verdict = ("Supported", "bold green") if checked.supported else ("Not supported", "bold red")
    if checked.declined:
        verdict = ("Declined to answer", "bold yellow")
    counts = f"{len(checked.claims)} checked, {len(checked.skipped)} skipped"
    review = "  needs review" * checked.needs_review
    show()
    show(as_text(*verdict), as_text(f"(score {checked.score:.2f}; {counts}){review}"))
    for warning in checked.warnings:
        show(as_text(f"warning: {warning}", "yellow"))


def _pieces(checked: CheckedText, findings: list[Finding]) -> Iterator[tuple[str, str, int]]:
    """All of the text in order: words, their kind, and their finding's number or 0."""
    marks = [(f.start, f.end, f.kind, number) for number, f in enumerate(findings, 1)]
    marks += [(part.start, part.end, "skipped", 0) for part in checked.skipped]
    by_start = {start: (kind, number) for start, _, kind, number in marks}
    edges = {0, len(checked.text), *(edge for mark in marks for edge in mark[:2])}
    for start, end in pairwise(sorted(edges)):
        yield checked.text[start:end], *by_start.get(start, ("", 0))
