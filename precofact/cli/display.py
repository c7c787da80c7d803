"""Tables for the terminal."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from precofact.outputs import Reason, Span, Verdict
from precofact.records import Row
from precofact.texts.findings import where

if TYPE_CHECKING:  # scikit-learn takes a second to import, and a verdict does not need it
    from precofact.ensemble.head import Calibration
    from precofact.evaluation.metrics import Scores
    from precofact.evaluation.texts import TextScores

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
}


def as_text(value: object, style: str = "") -> Text:
    return Text(_CONTROL.sub(" ", str(value)), style)


def show(*parts: Text | Table | str) -> None:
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


def show_systems(systems: Mapping[str, "Scores"]) -> None:
    show_table(
        ["System", "Rows", "Accuracy", "95% interval", "Macro-F1", "Calibration error"],
        (
            [
                name,
                scores.rows,
                figure(scores.accuracy),
                " to ".join(map(figure, scores.accuracy_interval)),
                figure(scores.macro_f1),
                figure(scores.calibration_error),
            ]
            for name, scores in systems.items()
        ),
    )


def show_text_scores(systems: Mapping[str, "TextScores"]) -> None:
    figures = ("precision", "recall", "f1", "balanced_accuracy", "auc", "span_f1")
    show_table(
        ["System", "Rows", "Precision", "Recall", "F1", "Balanced accuracy", "AUC", "Span F1"],
        (
            [name, scores.rows, *(figure(getattr(scores, key)) for key in figures)]
            for name, scores in systems.items()
        ),
    )
    show("\nPrecision, recall and F1 are of finding unsupported texts; span F1 counts characters.")
    for scores in systems.values():
        _show_unjoined(scores.missing, scores.unexpected)


def show_calibration(found: "Calibration", target_error: float) -> None:
    show_table(
        ["", "Accuracy", "Calibration error", "Sure enough", "Error among those"],
        (
            [name, *map(figure, scores.model_dump().values())]
            for name, scores in (("before", found.before), ("after, out of sample", found.after))
        ),
    )
    gain, (low, high) = found.after.accuracy - found.before.accuracy, found.gain_interval
    if found.labels_kept:
        show("\nChanging labels gains nothing out of sample, so only the confidence is fitted.")
    else:
        show(
            f"\nAccuracy gains {gain:+.3f} out of sample (95% interval {low:+.3f} to {high:+.3f})."
        )
    if found.ensemble.review_below > 1:
        show(
            f"No confidence keeps the error to {target_error:.0%} on these rows, so every verdict "
            "will need review. Add rows, or raise --target-error."
        )


def show_details(name: str, scores: "Scores") -> None:
    show_table(
        [f"{name}: gold", "Precision", "Recall", "F1", *(f"→ {label}" for label in scores.labels)],
        (
            [label, *map(figure, (each.precision, each.recall, each.f1)), *counts]
            for (label, each), counts in zip(scores.labels.items(), scores.confusion, strict=True)
        ),
    )
    lines = [
        f"{side}: BLEU-4 {bleu:.4f}, token F1 {scores.token_f1[side]:.4f}"
        for side, bleu in scores.bleu.items()
    ]
    if scores.joint is not None:
        joint = scores.joint_settings
        lines += [f"Joint metric (BLEU-{joint.order} over {joint.threshold}): {scores.joint:.4f}"]
    if scores.cleared:
        lines += [f"{scores.cleared:.1%} need no review, with error {figure(scores.cleared_error)}"]
    if scores.no_verdict:
        lines += [f"{scores.no_verdict} rows have no verdict, and count as wrong"]
    for line in lines:
        show(as_text(line))
    _show_unjoined(scores.missing, scores.unexpected)


def _show_unjoined(missing: Sequence[str], unexpected: Sequence[str]) -> None:
    for ids, what in (
        (missing, "gold rows have no prediction"),
        (unexpected, "predictions have no gold row"),
    ):
        if ids:
            some = ", ".join(ids[:5]) + "…" * (len(ids) > 5)
            show(as_text(f"{len(ids)} {what}, and are not scored: id {some}"))
