"""Which deployment runs which stages."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from precofact.io import storage
from precofact.pipeline.bundle import Bundle, open_bundle
from precofact.pipeline.flow import stages_for
from precofact.pipeline.stage import Stage, by_model
from precofact.retrieval.index.layout import read_manifest
from precofact.service.settings import ServiceSettings


@dataclass(frozen=True)
class Plan:
    """What the service runs. It comes with each call, so that a rollout never mixes two bundles."""

    bundle: Bundle
    answers: bool
    fast: bool
    index: str | None
    generation: str | None  # of the index, so that deploying again takes up a rebuilt one

    @classmethod
    def of(cls, settings: ServiceSettings) -> "Plan":
        bundle, index = open_bundle(settings.model, settings.overrides), settings.index
        generation = read_manifest(index := storage.absolute(index)).generation if index else None
        return cls(bundle, settings.answers, settings.fast, index, generation)

    def __hash__(self) -> int:
        return hash(self.bundle.recipe.model_dump_json())

    def _groups(self, texts: bool) -> dict[str, list[Stage]]:
        options: dict[str, Any] = {"answers": self.answers, "fast": self.fast, "index": self.index}
        return by_model(stages_for(self.bundle, texts=texts, **options))

    def _holders(self) -> dict[Hashable, str]:
        holders: dict[Hashable, str] = {}
        for name, stages in [*self._groups(texts=True).items(), *self._groups(texts=False).items()]:
            holders[_model_of(stages)] = name  # a model that both use is named for the claims'
        return holders

    def deployments(self) -> list[str]:
        """One for each model."""
        return list(self._holders().values())

    def route(self, texts: bool) -> list[tuple[str, list[Stage]]]:
        """Each step's deployment and stages."""
        holders = self._holders()
        return [(holders[_model_of(stages)], stages) for stages in self._groups(texts).values()]


def _model_of(stages: list[Stage]) -> Hashable:
    return next(stage.model for stage in stages if stage.model)
