"""A checked text in the terminal: its failing words in colour, then the source of each."""

from rich.padding import Padding
from rich.text import Text

from precofact.cli.display import as_text, shortened, show
from precofact.io.reports.findings import findings_of, pieces_of
from precofact.schema.checked import CheckedText

_STYLES = {"": "", "skipped": "dim", "conflict": "bold underline red", "baseless": "yellow"}
_TO_LOOK_AT = "cyan"
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")  # brackets would look like the text's citations


def show_checked(checked: CheckedText) -> None:
    findings, marked = findings_of(checked), Text()
    for words, kind, number in pieces_of(checked, findings):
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
        quotes = [(quote.lead, quote.words) for quote in finding.quotes]
        for lead, quoted in quotes + finding.advice:
            line = Text.assemble(as_text(f"{lead}: ", "dim"), as_text(shortened(quoted)))
            show(Padding.indent(line, 3))

    verdict = ("Supported", "bold green") if checked.supported else ("Not supported", "bold red")
    counts = f"{len(checked.claims)} checked, {len(checked.skipped)} skipped"
    review = "  needs review" * checked.needs_review
    show()
    show(as_text(*verdict), as_text(f"(score {checked.score:.2f}; {counts}){review}"))
    for warning in checked.warnings:
        show(as_text(f"warning: {warning}", "yellow"))
