import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from precofact.language.claims import places_in, split_claims


def claims(text, prompt=""):
    return [claim for _, claim in split_claims(text, prompt).claims]


def contexts(text, prompt=""):
    return {claim: origin.context for origin, claim in split_claims(text, prompt).claims}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Prof. Oake paid $2.5m in Jan. 2020.", ["Prof. Oake paid $2.5m in Jan. 2020."]),
        ("It is **31** metres [tall](http://a.b) [2].", ["It is 31 metres tall."]),
        ("The gate is\r\nshut at night.", ["The gate is shut at night."]),
        ("## Mill shuts ##\nHi! Why?", ["Mill shuts", "Hi!", "Why?"]),
        ("Run:\n```sh\nls  -a *_b_*\n```", ["Run:", "ls -a *_b_*"]),
        ("```\nnever = closed", ["never = closed"]),
        ("| Hut | Beds |\n|---|---|\n| Lom | 8 |", ["Hut: Lom; Beds: 8"]),
        ("~~~ It takes 90 days ~~~", ["~~~ It takes 90 days ~~~"]),
        ("||2022|2023|\n|-|-|-|\n|Tea|5|6|", ["Tea; 2022: 5; 2023: 6"]),
        ("【2024年营收为500亿元】", ["【2024年营收为500亿元】"]),
        ("<think>It is 5?</think>\nIt is 6.", ["It is 6."]),
        ("It is 6. <think>It is 5</think>", ["It is 6.", "<think>It is 5</think>"]),
        ("<think>It is 5.", ["<think>It is 5."]),
    ],
)
def test_every_part_with_words_goes_to_the_model_as_written(text, expected):
    assert claims(text) == expected


def test_code_skips_only_thinking_and_bare_citations():
    text = "<think>Hm.</think>\n\n[1]\n\nhttps://a.b/c"
    found = split_claims(text)
    assert not found.claims
    assert [part.reason for part in found.skipped] == ["thinking", "citation", "citation"]


def test_a_sentence_comes_with_what_a_reader_has_before_it():
    text = (
        "No.\n\n# Huts\n\nLom is new. It has:\n\n- a stove\n  - of iron\n- a lamp\n\n# Boats\nTwo."
    )
    assert contexts(text, "Use these. Be brief. Is it open?\nOne.\nTwo.\nThree.\nAnswer:") == {
        "No.": "Be brief. Is it open?",
        "Huts": "",
        "Lom is new.": "Huts.",
        "It has:": "Huts. Lom is new.",
        "a stove": "Huts. It has:",
        "of iron": "Huts. It has: a stove.",
        "a lamp": "Huts. It has:",
        "Boats": "",
        "Two.": "Boats.",
    }


def test_a_word_is_found_again_in_the_markup():
    written, claim = "| 2021 | **2021** |", "Year: 2021; In 2021: 2021"
    assert places_in(written, claim)[21, 25] == (11, 15)


def test_a_citation_belongs_to_the_sentence_before_it():
    found = split_claims("The gate is shut. [2] The hut is free [1, 3]. It is old.").claims
    assert [origin.cited for origin, _ in found] == [(2,), (1, 3), ()]


PIECES = ["Zoë won cups", "It is 3.5 m", " and ", ". ", "? ", ":", "\n", "\r\n", "\n\n", "- ", "# "]
PIECES += ["**", "```", "| a | b |\n|---|---|\n", "|", "[1]", "Hi!", "😀", "No", ", ", "\x0c", "> "]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["", "Is it?"]))
def test_parts_lie_in_the_text_apart_and_leave_out_no_claim(text, prompt):
    found = split_claims(text, prompt)
    parts = [origin for origin, _ in found.claims] + found.skipped
    spans = sorted({(part.start, part.end) for part in parts})
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    # A table's header is read with each row, and a fence's own line names only a language.
    read = sum(claim.count("Zoë") for _, claim in found.claims)
    assert read >= text.count("Zoë") - len(re.findall("Zoë", "".join(re.findall("```.*", text))))
