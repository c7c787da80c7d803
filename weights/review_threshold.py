"""How sure a shipped verifier must be to clear a row, so that its error holds on a new domain."""

import numpy as np

from precofact.pipeline.bundle import Bundle
from precofact.pipeline.flow import member_stages
from precofact.pipeline.stage import load_stages
from precofact.schema.cases import Case
from precofact.schema.labels import LABELS
from precofact.schema.records import Record, Row
from precofact.training.ensemble.calibration import Confidence
from precofact.training.ensemble.head import fit_head


def opinions_of(bundle: Bundle, rows: list[Row]) -> np.ndarray:
    cases = load_stages(member_stages(bundle))([Case.of(Record(**row)) for row in rows])
    return np.array([case.opinions["text"].probabilities for case in cases])


def threshold_for_new_domains(odds: np.ndarray, rows: list[Row], target_error: float) -> float:
    """Each domain is left out of the last step in turn, and the target must hold on every one."""
    gold = np.array([LABELS.index(row["label"]) for row in rows])
    domains, left_out = np.array([row["set"] for row in rows]), []
    for domain in np.unique(domains):
        own = domains == domain
        head = fit_head(odds[~own], gold[~own], None, keep_labels=False)
        left_out.append(Confidence.of(head(odds[own]), gold[own]))

    def holds(least: float) -> bool:
        cleared = (each.right[each.sure >= least] for each in left_out)
        return all((~right).sum() <= target_error * len(right) for right in cleared)

    return float(min(filter(holds, np.linspace(0.34, 1.01, 135).round(3))))
