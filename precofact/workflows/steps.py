"""The flow's stages as a runner's steps: one for each model."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from precofact.cases import Case
from precofact.flow.stage import Stage, by_model, load_stages
from precofact.records import InputRow, OpenRecord, Row
from precofact.workflows.runner import Step, Transform

Enter = Callable[[Any], Case]
Leave = Callable[[Case], Row]


def steps_of(
    stages: Sequence[Stage], enter: Enter, leave: Leave, kind: type[InputRow] = OpenRecord
) -> list[Step]:
    """Rows of a `kind` become cases by `enter`, and rows again by `leave`."""
    groups = list(by_model(stages).values())
    return [
        Step(partial(_transform, group, kind, enter, leave if group is groups[-1] else None))
        for group in groups
    ]


def _transform(
    stages: list[Stage], kind: type[InputRow], enter: Enter, leave: Leave | None
) -> Transform:
    advance = load_stages(stages)

    def transform(items: list[Any]) -> list[Any]:
        cases = advance(
            [i if isinstance(i, Case) else enter(kind.model_validate(i)) for i in items]
        )
        return list(map(leave, cases)) if leave else cases

    return transform
