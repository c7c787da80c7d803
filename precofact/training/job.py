"""What the loop is given, and what it tells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from pydantic import BaseModel

from precofact.io.storage.shards import Shard
from precofact.schema import spec

if TYPE_CHECKING:
    import torch

    from precofact.models.encoders.adapters import Adapter

Example = dict[str, Any]  # a task's own fields, with `length` in tokens and a loss `weight`
Metrics = dict[str, float]  # `score` is the one to maximise


class Task(Protocol):
    def example_settings(self) -> dict[str, Any]:
        """All that its examples depend on. Runs that agree on this share the stored ones."""

    def build_model(self, dropout: float | None) -> "torch.nn.Module": ...

    def forward(
        self, model: Any, examples: Sequence[Example], device: "torch.device"
    ) -> "tuple[torch.Tensor, torch.Tensor]":
        """Each example's loss, and its output."""

    def summary(self, example: Example) -> Example:
        """What `metrics` needs of an example; this much is sent between ranks."""

    def metrics(self, examples: Sequence[Example], outputs: Sequence[Any]) -> Metrics: ...

    def starts_usable(self) -> bool:
        """Whether the model does the task before it is trained."""
        return False

    def starting_adapter(self) -> "Adapter | None":
        """The adapter that `build_model` merges in, perhaps empty. None if it can take none."""
        return None

    def export(self, model: Any, folder: str) -> None: ...

    def export_adapter(self, adapter: "Adapter", earlier: "Adapter", folder: str) -> None:
        from precofact.models.encoders.adapters import write_adapter

        write_adapter(adapter, earlier, folder)


@dataclass(frozen=True)
class TrainingJob:
    task: Task
    settings: spec.Training
    seed: int
    shards: dict[str, list[Shard]]  # "train" and "validation"
    examples: int  # in "train"
    folder: str
    score_start: bool = False  # validate at step 0 too, and keep that model if it is the best

    @property
    def steps_per_epoch(self) -> int:
        return -(-self.examples // self.settings.batch_size)

    @property
    def total_steps(self) -> int:
        steps = self.settings.epochs * self.steps_per_epoch
        return min(steps, self.settings.max_steps or steps)


class History(BaseModel):
    """A run so far. Every checkpoint holds one, and the finished run leaves one."""

    losses: list[float] = []  # one for each step
    validations: dict[int, Metrics] = {}  # by step
    seconds: float = 0.0  # spent in training steps

    @property
    def step(self) -> int:
        return len(self.losses)

    @property
    def best_step(self) -> int:
        def rank(step: int) -> tuple[float, float]:
            return self.validations[step]["score"], -self.validations[step]["loss"]

        return max(self.validations, key=rank)

    @property
    def best(self) -> Metrics:
        return self.validations[self.best_step]

    @property
    def scores(self) -> Metrics:
        """The best, and beside them the score before training, if it was taken."""
        start = self.validations.get(0)
        return self.best | ({"untrained_score": start["score"]} if start else {})


@dataclass(frozen=True)
class Event:
    step: int
    loss: float | None = None
    validation: Metrics | None = None
    notice: str | None = None
