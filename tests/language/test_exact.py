import pytest
from hypothesis import given
from hypothesis import strategies as st

from precofact.language.exact import misquoted

SOURCES = [
    "Order ORD-48213 holds two A320 ﬁlters and part 7X42-B. Parking here is illegal.",
    "The mayor said: “We will not raise prices this year, and we don’t expect to co-\n"
    "operate with the café’s owners. The long-term plan costs 3.5 million.”",
]


def marks(sentence, sources=SOURCES):
    return [
        (
            sentence[m.start : m.end],
            None if m.document is None else sources[m.document][m.source_start : m.source_end],
        )
        for m in misquoted(sentence, sources)
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        'She said "we will NOT raise prices," and left.',
        "“We don't expect to cooperate with the cafe,” she said.",
        '"We will not raise prices ... and we don\'t expect to co-operate."',
        '"[They] will not raise prices […] [t]he long term plan cost[ed] 3.5 million"',
        'It holds "two A320 filters".',
        'A 5" nail and a 7" screw fit the 12"x14" board.',
        "The owners' son didn't say 'no' in ‘98 to the dogs’ home.",
        "Order ord 48213, or ORD48213, has A320-based parts for A320s.",
        "In Q3 FY2023, 3Q23 and H1-2024, the 3rd 5m 10-year 4K plan of the mid-1990s made USD5m.",
        "It shows 1920x1080 on 2021-04-09T10:00 [S1] at https://example.org/a1b2.",
    ],
)
def test_what_stands_or_is_no_quotation(sentence):
    assert marks(sentence) == []


@pytest.mark.parametrize(
    ("sentence", "marked"),
    [
        ('"We will not raise taxes this year."', [("taxes", "prices")]),
        ("‘They will not raise prices this month’", [("They", "We"), ("month", "year")]),
        ('"We will raise prices this year"', [("will raise", "will not raise")]),
        ('"We will not ever raise prices"', [("ever", "not raise")]),
        ('"we don\'t expect to cooperate with the bank"', [("bank", "café")]),
        ('"plan costs 35 million"', [("35", "3.5")]),
        ('Parking is "legal".', [("legal", None)]),
        ('He called it "a triumph of the will".', [("a triumph of the will", None)]),
        ('"this year … we will"', [("this year … we will", None)]),
        ("Order ORD-48231 has part 7X43-B.", [("ORD-48231", "ORD-48213"), ("7X43-B", "7X42-B")]),
        ("It needs a ZK900.", [("ZK900", None)]),
        ('It "holds two A330 filters".', [("A330", "A320")]),
    ],
)
def test_just_the_words_that_differ(sentence, marked):
    assert marks(sentence) == marked


def test_the_place_is_found_among_many_like_it():
    filler = "We will not say that the prices of this year will rise. " * 2000
    sources = [filler, filler + SOURCES[1] + filler]
    assert marks('"We will not raise wages this year"', sources) == [("wages", "prices")]


TEXT = st.lists(
    st.sampled_from([*'"“”‘’[]…-\n é', "we ", "will ", "not ", "A1", "ß", "ﬁ", "ﾞ"]), max_size=25
).map("".join)


@given(TEXT, st.lists(TEXT, max_size=3))
def test_marks_point_at_words(text, sources):
    assert all(ours and theirs != "" for ours, theirs in marks(f'"{text}"', sources))
