"""What each stage loads. They import what they need, so a process pays only for its own stages."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from precofact.models.judge import Judge
from precofact.models.members import load_member
from precofact.pipeline.bundle import Bundle
from precofact.pipeline.stage import Advance
from precofact.pipeline.verdict_rows import make_verdict
from precofact.schema import spec
from precofact.schema.cases import Case

Asking = Callable[[spec.Recipe, bool], Advance]
Judging = Callable[[Judge, Sequence[Case]], list[Case]]


def sources(folder: str) -> Advance:
    from precofact.pipeline.sources import find_sources
    from precofact.retrieval.index.search import Index

    return partial(find_sources, Index(folder))


def questions(recipe: spec.Recipe, fast: bool) -> Advance:
    from precofact.models.aspects.answers import load_reader
    from precofact.models.aspects.questions import QuestionWriter

    if recipe.questions.generator == "none":
        return lambda cases: [replace(case, questions=[]) for case in cases]
    write, read = QuestionWriter(recipe.questions, fast), load_reader(recipe.reader, fast)

    def ask(cases: Sequence[Case]) -> list[Case]:
        written = write([case.claim for case in cases], read)
        return [replace(case, questions=q) for case, q in zip(cases, written, strict=True)]

    return ask


def reader(recipe: spec.Recipe, fast: bool) -> Advance:
    from precofact.models.aspects.answers import answer, load_reader

    return partial(answer, load_reader(recipe.reader, fast))


def judging(advance: Judging, settings: spec.Judge, fast: bool) -> Advance:
    return partial(advance, Judge(settings, fast))


def _adding_features(compute: Callable[[Sequence[Case]], Iterable[dict[str, float]]]) -> Advance:
    return lambda cases: [
        replace(case, features=case.features | found)
        for case, found in zip(cases, compute(cases), strict=True)
    ]


def marker(settings: spec.Marker, fast: bool) -> Advance:
    from precofact.models.marker.marking import Marker

    return Marker(settings, fast)


def counts() -> Advance:
    from precofact.models.features.lexical import lexical_features

    return _adding_features(partial(map, lexical_features))


def similarities(settings: spec.Features) -> Advance:
    from precofact.models.features.semantic import SemanticFeatures

    return _adding_features(SemanticFeatures(settings))


def member(name: str, settings: spec.Member, fast: bool) -> Advance:
    judge = load_member(settings, fast)
    return lambda cases: [
        replace(case, opinions=case.opinions | {name: opinion})
        for case, opinion in zip(cases, judge(cases), strict=True)
    ]


def verdicts(bundle: Bundle, answers: bool) -> Advance:
    return lambda cases: [replace(c, verdict=make_verdict(c, bundle, answers)) for c in cases]
