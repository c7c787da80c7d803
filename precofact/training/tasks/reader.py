"""Fine-tunes an extractive reader, and tunes how its spans are decoded."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import torch
import transformers

from precofact.models.aspects.alignment import align
from precofact.models.aspects.reader import can_answer, span_logits
from precofact.models.aspects.windows import best_span, make_windows, passages_for
from precofact.models.encoders.tokens import Tokens, tokenizer_for
from precofact.retrieval.evidence import evidence_of, merge_passages
from precofact.schema import spec
from precofact.schema.records import Record, Row
from precofact.schema.verdicts import Span
from precofact.training.evaluation.overlap import corpus_bleu, token_f1
from precofact.training.job import Example, Metrics, Task
from precofact.training.tasks import common

DECODING_CHOICES: dict[str, list[float]] = {
    "length_bonus": [0.0, 0.1, 0.2, 0.4],
    "max_answer_tokens": [15, 30, 60],
    "no_answer_threshold": [-4.0, -2.0, 0.0, 2.0, 4.0, 100.0],
}
_TUNING_QUESTIONS = 2000


def questions_of(record: Record) -> Iterator[Row]:
    """A row for each gold answer, with where it is in its text. `lost` if it is nowhere."""
    start = (record.model_extra or {}).get("answer_start")  # SQuAD says which mention it means
    for side, documents, answers in (
        ("claim", (record.claim,), record.claim_answer),
        ("evidence", record.documents, record.evidence_answer),
    ):
        for question, answer in zip(record.question, answers, strict=False):
            if answer is None or not question.strip():
                continue
            answer = answer.strip()
            if answer and isinstance(start, int) and documents[0].startswith(answer, start):
                span: Span | None = Span.of(documents, 0, start, start + len(answer))
            else:
                span = align(answer, evidence_of(documents).whole())
            yield {
                "side": side,
                "question": question,
                "documents": documents,
                "answer": answer,
                "span": span and span.model_dump(exclude_none=True),
                "lost": bool(answer) and span is None,
            }


def _position(span: Span, passages: Sequence[Span]) -> tuple[int, int] | None:
    """Where `span` is in the joined passages."""
    offset = 0
    for passage in passages:
        if (
            passage.document == span.document
            and passage.start <= span.start < span.end <= passage.end
        ):
            return offset + span.start - passage.start, offset + span.end - passage.start
        offset += len(passage.text) + 1
    return None


def _targets(window: Tokens, position: tuple[int, int] | None) -> list[int]:
    """The answer's first and last token, or token 0 twice if this window does not hold it."""
    offsets = window.offsets
    if position is None or position[0] < offsets[0][0] or position[1] > offsets[-1][1]:
        return [0, 0]
    inside = [
        i for i, (start, end) in enumerate(offsets) if start < position[1] and end > position[0]
    ]
    return [window.second_starts + inside[i] for i in (0, -1)] if inside else [0, 0]


@dataclass
class _Asked:
    side: str
    answer: str
    passages: list[Span]
    windows: list[Tokens]
    logits: list[Any]


