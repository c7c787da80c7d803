"""What a stage is, and what every way of running stages needs."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from precofact.pipeline.collector import collector_paused
from precofact.schema.cases import Case, TextCase

Advance = Callable[[Sequence[Any]], list[Any]]  # claims' cases, or texts', with more filled in
Condition = Callable[[Case], bool]


@dataclass(frozen=True)
class Stage:
    """It travels between processes, so it holds settings and no model."""

    name: str  # a member's is in lower case, and no other is
    load: Callable[[], Advance]
    model: Hashable = None  # neighbours with the same one share a process; None if it is cheap
    needs: tuple[Condition, ...] = ()  # a claim for which one of these fails passes it by
    lazy: bool = False  # loaded only when the first claim needs it
    takes_texts: bool = False  # any other stage is given the texts' claims, as one batch


class RunningStage:
    def __init__(self, stage: Stage, preload: bool = False) -> None:
        self._stage = stage
        if preload or not stage.lazy:
            _ = self._advance

    @cached_property
    def _advance(self) -> Advance:
        with collector_paused():
            return self._stage.load()

    def __call__(self, cases: Sequence[Any]) -> list[Any]:
        if self._stage.takes_texts:
            return self._advance(cases)
        if not (cases and isinstance(cases[0], TextCase)):
            return self._on_claims(cases)
        done = iter(self._on_claims([claim for text in cases for claim in text.claims]))
        return [replace(text, claims=[next(done) for _ in text.claims]) for text in cases]

    def _on_claims(self, cases: Sequence[Case]) -> list[Case]:
        needs = self._stage.needs
        chosen = {at: case for at, case in enumerate(cases) if all(need(case) for need in needs)}
        advanced = self._advance(list(chosen.values())) if chosen else []
        done = dict(zip(chosen, advanced, strict=True))
        return [done.get(at, case) for at, case in enumerate(cases)]


def load_stages(stages: Sequence[Stage], preload: bool = False) -> Advance:
    running = [RunningStage(stage, preload) for stage in stages]

    def advance(cases: Sequence[Any]) -> list[Any]:
        for stage in running:
            cases = stage(cases)
        return list(cases)

    return advance


def by_model(stages: Sequence[Stage]) -> dict[str, list[Stage]]:
    """The stages in order, in groups that each hold one model and are named for its last user.

    A cheap stage rides with the next that has a model, or else with the last.
    """
    groups: list[list[Stage]] = []
    riders: list[Stage] = []
    for stage in stages:
        riders.append(stage)
        if stage.model is not None:
            shared = groups.pop() if groups and groups[-1][-1].model == stage.model else []
            groups.append(shared + riders)
            riders = []
    named = {group[-1].name: group for group in groups}
    groups[-1] += riders
    return named
