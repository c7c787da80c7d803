"""The extractive reader of the paper's Section 3.2.1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import torch
import transformers

from precofact.models.aspects.windows import best_span, make_windows, passages_for, question_room
from precofact.models.encoders.encoder import shared_encoder
from precofact.models.encoders.tokens import tokenizer_for
from precofact.schema import spec
from precofact.schema.errors import PrecofactError
from precofact.schema.verdicts import Span


@dataclass(frozen=True)
class Query:
    question: str
    documents: tuple[str, ...]
    read_all: bool = False  # a claim is read whole, however long


@dataclass(frozen=True)
class Answer:
    span: Span | None
    warning: str | None = None
    guess: Span | None = None  # the best span, where the reader preferred to give none

    @property
    def text(self) -> str:
        return self.span.text if self.span else ""


Reader = Callable[[Sequence[Query]], list[Answer]]


def can_answer(settings: spec.Reader) -> bool:
    """Not if its checkpoint is only a starting point for training."""
    architectures = tokenizer_for(settings.model).config.architectures or []
    return any(name.endswith("ForQuestionAnswering") for name in architectures)


def span_logits(output: Any) -> torch.Tensor:
    return torch.stack([output.start_logits, output.end_logits], dim=-1)


class ExtractiveReader:
    def __init__(self, settings: spec.Reader, fast: bool) -> None:
        self._settings = settings
        self._model = shared_encoder(
            settings.model, transformers.AutoModelForQuestionAnswering, fast
        )
        limit = self._model.tokenizer.max_length
        if limit and settings.window_tokens > limit:
            raise PrecofactError(f"reader.window_tokens: {settings.model} reads at most {limit}")

    def __call__(self, queries: Sequence[Query]) -> list[Answer]:
        settings, tokenizer = self._settings, self._model.tokenizer
        contexts = []
        for query in queries:
            budget = None if query.read_all else settings.evidence_tokens
            passages = []
            if query.question.strip():
                passages = passages_for(query.question, query.documents, budget, tokenizer)
            contexts.append((passages, make_windows(query.question, passages, settings, tokenizer)))
        inputs = [window for _, windows in contexts for window in windows]
        logits = iter(self._model.run(inputs, span_logits)[0])

        answers = []
        for query, (passages, windows) in zip(queries, contexts, strict=True):
            scores = list(islice(logits, len(windows)))
            span, declined = best_span(passages, windows, scores, settings)
            room = question_room(settings)
            cut = tokenizer.count(query.question.strip()) > room
            warning = f"read only {room} tokens of a question" if cut else None
            guess = span if settings.claim_guesses or not query.read_all else None
            answers.append(Answer(None, warning, guess) if declined else Answer(span, warning))
        return answers
