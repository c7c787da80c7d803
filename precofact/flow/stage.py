"""What a stage is, and what every way of running stages needs."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from precofact.cases import Case
from precofact.collector import collector_paused

Advance = Callable[[Sequence[Case]], list[Case]]


@dataclass(frozen=True)
class Stage:
    """It travels between processes, so it holds settings and no model."""

    name: str  # a member's is in lower case, and no other is
    load: Callable[[], Advance]
    model: Hashable = None  # neighbours with the same one share a process; None if it is cheap
    needed: Callable[[Case], bool] | None = None  # None if by every case
    eager: bool = False  # loaded at once even so, since nearly every case needs it


def for_each_claim(stage: Stage) -> Stage:
    """The same stage for texts: all their claims go through it as one batch."""
    return Stage(stage.name, partial(_over_claims, stage), stage.model, partial(_any_needs, stage))


def _claims_of(case: Case) -> list[Case]:
    return case.whole.claims if case.whole else []


def _any_needs(stage: Stage, case: Case) -> bool:
    return any(stage.needed is None or stage.needed(claim) for claim in _claims_of(case))


def _over_claims(stage: Stage) -> Advance:
    running = RunningStage(stage, preload=True)

    def advance(cases: Sequence[Case]) -> list[Case]:
        done = iter(running([claim for case in cases for claim in _claims_of(case)]))
        return [
            replace(case, whole=replace(case.whole, claims=[next(done) for _ in _claims_of(case)]))
            for case in cases
            if case.whole
        ]

    return advance


class RunningStage:
    """One that only some cases need is loaded when the first of them comes."""

    def __init__(self, stage: Stage, preload: bool = False) -> None:
        self._stage = stage
        if preload or stage.eager or stage.needed is None:
            _ = self._advance

    @cached_property
    def _advance(self) -> Advance:
        with collector_paused():
            return self._stage.load()

    def __call__(self, cases: Sequence[Case]) -> list[Case]:
        needed = self._stage.needed
        chosen = {at: case for at, case in enumerate(cases) if needed is None or needed(case)}
        advanced = self._advance(list(chosen.values())) if chosen else []
        done = dict(zip(chosen, advanced, strict=True))
        return [done.get(at, case) for at, case in enumerate(cases)]


def load_stages(stages: Sequence[Stage], preload: bool = False) -> Advance:
    running = [RunningStage(stage, preload) for stage in stages]

    def advance(cases: Sequence[Case]) -> list[Case]:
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
