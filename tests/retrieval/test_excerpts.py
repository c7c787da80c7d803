import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from precofact.language.english import is_english
from precofact.language.values.glosses import with_glosses
from precofact.models.encoders.meaning import sentence_encoder
from precofact.retrieval.evidence import Evidence, evidence_of
from precofact.retrieval.excerpts import excerpt_of, select_in_context, widened

FILLER = " ".join(f"Rain fell on day {n}." for n in range(40))
TABLE = "| Ferry | Seats |\n|---|---|\n" + "".join(f"| Boat{n} | {n}0 |\n" for n in range(40))


def read(claim, text, meaning=None):
    return select_in_context(Evidence((text,)), claim, 30, lambda t: len(t.split()), meaning)


@pytest.mark.parametrize(
    ("claim", "text", "needed"),
    [
        ("The cup was won in Oslo.", "Ida Moen is a skier. She won the cup in Oslo.", "Ida Moen"),
        ("Salt cures gout.", "Salt cures gout. This is false.", "This is false."),
        ("Salt cures gout.", f"Salt cures gout. {FILLER}\nVerdict: untrue.", "Verdict: untrue."),
        ("Boat17 has 170 seats.", f"\n{TABLE}\n", "Ferry, Boat17; Seats: 170."),
    ],
)
def test_a_statement_comes_with_what_it_leans_on(claim, text, needed):
    excerpt = read(claim, f"{FILLER} {text} {FILLER}")
    assert needed in excerpt.text and len(excerpt.text.split()) <= 30


def test_json_keeps_its_keys_and_null_is_unknown():
    text = json.dumps({"name": "Pier Inn", "has": {"FreeParking": False, "live_music": None}})
    expected = "name: Pier Inn. has, Free Parking: no. has, live music: unknown."
    assert read("It has music.", text).text == expected


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=20),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=5), inner, max_size=4)
    ),
)
PIECES = st.sampled_from(
    ["|", "|---|---|\n", "\n", "\r\n", "\t", "She won. ", "é😀 ", "# ", "a", "{"]
)


@given(JSON.map(json.dumps) | st.lists(PIECES, max_size=60).map("".join).filter(str.strip))
def test_offsets_point_into_the_text_as_given(text):
    assert all(text[p.start : p.end] == p.text for p in read("She won a", text).passages)


@pytest.mark.slow
def test_a_paraphrase_is_found_by_meaning():
    text, claim = (
        f"{FILLER} The lawyer bought an automobile. {FILLER}",
        "An attorney purchased a car.",
    )
    assert "lawyer" not in read(claim, text).text
    assert (
        "lawyer"
        in read(claim, text, sentence_encoder("sentence-transformers/all-MiniLM-L6-v2")).text
    )


@pytest.mark.parametrize(
    ("claim", "evidence", "glossed"),
    [
        ("It runs three hours.", "It runs 180 minutes.", "It runs 180 minutes (three hours)."),
        ("Over 40 came.", "In all, 33 came.", "In all, 33 (not Over 40) came."),
        ("It opened in 1987.", "It opened in 1991.", "It opened in 1991."),
    ],
)
def test_values_are_put_in_the_claims_terms(claim, evidence, glossed):
    assert with_glosses(claim, evidence) == glossed


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Zoë Müller visited São Paulo.", True),
        ("Vitamin C cures colds", True),
        ("1991", True),
        ("Die Fähre fährt seit 1991 nicht mehr.", False),
        ("渡轮于1991年停运。", False),
    ],
)
def test_language(text, english):
    assert is_english(text) == english


def test_a_second_look_adds_prose_on_the_doubted_words_and_no_cell():
    evidence = evidence_of(("The patio is nice. It has heaters.\nPatio; Heaters; 2020: 4.",))
    wider = widened(
        evidence, excerpt_of(evidence, [0]), "The patio has heaters.", "heaters", len, None
    )
    assert wider.text == "The patio is nice. It has heaters."
    assert widened(evidence, wider, "The patio has heaters.", "heaters", len, None) is None
