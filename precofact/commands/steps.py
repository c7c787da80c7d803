"""The flow's stages as a runner's steps: one for each model."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from precofact.commands.runner import Step, Transform
from precofact.pipeline.stage import Stage, by_model, load_stages
from precofact.schema.cases import Case, TextCase
from precofact.schema.records import InputRow, OpenRecord, Row

Enter = Callable[[Any], Case | TextCase]
Leave = Callable[[Any], Row]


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
            [enter(kind.model_validate(i)) if isinstance(i, dict) else i for i in items]
        )
        return list(map(leave, cases)) if leave else cases

    return transform
