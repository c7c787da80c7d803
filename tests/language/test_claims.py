from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from precofact.language.claims import split_claims


def claims(text, prompt=""):
    return [claim for _, claim in split_claims(text, prompt).claims]


def skipped(text):
    return [(text[part.start : part.end], part.reason) for part in split_claims(text).skipped]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Prof. Oake paid $2.5m in Jan. 2020.", ["Prof. Oake paid $2.5m in Jan. 2020."]),
        (
            "The mill opened in 1820 and employs forty people.",
            ["The mill opened in 1820.", "The mill employs forty people."],
        ),
        ("The inn serves tea, coffee and cake.", ["The inn serves tea, coffee and cake."]),
        (
            "Ana Roe said that the dam leaked and the town flooded.",
            ["Ana Roe said that the dam leaked and the town flooded."],
        ),
        (
            "The tower is made of oak. It is **31** metres [tall](http://a.b).",
            ["The tower is made of oak.", "The tower is 31 metres tall."],
        ),
        ("Ana Roe met Eva Lind. She left.", ["Ana Roe met Eva Lind.", "She left."]),
        (
            "The kit contains:\n\n- two ropes\n- a lamp",
            ["The kit contains: two ropes.", "The kit contains: a lamp."],
        ),
        ("Passage 2:\n\n1. Open the lid.", ["Open the lid."]),
        ("Based on the passages, the gate is shut [2].", ["The gate is shut."]),
        ("The gate is\r\nshut at night.", ["The gate is shut at night."]),
        (
            "I don't know the price, but the shop opens at nine.",
            ["The shop opens at nine."],
        ),
    ],
)
def test_each_claim_stands_alone(text, expected):
    assert claims(text) == expected


def test_a_row_of_a_table_is_read_with_its_headers():
    text = "| Hut | Beds |\n|---|---|\n| Skarv | 12 |\n| Lom | 8 |"
    (first, skarv), (_, lom) = split_claims(text).claims
    assert text[first.start : first.end] == "| Skarv | 12 |"
    assert all(word in skarv for word in ("Skarv", "Beds", "12")) and "Skarv" not in lom


@pytest.mark.parametrize(
    ("prompt", "answer", "expected"),
    [
        ("Is the gate open at night?", "No.", "The gate is not open at night."),
        ("Does the hut have a stove?", "Yes", "The hut does have a stove."),
        ("When did the mill close?", "1962", "The mill did close in 1962."),
        ("Who built the mill?", "Ana Roe.", "Ana Roe built the mill."),
        ("Be brief. Context: none.\nQuestion: Who built it?", "Ana Roe", "Ana Roe built it."),
    ],
)
def test_a_short_answer_is_read_with_its_question(prompt, answer, expected):
    assert claims(answer, prompt) == [expected]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Good morning!", "pleasantry"),
        ("Hello Maria Okafor!", "pleasantry"),
        ("I hope this helps.", "pleasantry"),
        ("Shall I go on?", "question"),
        ("### Costs", "heading"),
        ("```sh\nrm a. The end.\n```", "code"),
        ("I don't know.", "no_answer"),
        ("The provided context does not mention a fee.", "no_answer"),
    ],
)
def test_what_asserts_nothing_is_skipped(text, reason):
    assert (skipped(text), claims(text)) == ([(text, reason)], [])


@pytest.mark.parametrize(
    "text",
    ["Thanks to the dam, the town stayed dry.", "Hello Kitty was made in 1974.", "Sure, it is 9."],
)
def test_a_claim_that_starts_like_a_pleasantry_is_kept(text):
    assert (len(claims(text)), skipped(text)) == (1, [])


def test_a_citation_belongs_to_the_sentence_before_it():
    found = split_claims("The gate is shut. [2] The hut is free [1, 3]. It is old.").claims
    assert [origin.cited for origin, _ in found] == [(2,), (1, 3), ()]


PIECES = ["Zoë won cups", "It is 3.5 m", " and ", ". ", "? ", ":", "\n", "\r\n", "\n\n", "- ", "# "]
PIECES += ["**", "```", "| a | b |\n|---|---|\n", "|", "[1]", "Hi!", "😀", "No", ", ", "\x0c", "> "]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["", "Is it?"]))
def test_parts_lie_in_the_text_apart_and_leave_out_no_claim(text, prompt):
    found = split_claims(text, prompt)
    parts = [origin for origin, _ in found.claims] + found.skipped
    spans = sorted((part.start, part.end) for part in parts)
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    assert sum(text[start:end].count("Zoë") for start, end in spans) == text.count("Zoë")
