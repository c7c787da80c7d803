"""Sampling error, with the rows of one claim drawn together."""

import numpy as np

_DRAWS = 2000


def bootstrap_interval(values: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """A 95% interval for the mean of `values`."""
    totals = np.column_stack([np.bincount(groups, values), np.bincount(groups)])
    # Most groups look alike (one row, right or wrong), so draw how many of each kind.
    kinds, counts = np.unique(totals, axis=0, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(totals), counts / len(totals), _DRAWS) @ kinds
    low, high = np.quantile(drawn[:, 0] / drawn[:, 1], [0.025, 0.975])
    return float(low), float(high)
