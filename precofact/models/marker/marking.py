"""The marker at work: one pass for each sentence gives its verdict, its role and its words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
import transformers

from precofact.io.rows.writing import chunked
from precofact.language.claims import WORD
from precofact.models.encoders.encoder import shared_encoder
from precofact.models.encoders.tokens import Tokens
from precofact.models.marker.heads import Logits, load_heads
from precofact.models.marker.sentence_input import for_a_second_look, marker_input, prepare_excerpts
from precofact.models.marker.states import states_of
from precofact.schema import spec
from precofact.schema.cases import Case, Marks
from precofact.schema.errors import PrecofactError

_AT_ONCE = 64  # sentences, whose hidden states take a few megabytes each


class Marker:
    def __init__(self, settings: spec.Marker, fast: bool) -> None:
        if not settings.heads:
            raise PrecofactError(
                f"the marker {settings.model} has no heads yet; `precofact train marker` makes them"
            )
        kind = transformers.AutoModelForSequenceClassification
        self._settings = settings
        self._encoder = shared_encoder(settings.model, kind, fast, settings.adapter)
        self._heads = load_heads(settings.heads, self._encoder.tokenizer.config.hidden_size).eval()

    def __call__(self, cases: Sequence[Case]) -> list[Case]:
        first, tokenizer = self._all_marked(cases), self._encoder.tokenizer
        wider = [for_a_second_look(case, self._settings, tokenizer) for case in first]
        second = iter(self._all_marked(list(filter(None, wider))))
        return [next(second) if again else case for case, again in zip(first, wider, strict=True)]

    def _all_marked(self, cases: Sequence[Case]) -> list[Case]:
        return [case for some in chunked(cases, _AT_ONCE) for case in self._marked(some)]

    @torch.inference_mode()
    def _marked(self, cases: Sequence[Case]) -> list[Case]:
        prepare_excerpts(cases, self._settings, self._encoder.tokenizer)
        read = [marker_input(case, self._settings, self._encoder.tokenizer) for case in cases]
        states = states_of(self._encoder, [given.tokens for _, given in read], self._settings)
        marked = []
        for (case, given), (layers, stock) in zip(read, states, strict=True):
            found = self._heads([layers], [torch.tensor(given.clues)], stock[None])
            marked.append(
                replace(case, marks=marks_of(case.claim, given.tokens, found, given.warnings))
            )
        return marked


def marks_of(claim: str, tokens: Tokens, found: Logits, warnings: list[str]) -> Marks:
    odds, roles, tags = (logits[0].softmax(-1).double().numpy() for logits in found)
    failing = np.zeros(len(claim))
    for (start, end), fine in zip(tokens.offsets, tags[:, 0], strict=True):
        failing[max(start, end - 1) : end] = 1 - fine  # a token's offsets may start with a space
    words = [
        (*word.span(), float(failing[slice(*word.span())].max())) for word in WORD.finditer(claim)
    ]
    return Marks(odds.tolist(), roles.tolist(), words, warnings)
