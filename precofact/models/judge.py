"""The NLI model that compares answers and weighs sources."""

from collections.abc import Sequence

import numpy as np

from precofact.language.values.glosses import with_glosses
from precofact.schema import spec

_MAX_TOKENS = 512


class Judge:
    def __init__(self, settings: spec.Judge, fast: bool) -> None:
        from precofact.models.encoders.nli import (
            CrossEncoder,  # listing the stages must not load torch
        )

        self.settings = settings
        self._model = CrossEncoder(settings.model, fast, settings.adapter)
        self.tokenizer = self._model.tokenizer

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """What each first text makes of the second, as probabilities in label order."""
        tokenizer = self.tokenizer
        half = (min(tokenizer.max_length or _MAX_TOKENS, _MAX_TOKENS) - 4) // 2
        if self.settings.glosses:
            pairs = [(with_glosses(claim, evidence), claim) for evidence, claim in pairs]
        return self._model.probabilities(
            [tokenizer.pair(tokenizer.ids(a)[:half], tokenizer.ids(b)[:half]) for a, b in pairs]
        )
