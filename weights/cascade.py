"""Fits how sure the small model must be to settle a claim, on rows that it did not learn from."""

import numpy as np

from precofact.models.formulas import Cascade, Ensemble
from precofact.training.ensemble.calibration import Confidence, assign_folds
from precofact.training.ensemble.head import fit_head

_CHANGED = 0.05  # the share of all verdicts that may differ from the default's
_FOLDS = 10


def fit_cascade(
    names: dict[str, str],
    small: np.ndarray,
    large: np.ndarray,
    gold: np.ndarray,
    ensemble: Ensemble,
    target_error: float,
) -> Cascade:
    """`small` is as that model gives it; `large` is calibrated."""
    folds, unseen = assign_folds(np.arange(len(gold)), _FOLDS, 0), np.empty_like(small)
    for fold in range(_FOLDS):
        head = fit_head(small[folds != fold], gold[folds != fold], ensemble.head, False)
        unseen[folds == fold] = head(small[folds == fold])
    agreeing = Confidence.of(unseen, large.argmax(1))
    settles_from = agreeing.sure[np.cumsum(~agreeing.right) <= _CHANGED * len(gold)][-1]
    return Cascade(
        **names,
        head=fit_head(small, gold, ensemble.head, False),
        settles_from=settles_from,
        review_below=Confidence.of(unseen, gold).threshold(target_error),
    )
