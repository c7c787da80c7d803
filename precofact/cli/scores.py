"""Scores in the terminal."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from precofact.cli.display import as_text, figure, show, show_table

if TYPE_CHECKING:  # scikit-learn takes a second to import
    from precofact.training.ensemble.head import Calibration
    from precofact.training.evaluation.text_scores import TextScores
    from precofact.training.evaluation.verdict_scores import Scores
    from precofact.training.text_calibration import TextCalibration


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


def show_text_calibration(found: "TextCalibration") -> None:
    show_table(
        ["Texts", "Accuracy", "Calibration error", "Sure enough", "Error among those"],
        (
            [name, *map(figure, scores.values())]
            for name, scores in (("before", found.before), ("after, out of sample", found.after))
        ),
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
