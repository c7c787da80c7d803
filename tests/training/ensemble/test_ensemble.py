import gzip
import json

import numpy as np
import pytest

from precofact.models.formulas import Ensemble, Formula, normalise, soften
from precofact.schema.labels import LABELS
from precofact.schema.spec import Search
from precofact.training.ensemble import trials
from precofact.training.ensemble.bootstrap import bootstrap_interval
from precofact.training.ensemble.calibration import REVIEW_EVERYTHING, Confidence, fit_temperature
from precofact.training.ensemble.head import Scores, calibrate
from precofact.training.ensemble.selection import select_ensemble
from tests.training.ensemble import simulated

MEMBERS = ["finetuned_1", "finetuned_2", "fakenet"]
WINNER = Formula(equation="power", members=MEMBERS, weights=[0.9, 0.8, 0.6], exponents=[0.25, 1, 2])


def test_the_winners_own_results(data):
    def labels(formula, split):
        stored = json.loads((data / f"factify5wqa/{split}_probabilities.json").read_text())
        return formula({name: np.array(rows) for name, rows in stored.items()}).argmax(1)

    submitted = json.loads(gzip.decompress((data / "factify5wqa/test_winner.json.gz").read_bytes()))
    assert [LABELS[column] for column in labels(WINNER, "test")] == [
        row["label"] for row in submitted
    ]
    seventh = Formula(
        equation="power", members=MEMBERS[:2], weights=[0.9, 0.8], exponents=[0.25, 2]
    )
    fifth = Formula(
        equation="label_weighted", members=MEMBERS[:2], weights=[0.5] * 3, exponents=[1] * 3
    )
    counts = [np.bincount(labels(formula, "val")).tolist() for formula in (WINNER, seventh, fifth)]
    assert counts == [[726, 797, 727], [734, 780, 736], [733, 792, 725]]


def test_equation_six():
    formula = Formula(
        equation="label_power", members=["a", "b"], weights=[1, 0.5, 0], exponents=[2, 1, 0.5]
    )
    given = {"a": np.array([[0.5, 0.3, 0.2]]), "b": np.array([[0.1, 0.5, 0.4]])}
    np.testing.assert_allclose(formula(given), np.array([[0.25, 0.4, 0.16]]) / 0.81)


def from_starting_points(problems):
    starts = trials.starting_points(list(problems[0].probabilities))
    return [[trials.run_trial(problem, start) for start in starts] for problem in problems]


@pytest.mark.parametrize("kind", ["noise", "copies"])
def test_no_gain_falls_back(kind):
    tuned = select_ensemble(
        simulated.problem(kind), np.arange(simulated.ROWS), from_starting_points, Search(), 0
    ).ensemble
    assert tuned.formula.members == ["good"]
    assert "Using good alone" in tuned.summary()


def test_rows_of_one_claim_stay_together_and_no_search_sees_its_own_fold():
    problem, seen = simulated.problem("complementary"), []
    groups = np.arange(simulated.ROWS) // 3

    def search(problems):
        whole = problem.probabilities["a"][:, 0]
        seen.extend(np.isin(whole, rows.probabilities["a"][:, 0]) for rows in problems)
        return from_starting_points(problems)

    found = select_ensemble(problem, groups, search, Search(), 0).ensemble.findings
    assert all((mask[::3] == mask[1::3]).all() and (mask[::3] == mask[2::3]).all() for mask in seen)
    assert (sum(~mask for mask in seen) == 1).all()
    assert not found.fell_back and found.cleared > 0.5


def test_the_error_among_cleared_rows_holds_on_other_rows_on_average():
    problem, met, reported = simulated.problem("noise"), [], []
    for seed in range(12):  # one split alone is off by 0.03 or so
        seen = np.random.default_rng(seed).permutation(simulated.ROWS) < 500
        tuned = select_ensemble(
            problem.subset(seen), np.arange(500), from_starting_points, Search(), 0
        ).ensemble
        other = problem.subset(~seen)
        met += [Scores.of(tuned(other.probabilities), other.gold, tuned.review_below).cleared_error]
        reported += [tuned.findings.cleared_error]
    assert np.mean(met) == pytest.approx(0.1, abs=0.025)
    assert np.mean(reported) == pytest.approx(np.mean(met), abs=0.025)


@pytest.mark.parametrize("bias", [0, 3])
def test_a_head_mends_a_bias_and_leaves_sound_labels_alone(bias):
    problem = simulated.problem("noise")
    odds = normalise(problem.probabilities["good"] * np.exp([0, bias, 0]))
    start, groups = Ensemble(formula=Formula.mean(["m"])), np.arange(200)
    found = calibrate(start, {"m": odds[:200]}, problem.gold[:200], groups, groups % 10, 0.1)
    before, after = (
        (each({"m": odds[200:]}).argmax(1) == problem.gold[200:]).mean()
        for each in (start, found.ensemble)
    )
    assert after > before + 0.2 if bias else after >= before - 0.01
    assert found.after.accuracy == pytest.approx(after, abs=0.07)


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    true = rng.dirichlet([1, 1, 1], 5000)
    gold = rng.multinomial(1, true).argmax(1)
    assert fit_temperature(soften(true, 1 / 3), gold) == pytest.approx(3, rel=0.1)
    assert (
        Confidence.of(true, gold).calibration_error()
        < 0.03
        < Confidence.of(soften(true, 1 / 3), gold).calibration_error()
    )


def test_the_threshold_clears_as_much_as_the_target_allows():
    sure = np.linspace(1, 0.5, 40)
    assert Confidence(sure, np.arange(40) < 18).threshold(0.1) == sure[19]
    assert Confidence(sure, np.arange(40) % 2 == 0).threshold(0.1) == REVIEW_EVERYTHING


def test_intervals_widen_when_rows_come_in_groups():
    right = np.repeat([0.0, 1.0], 200)
    assert bootstrap_interval(right, np.arange(400)) == pytest.approx((0.451, 0.549), abs=0.006)
    assert bootstrap_interval(right, np.arange(400) // 4) == pytest.approx(
        (0.402, 0.598), abs=0.012
    )
