import random

import pytest

from precofact.io.reports.matching import Alignment

WORDS = ["the", "a", "bridge", "mill", "toll", "rose", "fell", "in", "by", "was", "1", "2", "1991"]


def laid_out(pieces):
    """The text, and where each named piece is in it."""
    text, places = "", {}
    for name, words in pieces:
        places[name] = (len(text), len(text) + len(words))
        text += words + "\n"
    return text, places


@pytest.mark.parametrize("notes_inline", [True, False])
@pytest.mark.parametrize("seed", range(20))
def test_each_sentence_is_found_among_its_repeats(seed, notes_inline):
    draw = random.Random(seed)

    def sentence():
        return " ".join(draw.choices(WORDS, k=draw.randint(5, 14))) + "."

    repeated = [sentence() for _ in range(3)]
    body = [(n, draw.choice([*repeated, sentence(), sentence()])) for n in range(30)]
    notes = {n: (f"note {n}", sentence()) for n in sorted(draw.sample(range(30), 4))}
    read = []
    for number, words in body:
        read += [(None, f"{number + 100}.")] * (number % 7 < 4) + [(number, words)]
        if number in notes:
            read += [(None, f"[^{number + 200}]"), *[notes[number]] * notes_inline]
    text, places = laid_out(read + list(notes.values()) * (not notes_inline))
    target, expected = laid_out([(None, "Contents: the toll 4"), *body, *notes.values()])
    alignment = Alignment(text, target)
    del expected[None]
    assert {name: alignment.find(*places[name]) for name in expected} == expected


def test_part_of_a_word_and_words_that_are_absent():
    alignment = Alignment("It is **unsafe**, sadly.", "It is unsafe.")
    assert alignment.find(8, 10) == (6, 8)
    assert alignment.find(18, 23) is None
    assert alignment.near(18) == (6, 12)
