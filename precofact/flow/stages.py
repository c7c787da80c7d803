"""Which stages there are, and in what order. A new one is added here, and nowhere else.

Loaders import what they need, so that a process pays only for the stages that it runs.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from precofact.answering.comparison import can_compare, compare_aspects
from precofact.answering.conflicts import find_conflicts, may_conflict
from precofact.answering.judge import Judge
from precofact.bundle import Bundle
from precofact.cases import Case
from precofact.flow.cascade import CASCADE, fast_recipe, is_open, load_cascade, small_member
from precofact.flow.stage import Advance, Stage, for_each_claim
from precofact.flow.texts import find_claims, score_texts
from precofact.flow.verdicts import combined_odds, make_verdict
from precofact.models.members import load_member
from precofact.recipes import schema
from precofact.texts.citations import cites_some, find_miscited


def stages_for(
    bundle: Bundle,
    *,
    answers: bool = True,
    fast: bool = False,
    texts: bool = False,
    index: str | None = None,
) -> list[Stage]:
    """From a record's case to its verdict; or, with `texts`, from a text's to its score."""
    recipe, asking = fast_recipe(bundle) if fast else bundle.recipe, []
    if answers or bundle.needs_answers:
        asking = answer_stages(recipe, answers or needs_comparisons(bundle.members.values()), fast)
    conflicts = _judging("Conflicts", find_conflicts, may_conflict, recipe.judge, fast)
    deciding = _deciding(bundle, fast)
    if not texts:
        judging = [*asking, conflicts, *deciding]
    else:
        judging = [_only_if(_has_several_sources, conflicts), *deciding]
        judging += [_judging("Citations", find_miscited, cites_some, recipe.judge, fast)]
        if bundle.needs_answers:
            judging = [*asking, *judging]
        else:  # aspects cost more than a verdict, and here they only narrow down what is refuted
            judging += [_only_if(partial(_is_refuted, bundle), stage) for stage in asking]
    per_claim = [
        *(_source_stages(index, recipe.judge, fast) if index else ()),
        *(_only_if(_has_evidence, replace(s, eager=s.eager or not s.needed)) for s in judging),
        Stage("Verdict", partial(_verdicts, bundle, answers)),
    ]
    if not texts:
        return per_claim
    first, last = Stage("Claims", lambda: find_claims), Stage("Score", lambda: score_texts)
    return [first, *map(for_each_claim, per_claim), last]


def member_stages(bundle: Bundle) -> list[Stage]:
    """Only as far as the members' opinions."""
    asking = answer_stages(bundle.recipe, needs_comparisons(bundle.members.values()))
    return asking * bundle.needs_answers + _deciding(bundle, fast=False)


def _deciding(bundle: Bundle, fast: bool) -> list[Stage]:
    stages: list[Stage] = []
    for name, member in bundle.members.items():
        if needs_features([member]) and not any(stage.name == "Features" for stage in stages):
            stages += [replace(s, model=None) for s in feature_stages(bundle.recipe.features)]
        stages += [Stage(name, partial(_member, name, member, fast), _model_of(member))]
    if fast and (small := small_member(bundle)) and (cascade := bundle.ensemble.cascade):
        first = Stage(CASCADE, partial(load_cascade, small, cascade), _model_of(small))
        return [first, *(_only_if(is_open, stage) for stage in stages)]
    return stages


def _source_stages(index: str, judge: schema.Judge, fast: bool) -> list[Stage]:
    from precofact.flow.sources import find_sources, needs_weighing, weigh_sources
    from precofact.index.search import Index

    def lacks_evidence(case: Case) -> bool:
        return not case.has_evidence

    return [
        Stage("Sources", lambda: partial(find_sources, Index(index)), None, lacks_evidence, True),
        _judging("Weighing", weigh_sources, needs_weighing, judge, fast),
    ]


def answer_stages(recipe: schema.Recipe, compared: bool, fast: bool = False) -> list[Stage]:
    reader = _model_of(recipe.reader)
    stages = [
        Stage("Questions", partial(_writer, recipe, fast), reader, _lacks_questions),
        Stage("Reader", partial(_reader, recipe, fast), reader, _has_questions),
    ]
    if compared:
        stages += [_judging("Aspects", compare_aspects, can_compare, recipe.judge, fast)]
    return stages


def feature_stages(settings: schema.Features) -> list[Stage]:
    return [Stage("Counts", _counts), Stage("Features", partial(_similarities, settings), settings)]


def needs_comparisons(members: Iterable[schema.Member]) -> bool:
    return any(isinstance(m, schema.Classifier) and m.layout == "compared" for m in members)


def needs_features(members: Iterable[schema.Member]) -> bool:
    return any(isinstance(member, schema.FakeNet) and member.use_features for member in members)


def _model_of(part: schema.Settings) -> tuple[str | None, ...]:
    return tuple(getattr(part, key, None) for key in ("model", "adapter", "weights", "base_url"))


def _only_if(holds: Callable[[Case], bool], stage: Stage) -> Stage:
    needed = stage.needed
    return replace(stage, needed=lambda case: holds(case) and (needed is None or needed(case)))


def _has_evidence(case: Case) -> bool:
    return case.has_evidence


def _has_several_sources(case: Case) -> bool:
    return len(case.documents) > 1


def _is_refuted(bundle: Bundle, case: Case) -> bool:
    odds = combined_odds(case, bundle)
    return odds is not None and max(odds) == odds[-1]


def _has_questions(case: Case) -> bool:
    return bool(case.questions)


def _lacks_questions(case: Case) -> bool:
    return not any(map(str.strip, case.questions))


def _writer(recipe: schema.Recipe, fast: bool) -> Advance:
    from precofact.answering.answers import load_reader
    from precofact.answering.questions import QuestionWriter

    if recipe.questions.generator == "none":
        return lambda cases: [replace(case, questions=[]) for case in cases]
    write, read = QuestionWriter(recipe.questions, fast), load_reader(recipe.reader, fast)

    def ask(cases: Sequence[Case]) -> list[Case]:
        written = write([case.claim for case in cases], read)
        return [replace(case, questions=q) for case, q in zip(cases, written, strict=True)]

    return ask


def _reader(recipe: schema.Recipe, fast: bool) -> Advance:
    from precofact.answering.answers import answer, load_reader

    return partial(answer, load_reader(recipe.reader, fast))


def _judging(
    name: str,
    advance: Callable[[Judge, Sequence[Case]], list[Case]],
    needed: Callable[[Case], bool],
    settings: schema.Judge,
    fast: bool,
) -> Stage:
    return Stage(name, lambda: partial(advance, Judge(settings, fast)), _model_of(settings), needed)


def _adding_features(compute: Callable[[Sequence[Case]], Iterable[dict[str, float]]]) -> Advance:
    return lambda cases: [
        replace(case, features=case.features | found)
        for case, found in zip(cases, compute(cases), strict=True)
    ]


def _counts() -> Advance:
    from precofact.features.lexical import lexical_features

    return _adding_features(partial(map, lexical_features))


def _similarities(settings: schema.Features) -> Advance:
    from precofact.features.semantic import SemanticFeatures

    return _adding_features(SemanticFeatures(settings))


def _member(name: str, settings: schema.Member, fast: bool) -> Advance:
    member = load_member(settings, fast)
    return lambda cases: [
        replace(case, opinions=case.opinions | {name: opinion})
        for case, opinion in zip(cases, member(cases), strict=True)
    ]


def _verdicts(bundle: Bundle, answers: bool) -> Advance:
    return lambda cases: [replace(c, verdict=make_verdict(c, bundle, answers)) for c in cases]
