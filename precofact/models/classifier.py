"""The fine-tuned language model of the paper's Section 3.3.2."""

from collections.abc import Sequence

from precofact.models.encoders.meaning import sentence_encoder
from precofact.models.encoders.nli import CrossEncoder
from precofact.models.inputs import build_input, check_budget
from precofact.schema import spec
from precofact.schema.cases import Case, Opinion


class Classifier:
    def __init__(self, settings: spec.Classifier, fast: bool) -> None:
        self._settings = settings
        self._model = CrossEncoder(settings.model, fast, settings.adapter)
        check_budget(settings, self._model.tokenizer)
        if settings.meaning:
            sentence_encoder(settings.meaning)  # now, not in the middle of a run

    def __call__(self, cases: Sequence[Case]) -> list[Opinion]:
        inputs = [build_input(case, self._settings, self._model.tokenizer) for case in cases]
        probabilities = self._model.probabilities([given.tokens for given in inputs])
        return [
            Opinion(row.tolist(), given.passages, given.warnings)
            for row, given in zip(probabilities, inputs, strict=True)
        ]
