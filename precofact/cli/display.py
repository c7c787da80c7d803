"""Verdicts, hits and tables in the terminal."""

import re
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from precofact.io.reports.findings import where
from precofact.schema.records import Row
from precofact.schema.verdicts import Reason, Span, Verdict

_COLOURS = dict.fromkeys(("Support", "agrees", "ok"), "green")
_COLOURS |= dict.fromkeys(("Refute", "differs", "fault"), "red")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")  # a terminal would obey these
_PASSAGE_CHARACTERS = 400
_REASONS: dict[Reason, str] = {
    "unsure": "The model is unsure.",
    "sources_conflict": "The sources disagree with each other.",
    "aspects_contradict": "The answers to the questions point the other way.",
    "not_english": "The text does not look like English, which is all that the models know.",
    "evidence_left_out": "More of the evidence bears on the claim than the model could read.",
    "member_warning": "A model could not read all of the claim, or gave no answer.",
    "miscited": "It cites one source, but it is another that supports it.",
    "nothing_found": "Nothing in the sources is about this, or the search missed it.",
    "source_corrected": "A source carries a correction that may bear on this.",
}


def as_text(value: object, style: str = "") -> Text:
    return Text(_CONTROL.sub(" ", str(value)), style)


def show(*parts: RenderableType) -> None:
    Console(width=None if sys.stdout.isatty() else 100, markup=False, highlight=False).print(*parts)


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(as_text(name), overflow="fold")
    for row in rows:
        table.add_row(*(as_text(cell, _COLOURS.get(str(cell), "")) for cell in row))
    show()
    show(table)


def shortened(text: str) -> str:
    return text[:_PASSAGE_CHARACTERS] + "…" * (len(text) > _PASSAGE_CHARACTERS)


def _show_spans(title: str, spans: Sequence[Span]) -> None:
    if spans:
        show(f"\n{title}:")
    for span in spans:
        at = where(span) if span.source else f"{span.document}:{span.start}-{span.end}"
        show(as_text(f"  [{at}] {shortened(span.text)}"))


def show_hits(hits: Sequence[Row]) -> None:
    for number, hit in enumerate(hits, 1):
        place = f" ({hit['place']})" if hit["place"] else ""
        show(as_text(f"{number}. {hit['source']}{place}", "bold"), as_text(f"{hit['score']:.2f}"))
        show(as_text(f"   {shortened(hit['text'])}"))
    if not hits:
        show("Nothing matches.")


def show_verdict(verdict: Verdict) -> None:
    odds = ", ".join(f"{label} {p:.1%}" for label, p in (verdict.probabilities or {}).items())
    label = verdict.label or "No verdict"
    review = "  needs review" * verdict.needs_review
    show(
        as_text(label, f"bold {_COLOURS.get(label, '')}"),
        as_text(f" ({odds}){review}" if odds else review),
    )
    for reason in verdict.review_reasons:
        show(as_text(f"  - {_REASONS[reason]}", "yellow"))
    if verdict.aspects:
        show_table(
            ["Question", "Claim says", "Evidence says", "Status"],
            ([a.question, a.claim_answer, a.evidence_answer, a.status] for a in verdict.aspects),
        )
    _show_spans("Passages", verdict.passages)
    if verdict.conflict:
        _show_spans("The evidence conflicts. For the claim", verdict.conflict.supporting)
        _show_spans("Against it", verdict.conflict.refuting)
    for warning in verdict.warnings:
        show(as_text(f"warning: {warning}", "yellow"))
