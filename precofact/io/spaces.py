"""A search space: which recipe keys a sweep varies, and over what."""

from typing import Any, Self

from pydantic import Field, ValidationError, model_validator

from precofact.io.recipes import SHIPPED, read_yaml
from precofact.schema.errors import PrecofactError, describe
from precofact.schema.spec import Part, Settings


class Range(Settings):
    low: float
    high: float
    log: bool = False
    integer: bool = False

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("low must be under high, and above 0 on a log scale")
        return self


class Space(Settings):
    part: Part = "classifier"
    member: str | None = None
    choices: dict[str, list[Any]] = {}  # recipe key → its values
    ranges: dict[str, Range] = {}
    variants: dict[str, dict[str, Any]] = {}  # name → keys that change together
    stop_early: bool = Field(default=True, description="Whether ASHA may end weak trials.")

    @model_validator(mode="after")
    def _varies_something(self) -> Self:
        if not (self.choices or self.ranges or self.variants) or not all(self.choices.values()):
            raise ValueError("give `choices`, `ranges` or `variants`, none of them empty")
        return self

    def options(self) -> dict[str, int]:
        """How many values each discrete axis has. A point names one by its index."""
        sizes = {key: len(values) for key, values in self.choices.items()}
        return sizes | ({"variant": len(self.variants)} if self.variants else {})

    def shown(self, point: dict[str, Any]) -> dict[str, Any]:
        values = self.choices | {"variant": list(self.variants)}
        return {key: values[key][at] if key in values else at for key, at in point.items()}

    def changes(self, point: dict[str, Any]) -> dict[str, Any]:
        chosen = self.shown(point)
        return self.variants.get(chosen.pop("variant", ""), {}) | chosen


def load_space(source: str) -> Space:
    try:
        return Space.model_validate(read_yaml(source, SHIPPED / "spaces"))
    except ValidationError as error:
        raise PrecofactError(f"space {source}: {describe(error)}") from None
