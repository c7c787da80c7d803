"""One HTML file that needs nothing else to open."""

from collections.abc import Mapping, Sequence

import jinja2

from precofact.io import storage
from precofact.training.ensemble.calibration import Confidence
from precofact.training.ensemble.selection import TunedEnsemble
from precofact.training.evaluation import plots
from precofact.training.evaluation.joining import Joined, ScoredRow
from precofact.training.evaluation.verdict_scores import Scores

_MISTAKES = 15
_EXCERPT_CHARACTERS = 600


def confident_mistakes(joined: Joined) -> list[tuple[ScoredRow, ScoredRow]]:
    wrong = [(gold, row) for gold, row in joined.pairs if row.label and row.label != gold.label]
    return sorted(wrong, key=lambda pair: -pair[1].confidence)[:_MISTAKES]


def write_report(
    path: str,
    systems: Mapping[str, Joined],
    scores: Mapping[str, Scores],
    note: str = "",
    training_figures: Sequence[plots.Plot] = (),
    ensemble: TunedEnsemble | None = None,
) -> None:
    """The mistakes shown are those of the last system."""
    confidences = {
        name: Confidence.of(probabilities, joined.gold)
        for name, joined in systems.items()
        if (probabilities := joined.probabilities) is not None
    }
    figures = [plots.accuracy_by_length(systems)]
    if confidences:
        figures += [plots.calibration(confidences), plots.error_against_coverage(confidences)]
    searched = [plots.search(ensemble.findings)] if ensemble and ensemble.findings.trials else []
    last = list(systems)[-1]
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    page = templates.get_template("report.html").render(
        note=note,
        scores=scores,
        confusions=[plots.confusion(name, s.confusion) for name, s in scores.items()],
        figures=[figure for figure in figures if figure],
        training_figures=[*training_figures, *searched],
        ensemble=ensemble and ensemble.summary(),
        mistaken=last,
        mistakes=confident_mistakes(systems[last]),
        excerpt=_EXCERPT_CHARACTERS,
    )
    storage.write_text(path, page)
