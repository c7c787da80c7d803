"""The report's figures, each as the address of an inline image."""

import base64
import io
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from precofact.ensemble.calibration import Confidence
from precofact.ensemble.selection import Findings
from precofact.evaluation.rows import Joined
from precofact.records import LABELS

_LENGTH_EDGES = [0, 250, 1000, 4000, 16000]
_LENGTH_NAMES = ["< 250", "250–1k", "1k–4k", "4k–16k", "> 16k"]


def _axes(title: str, x: str, y: str, size: tuple[float, float] = (4.6, 3.3)) -> Axes:
    axes = Figure(figsize=size, layout="constrained").subplots()
    axes.set_title(title, parse_math=False)  # a user's "$" is only a dollar sign
    axes.set(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _image(axes: Axes) -> str:
    if lines := [line for line in axes.lines if line.get_gid()]:
        legend = axes.legend(
            lines, [str(line.get_gid()) for line in lines], frameon=False, fontsize=8
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
    buffer = io.BytesIO()
    axes.figure.savefig(buffer, format="png", dpi=130)  # type: ignore[union-attr]
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def confusion(name: str, counts: list[list[int]]) -> str:
    axes = _axes(name, "Predicted", "Gold", (3.3, 3.0))
    axes.imshow(counts, cmap="Blues", vmin=0)
    axes.set_xticks(range(3), LABELS)
    axes.set_yticks(range(3), LABELS)
    for (row, column), count in np.ndenumerate(counts):
        color = "white" if count > np.max(counts) / 2 else "black"
        axes.text(column, row, str(count), ha="center", va="center", color=color)
    return _image(axes)


def accuracy_by_length(systems: Mapping[str, Joined]) -> str | None:
    axes = _axes("Accuracy by evidence length", "Characters", "Accuracy")
    for name, joined in systems.items():
        texts = [gold.evidence or predicted.evidence for gold, predicted in joined.pairs]
        if not all(texts):
            continue
        lengths = [sum(len(document or "") for document in documents) for documents in texts]
        bins = np.digitize(lengths, _LENGTH_EDGES) - 1
        right, filled = joined.gold == joined.predicted, np.unique(bins)
        axes.plot(filled, [right[bins == b].mean() for b in filled], "o-", gid=name)
        counts = np.bincount(bins, minlength=len(_LENGTH_NAMES))
        ticks = [f"{text}\nn={count}" for text, count in zip(_LENGTH_NAMES, counts, strict=True)]
        if len(axes.lines) == 1:  # the counts shown are the first system's
            axes.set_xticks(range(len(ticks)), ticks)
    axes.set_ylim(-0.03, 1.03)
    return _image(axes) if axes.lines else None


def calibration(systems: Mapping[str, Confidence]) -> str:
    axes = _axes("Calibration", "Confidence", "Accuracy")
    axes.plot([0.3, 1], [0.3, 1], ":", color="grey")
    for name, confidence in systems.items():
        sure, right, _ = zip(*confidence.reliability(), strict=True)
        axes.plot(sure, right, "o-", gid=name)
    return _image(axes)


def error_against_coverage(systems: Mapping[str, Confidence]) -> str:
    axes = _axes("Error against coverage", "Share of rows acted on, surest first", "Error")
    for name, confidence in systems.items():
        rows = len(confidence.sure)
        axes.plot(np.arange(1, rows + 1) / rows, confidence.running_error(), gid=name)
    return _image(axes)


def losses(name: str, training: list[float], validation: Mapping[int, float]) -> str:
    axes = _axes(f"Loss of {name}", "Step", "Loss")
    axes.plot(range(1, len(training) + 1), training, linewidth=0.8, gid="training")
    axes.plot(list(validation), list(validation.values()), "o-", gid="validation")
    return _image(axes)


def search(findings: Findings) -> str:
    axes = _axes("Ensemble search", "Trial", "Accuracy")
    numbers = range(1, len(findings.trials) + 1)
    axes.plot(numbers, findings.trials, ".", gid="trials, on the rows they saw")
    axes.axhline(max(findings.members.values()), linestyle=":", color="grey", gid="best member")
    axes.axhline(findings.accuracy, color="C1", gid="what was chosen, out of fold")
    return _image(axes)
