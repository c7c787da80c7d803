"""Cuts a context into windows for an extractive model, and turns its scores into a span."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from precofact.models.encoders.tokens import Tokenizer, Tokens
from precofact.retrieval.evidence import evidence_of, join_passages
from precofact.schema import spec
from precofact.schema.verdicts import Span

# "3.5", "1,200" and a letter with a combining accent are one word each.
_INSIDE_WORD = re.compile(r"(?<=[\w\u0300-\u036f])[\w\u0300-\u036f]|(?<=\d)[.,]\d|(?<=\d[.,])\d")


def passages_for(
    question: str, documents: tuple[str, ...], budget: int | None, tokenizer: Tokenizer
) -> list[Span]:
    evidence = evidence_of(documents)
    if budget is None or evidence.fits(budget, tokenizer.count):
        return evidence.whole()
    return evidence.select(question, budget, tokenizer.count)


def question_room(settings: spec.Reader) -> int:
    return settings.window_tokens // 2


def make_windows(
    question: str, passages: Sequence[Span], settings: spec.Reader, tokenizer: Tokenizer
) -> list[Tokens]:
    asked = tokenizer.ids(question.strip())[: question_room(settings)]
    ids, offsets = tokenizer.encode(join_passages(passages))
    room = settings.window_tokens - len(asked) - tokenizer.pair_overhead
    shared = min(settings.stride, room // 2)  # a long question must not stall the windows
    return [
        tokenizer.pair(asked, ids[start : start + room], offsets[start : start + room])
        for start in range(0, max(len(ids) - shared, min(len(ids), 1)), room - shared)
    ]


def best_span(
    passages: Sequence[Span],
    windows: Sequence[Tokens],
    logits: Sequence[np.ndarray],
    settings: spec.Reader,
) -> tuple[Span | None, bool]:
    """The best span, in whole words and inside one passage, and whether "no answer" beats it.

    `logits` are (tokens, start and end) for each window.
    """
    if not windows:
        return None, True
    starts = list(accumulate((len(passage.text) + 1 for passage in passages), initial=0))
    best_score, best, no_answer = -np.inf, (0, 0), np.inf
    for window, scores in zip(windows, logits, strict=True):
        no_answer = min(no_answer, scores[0].sum())
        context = scores[window.second]
        passage_of = np.searchsorted(starts, [end for _, end in window.offsets], side="right")
        longest = min(settings.max_answer_tokens, len(context))
        # Row i holds the spans that start at token i, by length.
        ends = sliding_window_view(np.pad(context[:, 1], (0, longest - 1)), longest)
        ends_in = sliding_window_view(np.pad(passage_of, (0, longest - 1)), longest)
        totals = context[:, :1] + ends + settings.length_bonus * np.arange(longest)
        totals[ends_in != passage_of[:, None]] = -np.inf
        start, extra = divmod(int(totals.argmax()), longest)
        if totals[start, extra] > best_score:
            best_score = totals[start, extra]
            best = window.offsets[start][0], window.offsets[start + extra][1]
    declined = no_answer - best_score > settings.no_answer_threshold
    index = min(bisect_right(starts, best[1]), len(passages)) - 1
    span = whole_words(passages[index], max(0, best[0] - starts[index]), best[1] - starts[index])
    return span, bool(declined) and not settings.always_answer


def whole_words(passage: Span, start: int, end: int) -> Span | None:
    """`passage.text[start:end]`, trimmed and then widened to word boundaries."""
    text = passage.text
    piece = text[start:end]
    if not piece.strip():
        return None
    start += len(piece) - len(piece.lstrip())
    end = start + len(piece.strip())
    while _INSIDE_WORD.match(text, start):
        start -= 1
    while _INSIDE_WORD.match(text, end):
        end += 1
    return Span(
        document=passage.document,
        start=passage.start + start,
        end=passage.start + end,
        text=text[start:end],
    )