@dataclass
class ReaderTask(Task):
    settings: spec.Reader

    def example_settings(self) -> dict[str, Any]:
        return self.settings.model_dump()

    def encode(self, rows: list[Row]) -> list[Example]:
        """One example for each window."""
        tokenizer = tokenizer_for(self.settings.model)
        examples = []
        for row in rows:
            documents, training = tuple(row["documents"]), row["training"]
            budget = None if row["side"] == "claim" else self.settings.evidence_tokens
            passages = passages_for(row["question"], documents, budget, tokenizer)
            span = row["span"] and Span(**row["span"])
            if span and not _position(span, passages):
                if again := align(row["answer"], passages):
                    span = again
                elif training:  # validation reads only what serving would
                    passages = _with_sentences_of(span, passages, documents)
            position = _position(span, passages) if span else None
            asked = {key: row[key] for key in ("side", "answer")}
            asked["passages"] = [passage.model_dump(exclude_none=True) for passage in passages]
            for index, window in enumerate(
                make_windows(row["question"], passages, self.settings, tokenizer)
            ):
                example = common.token_fields(window)
                example |= {"targets": _targets(window, position), "weight": 1.0}
                if not training:  # a question's first window carries what its others share
                    example |= {
                        "offsets": window.offsets,
                        "asked": "" if index else json.dumps(asked),
                    }
                examples.append(example)
        return examples

    def starts_usable(self) -> bool:
        return can_answer(self.settings)

    def build_model(self, dropout: float | None) -> torch.nn.Module:
        auto_class = transformers.AutoModelForQuestionAnswering
        # The head is as wide as the checkpoint has labels, and a classifier's may have any number.
        labels = {"id2label": {0: "start", 1: "end"}, "label2id": {"start": 0, "end": 1}}
        return common.pretrained(self.settings.model, auto_class, dropout, **labels)

    def forward(
        self, model: Any, examples: Sequence[Example], device: torch.device
    ) -> tuple[torch.Tensor, torch.Tensor]:
        tokenizer = tokenizer_for(self.settings.model)
        inputs = tokenizer.pad(list(map(common.tokens_of, examples)), device)
        logits = span_logits(model(**inputs)).float()
        # Left in the softmax, padding would make a row's loss depend on its batch.
        real = logits.masked_fill(inputs["attention_mask"][..., None] == 0, -torch.inf)
        targets = torch.tensor([example["targets"] for example in examples], device=device)
        return torch.nn.functional.cross_entropy(real, targets, reduction="none").mean(1), logits

    def summary(self, example: Example) -> Example:
        return example

    def metrics(self, examples: Sequence[Example], outputs: Sequence[Any]) -> Metrics:
        """The scores under the best decoding settings, found one at a time, and those settings."""
        questions: list[_Asked] = []
        for example, logits in zip(examples, outputs, strict=True):
            if example["asked"]:
                asked = json.loads(example["asked"])
                passages = [Span(**passage) for passage in asked["passages"]]
                questions.append(_Asked(asked["side"], asked["answer"], passages, [], []))
            questions[-1].windows.append(
                replace(common.tokens_of(example), offsets=example["offsets"])
            )
            questions[-1].logits.append(logits)

        settings, sample = self.settings, questions[:_TUNING_QUESTIONS]
        for key, choices in DECODING_CHOICES.items():
            tried = [settings, *(settings.model_copy(update={key: value}) for value in choices)]
            settings = max(tried, key=lambda candidate: _scores(sample, candidate)["score"])
        return _scores(questions, settings) | settings.model_dump(include=set(DECODING_CHOICES))

    def export(self, model: Any, folder: str) -> None:
        common.save_pretrained(model, tokenizer_for(self.settings.model), folder)


def _with_sentences_of(span: Span, passages: list[Span], documents: tuple[str, ...]) -> list[Span]:
    holding = [
        Span.of(documents, document, start, end)
        for document, start, end in evidence_of(documents).sentences
        if document == span.document and start < span.end and span.start < end
    ]
    return merge_passages(documents, passages + holding)


def _scores(questions: Sequence[_Asked], settings: spec.Reader) -> Metrics:
    pairs: dict[str, list[tuple[str, str]]] = {}
    for asked in questions:
        span, declined = best_span(asked.passages, asked.windows, asked.logits, settings)
        answer = span.text if span and not declined else ""
        pairs.setdefault(asked.side, []).append((answer, asked.answer))
    bleu = fmean(map(corpus_bleu, pairs.values()))
    f1 = fmean(token_f1(*pair) for side in pairs.values() for pair in side)
    # BLEU is the paper's measure, but only F1 rewards a right "no answer".
    return {"score": (bleu + f1) / 2, "bleu": bleu, "f1": f1}
