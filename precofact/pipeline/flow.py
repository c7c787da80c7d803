"""Which stages there are, and in what order. A new one is added here, and nowhere else."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from precofact.language.terms import terms
from precofact.models.aspects.agreement import can_compare, compare_aspects
from precofact.pipeline import loaders
from precofact.pipeline.bundle import Bundle
from precofact.pipeline.cascade import CASCADE, fast_recipe, is_open, load_cascade, small_member
from precofact.pipeline.choosing import choose_statements, needs_choosing
from precofact.pipeline.conflicts import find_conflicts, may_conflict
from precofact.pipeline.memory import Memory, is_new
from precofact.pipeline.miscitations import cites_some, find_miscited
from precofact.pipeline.stage import Condition, Stage
from precofact.pipeline.text_rows import find_claims, score_texts
from precofact.pipeline.weighing import needs_weighing, weigh_sources
from precofact.schema import spec
from precofact.schema.cases import Case
from precofact.schema.conversation import is_talk

_FEWEST_WORDS = 3


def stages_for(
    bundle: Bundle,
    *,
    answers: bool = True,
    fast: bool = False,
    texts: bool = False,
    index: str | None = None,
    memory: Memory | None = None,
) -> list[Stage]:
    """From a record's case to its verdict; or, with `texts`, from a text's to its score."""
    stages = list(_flow(bundle, answers, fast, texts, index))
    if not texts:
        return [*stages, Stage("Verdict", partial(loaders.verdicts, bundle, answers))]
    if memory:
        stages = [
            Stage("Recall", lambda: memory.recall, takes_texts=True),
            *(replace(stage, needs=(is_new, *stage.needs), lazy=True) for stage in stages),
            Stage("Remember", lambda: memory.remember, takes_texts=True),
        ]
    return [
        Stage("Claims", lambda: find_claims, takes_texts=True),
        *stages,
        Stage("Score", lambda: partial(score_texts, bundle), takes_texts=True),
    ]


def _flow(
    bundle: Bundle, answers: bool, fast: bool, texts: bool, index: str | None
) -> Iterator[Stage]:
    """What is done to each claim."""
    recipe = fast_recipe(bundle) if fast else bundle.recipe
    judged = partial(_judged, recipe.judge, fast)
    compared = answers or needs_comparisons(bundle.members.values())
    conflicts = partial(find_conflicts, meaning=bundle.sentence_encoder)

    if index:
        yield Stage(
            "Sources", partial(loaders.sources, index), needs=(_lacks_evidence,), lazy=texts
        )
    # Other bundles' members were trained on evidence as they choose it for themselves.
    choosing = needs_choosing if texts or not bundle.members_check_texts else _was_searched
    yield Stage("Choosing", lambda: choose_statements, needs=(choosing,))
    if index:
        yield judged("Weighing", weigh_sources, needs_weighing)
    if texts and recipe.marker:
        marking = partial(loaders.marker, recipe.marker, fast)
        yield Stage("Marker", marking, _model_of(recipe.marker), lazy=True)
    if not texts or bundle.members_check_texts:
        if bundle.needs_answers or (answers and not texts):
            yield from answer_stages(recipe, compared, fast)
        if not texts:
            yield judged("Conflicts", conflicts, _has_evidence, may_conflict)
        yield from _deciding(bundle, fast)
    if texts:
        yield judged("Conflicts", conflicts, _stands_alone, _has_sources, may_conflict)
        yield judged("Citations", find_miscited, _is_claim, cites_some)


def member_stages(bundle: Bundle) -> list[Stage]:
    """Only as far as the members' opinions."""
    asking = answer_stages(bundle.recipe, needs_comparisons(bundle.members.values()))
    return [*asking * bundle.needs_answers, *_deciding(bundle, fast=False)]


def answer_stages(recipe: spec.Recipe, compared: bool, fast: bool = False) -> list[Stage]:
    def asking(name: str, load: loaders.Asking, need: Condition) -> Stage:
        needs = (_stands_alone, need)
        return Stage(name, partial(load, recipe, fast), _model_of(recipe.reader), needs, lazy=True)

    return [
        asking("Questions", loaders.questions, _lacks_questions),
        asking("Reader", loaders.reader, _has_questions),
        *[_judged(recipe.judge, fast, "Aspects", compare_aspects, can_compare)] * compared,
    ]


def feature_stages(settings: spec.Features) -> list[Stage]:
    features = partial(loaders.similarities, settings)
    return [Stage("Counts", loaders.counts), Stage("Features", features, settings)]


def _deciding(bundle: Bundle, fast: bool) -> Iterator[Stage]:
    needs: tuple[Condition, ...] = (_stands_alone,)
    if fast and (small := small_member(bundle)) and (cascade := bundle.ensemble.cascade):
        yield Stage(CASCADE, partial(load_cascade, small, cascade), _model_of(small), needs)
        needs += (is_open,)
    featured = [name for name, member in bundle.members.items() if needs_features([member])]
    for name, member in bundle.members.items():
        if name in featured[:1]:  # they ride with the first member that reads them
            yield from (
                Stage(s.name, s.load, None, needs) for s in feature_stages(bundle.recipe.features)
            )
        load = partial(loaders.member, name, member, fast)
        yield Stage(name, load, _model_of(member), needs, lazy=is_open in needs)


def _judged(
    judge: spec.Judge, fast: bool, name: str, advance: loaders.Judging, *needs: Condition
) -> Stage:
    load = partial(loaders.judging, advance, judge, fast)
    return Stage(name, load, _model_of(judge), needs, lazy=True)


def needs_comparisons(members: Iterable[spec.Member]) -> bool:
    return any(isinstance(m, spec.Classifier) and m.layout == "compared" for m in members)


def needs_features(members: Iterable[spec.Member]) -> bool:
    return any(isinstance(member, spec.FakeNet) and member.use_features for member in members)


def _model_of(part: spec.Settings) -> tuple[str | None, ...]:
    return tuple(getattr(part, key, None) for key in ("model", "adapter", "weights", "base_url"))


def _has_evidence(case: Case) -> bool:
    return case.has_evidence


def _has_sources(case: Case) -> bool:
    return len(case.documents) > 1


def _was_searched(case: Case) -> bool:
    return case.searched and case.has_evidence


def _is_claim(case: Case) -> bool:
    return case.has_evidence and case.role == "asserts"


def _stands_alone(case: Case) -> bool:
    """Members and the judge read no context, so a fragment or a bare reply is the marker's."""
    return _is_claim(case) and (not case.marks or len(terms(case.claim)) >= _FEWEST_WORDS)


def _has_questions(case: Case) -> bool:
    return bool(case.questions)


def _lacks_questions(case: Case) -> bool:
    return not any(map(str.strip, case.questions))


def _lacks_evidence(case: Case) -> bool:
    """What was only said in a conversation does not stop a search."""
    only_talk = bool(case.provenance) and all(is_talk(known.source) for known in case.provenance)
    return only_talk or not case.has_evidence
