"""The ensemble's searcher, told of lost trials as Tune tells it."""

from itertools import count

from ray.tune.search import Searcher

from precofact.cluster.ensemble_search import _searcher, _trial
from tests.training.ensemble.simulated import problem


def search(lost):
    problems, found = [problem("copies")] * 2, {}
    searcher = _searcher(problems, 10, 0, found.__setitem__)
    for number in count():
        suggestion = searcher.suggest(str(number))
        if suggestion == Searcher.FINISHED:
            break
        result = None if lost(number) else _trial(suggestion, problems)
        searcher.on_trial_complete(str(number), result, error=result is None)
    return found, searcher.failed


def test_lost_trials_change_nothing():
    found, failed = search(lambda number: number % 3 == 1)
    assert not failed
    assert [len(trials) for trials in found.values()] == [10, 10]
    assert found == search(lambda number: False)[0]


def test_a_trial_that_is_always_lost_ends_the_search():
    assert search(lambda number: True) == ({}, True)
