"""The shipped verifiers beside `stock`: python benchmarks/verdicts.py [SYSTEM...] [SET...]

The systems between `stock` and `default` each add one of the default's parts to the one before.
"""

import sys
from dataclasses import replace
from statistics import fmean

import numpy as np
from common import CASES, balanced, records, report
from sklearn.metrics import roc_auc_score

from precofact import Verifier
from precofact.models.formulas import Ensemble
from precofact.pipeline.bundle import open_bundle
from precofact.schema.labels import LABELS

NO_ADAPTER = ["members.text.adapter=null", "judge.adapter=null"]


def uncalibrated(*overrides):
    bundle = open_bundle("default", overrides)
    return replace(bundle, ensemble=Ensemble(formula=bundle.ensemble.formula))


SYSTEMS = {
    "stock": lambda: open_bundle("stock"),
    "context": lambda: uncalibrated(*NO_ADAPTER, "members.text.glosses=false"),
    "glosses": lambda: uncalibrated(*NO_ADAPTER),
    "adapter": uncalibrated,
    "default": lambda: open_bundle("default"),
    "fast": lambda: open_bundle("default"),
    "accurate": lambda: open_bundle("accurate"),
}
UNSEEN = ("healthver", "wice", "expertqa")  # by training, and by calibration
TWO_WAY = ("wice", "expertqa")  # their labels tell only Support from the rest


def expertqa():
    rows = records("expertqa/dev.jsonl.gz")
    labelled = [r.model_copy(update={"label": LABELS[not r.supported]}) for r in rows]
    return balanced(labelled, 60)


SETS = {
    "healthver": lambda: balanced(records("healthver/dev.jsonl.gz"), 100),
    "scifact": lambda: balanced(records("scifact/dev.jsonl"), 40),
    "fm2": lambda: balanced(records("fm2/dev.jsonl.gz"), 75),
    "vitaminc": lambda: balanced(records("vitaminc/dev.jsonl"), 100),
    "wice": lambda: records("wice/dev.jsonl"),
    "expertqa": expertqa,
    "everyday": lambda: records(CASES / "everyday.jsonl"),
}


def measure(system, names):
    verifier, unseen = Verifier(SYSTEMS[system](), answers=False, fast=system == "fast"), []
    for name in names:
        verdicts = verifier.verify_many(row.to_row() for row in SETS[name]())
        right = np.array([verdict.label == verdict.gold_label for verdict in verdicts])
        if name in TWO_WAY:
            gold = np.array([verdict.gold_label == "Support" for verdict in verdicts])
            odds = [verdict.probabilities["Support"] for verdict in verdicts]
            report(f"{system} {name}", auc=roc_auc_score(gold, odds))
            right = gold == [verdict.label == "Support" for verdict in verdicts]
        cleared = np.array([not verdict.needs_review for verdict in verdicts])
        figures = {
            "accuracy": right.mean(),
            "cleared": cleared.mean(),
            "cleared_error": 1 - right[cleared].mean(),
            "wrong_and_cleared": (cleared & ~right).mean(),
        }
        report(f"{system} {name}", rows=len(right), **figures)
        unseen += [figures] * (name in UNSEEN)
    if len(unseen) == len(UNSEEN):
        report(f"{system} unseen", **{key: fmean(f[key] for f in unseen) for key in unseen[0]})


if __name__ == "__main__":
    for system in [name for name in sys.argv if name in SYSTEMS] or SYSTEMS:
        measure(system, [name for name in sys.argv if name in SETS] or SETS)
