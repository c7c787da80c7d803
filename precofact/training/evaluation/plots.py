"""The report's figures, each an inline image with words for what it shows."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from precofact.schema.labels import LABELS
from precofact.training.ensemble.calibration import Confidence
from precofact.training.ensemble.selection import Findings
from precofact.training.evaluation.joining import Joined

_LENGTH_EDGES = [0, 250, 1000, 4000, 16000]
_LENGTH_NAMES = ["< 250", "250–1k", "1k–4k", "4k–16k", "> 16k"]


def _axes(title: str, x: str, y: str, size: tuple[float, float] = (4.6, 3.7)) -> Axes:
    axes = Figure(figsize=size, layout="constrained").subplots()
    axes.set_title(title, parse_math=False)  # a user's "$" is only a dollar sign
    axes.set(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


@dataclass(frozen=True)
class Plot:
    image: str  # a data: address
    caption: str  # what it is, and on which rows
    alt: str  # its values


def _plot(axes: Axes, caption: str, values: list[str]) -> Plot:
    if lines := [line for line in axes.lines if line.get_gid()]:
        names = [str(line.get_gid()) for line in lines]
        legend = axes.figure.legend(
            lines, names, loc="outside lower center", ncols=2, frameon=False, fontsize=8
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
    buffer = io.BytesIO()
    axes.figure.savefig(buffer, format="png", dpi=130)  # type: ignore[union-attr]
    image = "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
    return Plot(image, caption, f"{axes.get_title()}. {'; '.join(values)}.")


def _styles(count: int) -> list[dict[str, Any]]:
    """Each thinner and smaller than the one under it, so that equal lines all show."""
    widths = np.linspace(1 + 0.9 * min(count - 1, 5), 1, count)
    return [
        {"linewidth": width, "marker": marker, "markersize": 3 + 2.2 * width, "fillstyle": "none"}
        for width, marker in zip(widths, cycle("os^Dv"), strict=False)
    ]


def confusion(name: str, counts: list[list[int]]) -> Plot:
    axes = _axes(name, "Predicted", "Gold", (3.3, 3.0))
    axes.imshow(counts, cmap="Blues", vmin=0)
    axes.set_xticks(range(3), LABELS)
    axes.set_yticks(range(3), LABELS)
    values = []
    for (row, column), count in np.ndenumerate(counts):
        color = "white" if count > np.max(counts) / 2 else "black"
        axes.text(column, row, str(count), ha="center", va="center", color=color)
        values += [f"{count} {LABELS[row]} taken for {LABELS[column]}"] * bool(count)
    return _plot(axes, f"The {np.sum(counts):,} rows of {name} that have a verdict.", values)


def accuracy_by_length(systems: Mapping[str, Joined]) -> Plot | None:
    axes, values = _axes("Accuracy by evidence length", "Characters", "Accuracy"), []
    sizes: dict[str, list[str]] = {}
    for (name, joined), style in zip(systems.items(), _styles(len(systems)), strict=True):
        texts = [gold.evidence or predicted.evidence for gold, predicted in joined.pairs]
        if not all(texts):
            continue
        lengths = [sum(len(document or "") for document in documents) for documents in texts]
        bins = np.digitize(lengths, _LENGTH_EDGES) - 1
        right, filled = joined.gold == joined.predicted, np.unique(bins)
        axes.plot(filled, [right[bins == b].mean() for b in filled], gid=name, **style)
        values += [f"{name} {right[bins == b].mean():.2f} at {_LENGTH_NAMES[b]}" for b in filled]
        counts = ", ".join(f"{np.sum(bins == b):,} at {_LENGTH_NAMES[b]}" for b in filled)
        sizes[counts] = [*sizes.get(counts, []), name]
    axes.set_xticks(range(len(_LENGTH_NAMES)), _LENGTH_NAMES)
    axes.set_ylim(-0.03, 1.03)
    caption = " ".join(f"Rows of {'; '.join(names)}: {counts}." for counts, names in sizes.items())
    return _plot(axes, caption, values) if values else None


def calibration(systems: Mapping[str, Confidence]) -> Plot:
    axes, values = _axes("Calibration", "Confidence", "Accuracy"), []
    axes.plot([0.3, 1], [0.3, 1], ":", color="grey")
    for (name, confidence), style in zip(systems.items(), _styles(len(systems)), strict=True):
        sure, right, _ = zip(*confidence.reliability(), strict=True)
        axes.plot(sure, right, gid=name, **style)
        values += [f"{name} is off by {confidence.calibration_error():.2f} on average"]
    caption = "Each system's rows, in tenths by confidence. Below the dotted line it is too sure."
    return _plot(axes, caption, values)


def error_against_coverage(systems: Mapping[str, Confidence]) -> Plot:
    axes = _axes("Error against coverage", "Share of rows acted on, surest first", "Error")
    values = []
    for (name, confidence), style in zip(systems.items(), _styles(len(systems)), strict=True):
        rows, error = len(confidence.sure), confidence.running_error()
        axes.plot(np.arange(1, rows + 1) / rows, error, gid=name, linewidth=style["linewidth"])
        values += [f"{name} {error[(rows - 1) // 2]:.2f} on its surer half, {error[-1]:.2f} on all"]
    return _plot(axes, "How often each system is wrong on only its surest rows.", values)


def losses(name: str, training: list[float], validation: Mapping[int, float]) -> Plot:
    axes = _axes(f"Loss of {name}", "Step", "Loss")
    axes.plot(range(1, len(training) + 1), training, linewidth=0.8, gid="training")
    axes.plot(list(validation), list(validation.values()), "o-", gid="validation")
    values = [f"{loss:.2f} on validation at step {step}" for step, loss in validation.items()]
    return _plot(axes, "On each step's training rows, and on all the validation rows.", values)


def search(findings: Findings) -> Plot:
    axes, single = _axes("Ensemble search", "Trial", "Accuracy"), max(findings.members.values())
    axes.axhline(findings.accuracy, color="C1", linewidth=4, gid="what was chosen, out of fold")
    axes.axhline(single, linestyle=":", color="black", gid="best member")
    numbers = range(1, len(findings.trials) + 1)
    axes.plot(numbers, findings.trials, ".", gid="trials, on the rows they saw")
    values = [f"best trial {max(findings.trials):.2f}", f"best member {single:.2f}"]
    values += [f"what was chosen {findings.accuracy:.2f}"]
    return _plot(axes, f"On the {findings.rows:,} validation rows, which flatter a trial.", values)
