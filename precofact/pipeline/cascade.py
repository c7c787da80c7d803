"""`--fast`: a small model settles the claims that it is sure of, and the members take the rest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from precofact.io import recipes
from precofact.models.formulas import Cascade
from precofact.models.members import load_member
from precofact.pipeline.bundle import Bundle
from precofact.pipeline.stage import Advance
from precofact.schema import spec
from precofact.schema.cases import Case

CASCADE = "Cascade"  # the stage's name, and its opinion's
SMALL_MARKER = spec.Marker(
    model="cross-encoder/nli-deberta-v3-xsmall",
    adapter="shipped://fast",
    heads="shipped://fast",
    kept_share=0.35,
)


def fast_recipe(bundle: Bundle) -> spec.Recipe:
    """With its own `fast` keys set, and the small model as the judge and the marker too."""
    recipe, changes = bundle.recipe, dict(bundle.recipe.fast)
    if (small := small_member(bundle)) and _models(recipe.judge) == _models(_member(bundle)):
        changes |= {"judge.model": small.model, "judge.adapter": small.adapter}
    if recipe.marker and _models(recipe.marker) == _models(spec.Marker()):
        keys = ("model", "adapter", "heads", "kept_share")
        changes = {f"marker.{key}": getattr(SMALL_MARKER, key) for key in keys} | changes
    return recipes.build_recipe(recipes.to_mapping(recipe), changes, "with --fast")


def small_member(bundle: Bundle) -> spec.Classifier | None:
    """It reads what the member would."""
    cascade, member = bundle.ensemble.cascade, _member(bundle)
    if cascade and isinstance(member, spec.Classifier):
        return member.model_copy(update={"model": cascade.model, "adapter": cascade.adapter})
    return None


def _member(bundle: Bundle) -> spec.Member:
    return next(iter(bundle.members.values()))


def _models(part: spec.Settings) -> tuple[str | None, ...]:
    return tuple(getattr(part, key, None) for key in ("model", "adapter", "heads"))


def is_open(case: Case) -> bool:
    return CASCADE not in case.opinions


def load_cascade(settings: spec.Classifier, cascade: Cascade) -> Advance:
    member = load_member(settings, fast=True)

    def settle(cases: Sequence[Case]) -> list[Case]:
        settled = []
        for case, opinion in zip(cases, member(cases), strict=True):
            [odds] = cascade.head(np.array([opinion.probabilities]))
            sure = {CASCADE: replace(opinion, probabilities=odds.tolist())}
            settled.append(
                replace(case, opinions=sure) if odds.max() >= cascade.settles_from else case
            )
        return settled

    return settle
