from dataclasses import replace

import numpy as np
import pytest

from precofact import Verifier
from precofact.models.formulas import Cascade, Head
from precofact.models.marker.heads import load_heads
from precofact.pipeline.bundle import open_bundle
from precofact.pipeline.cascade import SMALL_MARKER, fast_recipe
from precofact.schema import spec

REVERSED = Head(weights=np.eye(3)[::-1].tolist(), bias=(0, 0, 0))


def test_the_small_model_settles_only_what_it_is_sure_of(recipe_file, tiny, rows):
    plain = open_bundle(recipe_file, ["members.both=null", "review_on=[]"])

    def odds(bundle, fast=True):
        verdicts = Verifier(bundle, answers=False, fast=fast).verify_many(rows)
        return np.array([list(v.probabilities.values()) for v in verdicts]), verdicts

    large, _ = odds(plain)
    ranked = np.sort(large.max(1))
    bar = ranked[(gap := 10 + np.diff(ranked)[10:-10].argmax()) : gap + 2].mean()
    cascade = Cascade(
        model=tiny["nli"], adapter=None, head=REVERSED, settles_from=bar, review_below=0
    )
    ensemble = plain.ensemble.model_copy(update={"cascade": cascade, "review_below": 2})
    both, verdicts = odds(replace(plain, ensemble=ensemble))
    settled = large.max(1) > bar
    assert both == pytest.approx(np.where(settled[:, None], large[:, ::-1], large), abs=1e-3)
    assert ["unsure" not in v.review_reasons for v in verdicts] == settled.tolist()
    assert odds(replace(plain, ensemble=ensemble), fast=False)[0] == pytest.approx(
        odds(plain, fast=False)[0], abs=1e-4
    )


def test_fast_swaps_no_reader_that_the_user_chose_or_trained(tiny):
    default = open_bundle("default")
    assert fast_recipe(default).reader.model != default.recipe.reader.model
    chosen = open_bundle("default", [f"reader.model={tiny['reader']}"])
    trained = replace(default, recipe=default.recipe.with_reader(spec.Reader(model=tiny["reader"])))
    assert {fast_recipe(bundle).reader.model for bundle in (chosen, trained)} == {tiny["reader"]}


def test_fast_swaps_the_shipped_marker_and_no_other(tiny):
    assert fast_recipe(open_bundle("default")).marker.model == SMALL_MARKER.model
    assert load_heads(SMALL_MARKER.heads, 384).states.in_features == 3 * 384
    for own in (f"marker.model={tiny['nli']}", f"marker.heads={tiny['nli']}"):
        bundle = open_bundle("default", [own])
        assert fast_recipe(bundle).marker == bundle.recipe.marker
