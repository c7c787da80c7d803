import json

import numpy as np
import pytest

from precofact.models.aspects.alignment import align
from precofact.models.aspects.reader import ExtractiveReader, Query
from precofact.models.aspects.windows import best_span, make_windows, whole_words
from precofact.models.encoders.tokens import Tokenizer
from precofact.retrieval.evidence import Evidence, join_passages
from precofact.schema.records import Record
from precofact.schema.spec import Reader
from precofact.training.tasks.reader import questions_of


def decode(tiny, documents, start, end, null=0.0, **settings):
    """Decodes logits that peak at two characters of the joined documents."""
    settings, passages = Reader(window_tokens=32, stride=8, **settings), Evidence(documents).whole()
    windows = make_windows("who?", passages, settings, Tokenizer(tiny["reader"]))
    logits = [np.zeros((len(window), 2)) for window in windows]
    for window, scores in zip(windows, logits, strict=True):
        scores[0] = null
        for index, (first, last) in enumerate(window.offsets, window.second_starts):
            scores[index] = 5 * (first <= start < last), 4 * (first <= end < last)
    return best_span(passages, windows, logits, settings)


def test_a_span_in_a_late_window_has_exact_offsets_in_whole_words(tiny):
    documents = ("😀 first", "  " + "a b " * 60 + "by Zoë Qx, in 1991")
    joined = join_passages(Evidence(documents).whole())
    span, declined = decode(tiny, documents, joined.index("oë"), joined.index("Qx"))
    assert (span.document, span.text, declined) == (1, "Zoë Qx", False)
    assert documents[1][span.start : span.end] == "Zoë Qx"


def test_a_span_never_crosses_passages(tiny):
    assert decode(tiny, ("a b", "c d"), 2, 4)[0].text == "b"


@pytest.mark.parametrize(
    ("settings", "declined"),
    [({}, True), ({"always_answer": True}, False), ({"no_answer_threshold": 4}, False)],
)
def test_no_answer(tiny, settings, declined):
    assert decode(tiny, ("a b c",), 2, 2, null=6, **settings)[1] == declined


def test_numbers_are_whole_words():
    [passage] = Evidence(("about 1,200.50 each",)).whole()
    assert whole_words(passage, 8, 10).text == "1,200.50"


def test_a_long_question_is_answered_and_flagged(tiny):
    reader = ExtractiveReader(
        Reader(model=tiny["reader"], window_tokens=64, always_answer=True), False
    )
    long, blank = reader([Query("why " * 500, ("a b c " * 100,), True), Query(" ", ("a",))])
    assert long.span and "32 tokens" in long.warning
    assert blank.span is None


@pytest.mark.parametrize(
    ("answer", "found"),
    [
        ("art", "art"),
        (": Dr S Li s talk", "Dr. S. Li's talk"),
        ("at Aston Vila", "at Aston Villa"),
        ("a purple elephant", None),
        ("...", None),
    ],
)
def test_alignment(answer, found):
    span = align(answer, Evidence(("İİ party: Dr. S. Li's talk on art at Aston Villa.",)).whole())
    assert (span and span.text) == found


def test_real_gold_answers_align(data):
    rows = json.loads((data / "factify5wqa/gold10.json").read_text())
    lost = [question["lost"] for row in rows for question in questions_of(Record(**row))]
    assert np.mean(lost) <= 0.05
