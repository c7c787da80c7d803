import pytest
from hypothesis import given
from hypothesis import strategies as st

from precofact.language.sentences import MAX_SENTENCE_CHARACTERS, split_sentences
from precofact.retrieval.evidence import (
    CACHE_BYTES,
    CACHES,
    Evidence,
    evidence_of,
    first_characters,
    join_passages,
)
from tests.tiny import peak_bytes

TEXT = st.lists(
    st.sampled_from(["Dr. ", "é😀", "word ", ". ", "\n", "\r\n", "\xa0", "x" * 300, "A", "“", "?"]),
    max_size=30,
).map("".join)


def words(text):
    return len(text.split())


@given(TEXT)
def test_sentences_hold_every_character_once(text):
    spans = split_sentences(text)
    assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())
    assert all(0 < end - start <= MAX_SENTENCE_CHARACTERS for start, end in spans)


def test_headings_end_at_a_line_break_and_wrapped_text_does_not():
    text = "Home\nDr. Li spoke for\nan hour.Then she left."
    assert [text[a:b] for a, b in split_sentences(text)] == [
        "Home",
        "Dr. Li spoke for\nan hour.",
        "Then she left.",
    ]


@given(st.lists(TEXT, min_size=1, max_size=3), st.integers(1, 400))
def test_passages_point_into_the_documents(documents, limit):
    passages = Evidence(tuple(documents)).select("word A", 20, words)
    assert passages == sorted(passages, key=lambda p: (p.document, p.start))
    cut = first_characters(passages, limit)
    assert all(documents[p.document][p.start : p.end] == p.text for p in passages + cut)
    assert join_passages(cut).strip() == join_passages(passages)[:limit].strip()


def test_the_budget_goes_to_what_is_not_yet_covered():
    repeats = " ".join(f"The Harwick bridge is sight {n}." for n in range(20))
    evidence = Evidence((repeats, "Rain fell. Solheim designed it."))
    chosen = join_passages(evidence.select("Solheim designed the Harwick bridge", 10, words))
    assert chosen == "The Harwick bridge is sight 0. Solheim designed it."


@pytest.mark.parametrize("fill", [True, False])
def test_a_restatement_is_read_but_filler_only_to_fill(fill):
    text = "Posts say the bridge opened in 1987. Rain fell. The bridge opened in 1991."
    chosen = join_passages(Evidence((text,)).select("The bridge opened in 1987", 50, words, fill))
    assert "1991" in chosen
    assert ("Rain" in chosen) == fill


def test_a_long_claim_against_short_lines_costs_no_more_than_a_short_one():
    evidence = Evidence(("\n".join(f"W{n % 700}" for n in range(20_000)),))
    evidence.select("W1", 50, words)  # indexes it
    claim = " ".join(f"W{n}" for n in range(700))
    assert peak_bytes(lambda: evidence.select(claim, 50, words)) < 2**24  # terms by lines is 224 MB


def test_the_cache_is_bounded_by_size():
    for number in range(8):
        evidence_of((str(number) * 1_000_000,))
    assert len(CACHES[0]) <= 2 and CACHES[0].currsize <= CACHE_BYTES
