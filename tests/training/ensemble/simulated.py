import numpy as np

from precofact.models.formulas import normalise
from precofact.training.ensemble.trials import Problem

ROWS = 900


def problem(kind):
    rng = np.random.default_rng(0)
    gold = rng.integers(3, size=ROWS)

    def member(skill):
        return normalise(np.exp(rng.normal(size=(ROWS, 3)) + np.eye(3)[gold] * skill))

    good = member(1.5)
    members = {
        "noise": {"good": good, "b": member(0), "c": member(0)},
        "copies": {"good": good, "b": good.copy()},
        # Each is blind to another label.
        "complementary": {name: member(2.5 * (1 - np.eye(3)[i])) for i, name in enumerate("abc")},
    }
    return Problem(members[kind], gold)
