import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from precofact.language.values.glosses import with_glosses
from precofact.language.values.statuses import compare_values, find_values, is_time

CELLS = """\
Net sales; iPhone; Three Months Ended, July 1, 2023: $39,669 million.
Net sales; iPhone; Three Months Ended, June 25, 2022: $40,665 million.
Net sales; Mac; Three Months Ended, July 1, 2023: $6,840 million.
Term debt; 4.5% notes of $500 million; July 1, 2023: $39,950 million.
Other income; Three Months Ended, July 1, 2023: -$265 million."""


def value(text):
    (only,) = find_values(text)
    assert text[only.start : only.end] == text
    return only


@pytest.mark.parametrize(
    ("text", "number", "unit"),
    [
        ("two thousand five hundred", 2500, None),
        ("two million five hundred thousand", 2_500_000, None),
        ("two hundred thousand five hundred", 200_500, None),
        ("two hundred and fifty thousand", 250_000, None),
        ("a hundred and fifty", 150, None),
        ("CHF 9.4 billion", 9.4e9, "franc"),
        ("USD5m", 5e6, "$"),
        ("EUR 1,480.00", 1480, "€"),
        ("$5\u00a0million", 5e6, "$"),
        ("-$565 million", -565e6, "$"),
        ("$-565 million", -565e6, "$"),
        ("$(565) million", -565e6, "$"),
        ("(1)%", -1, "percent"),
        ("-1722", -1722, None),
    ],
)
def test_what_is_read(text, number, unit):
    read = value(text)
    assert (read.stated.low, read.stated.high, read.unit) == (number, number, unit)
    assert not is_time(read)


@pytest.mark.parametrize(
    ("claimed", "found", "status"),
    [
        ("$39.7 billion", "$39,669 million", "agrees"),
        ("$39.9 billion", "$39,669 million", "differs"),
        ("$2 billion", "$2,346 million", "agrees"),
        ("1 million", "600,000", "differs"),
        ("1.2 million", "1,249,000", "agrees"),
        ("44.5%", "44.52%", "agrees"),
        ("44.5%", "44.56%", "differs"),
        ("44.52%", "44.5%", "unanswered"),
        ("5%", "4.8%", "agrees"),
        ("5%", "6%", "differs"),
        ("about 650,000", "647,152", "agrees"),
        ("650,000", "647,152", "agrees"),
        ("12,000", "12,400", "differs"),
        ("2000", "2001", "differs"),
        ("30", "31", "differs"),
        ("$12", "$12.40", "differs"),
        ("two hours", "140 minutes", "differs"),
        ("5m", "5 million", "agrees"),
        ("five metres", "5m", "agrees"),
        ("5m", "7 million", "differs"),
        ("2 °C", "3.6 °F", "agrees"),
        ("2 °C", "35.6 °F", "agrees"),
        ("2 °C", "10 °F", "differs"),
        ("1998", "'98", "agrees"),
        ("’05", "May 2005", "agrees"),
        ("1997", "'98", "differs"),
        ("5 mW", "5 MW", "differs"),
        ("5 mw", "5 MW", "agrees"),
        ("8 Gb", "8 GB", "differs"),
        ("8 Gb", "1 GB", "agrees"),
        ("64 kb", "64 KB", "agrees"),
        ("100 mb", "100 Mb", "agrees"),
        ("3 Kwh", "3 kWh", "agrees"),
        ("up to 8", "up to 3", "differs"),
        ("up to 3", "at most 3", "agrees"),
        ("up to 8", "3", "agrees"),
        ("at least 8", "at least 12", "differs"),
        ("more than 30", "more than 40", "agrees"),
        ("more than 100", "about 100", "unanswered"),
        ("$18.0 million", "$18.0 billion", "differs"),
        ("50 basis points", "0.5 percentage points", "agrees"),
        ("50 bps", "5 percentage points", "differs"),
        ("2 percentage points", "2%", None),
        ("May 2019", "-1722", None),
        ("between two hundred and three hundred", "250", "agrees"),
        ("between 3 and 5 million", "2 million", "differs"),
    ],
)
def test_what_one_value_makes_of_another(claimed, found, status):
    assert compare_values(value(claimed), value(found)) == status


@pytest.mark.parametrize(
    ("text", "fair", "unfair"),
    [("44.5%", 44.52, 44.6), ("over 40%", 40.1, 40), ("about 100", 95, 80), ("20-25", 22, 26)],
)
def test_a_computed_number_fits(text, fair, unfair):
    assert value(text).fits(fair)
    assert not value(text).fits(unfair)


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("It has 5 million users.", "It has 5m users."),
        ("The wall is 16 feet high.", "The wall cost 5m."),
        ("It was 2 °C.", "It was 3.6 °F."),
        ("It lost $565 million.", "Its income was $(565) million."),
        ("Its income was -$565 million.", "It lost $565 million."),
        ("Sales were $39.7 billion.", "In millions, sales were $39,669 that year."),
        ("Over 2,500 came.", "The hall was built in 2019."),
        ("Advertising cost $7.1 billion in the three months ended July 1, 2023.", CELLS),
        ("Net sales rose in Q1 2021.", CELLS),
        ("The notes pay over 6%.", CELLS),
    ],
)
def test_no_gloss_that_may_be_false_or_beside_the_point(claim, evidence):
    assert with_glosses(claim, evidence) == evidence


def test_a_slip_of_scale_is_glossed():
    glossed = with_glosses("It paid $18.0 million.", "Buybacks came to $18.0 billion.")
    assert glossed == "Buybacks came to $18.0 billion (not $18.0 million)."


@pytest.mark.parametrize("joint", ["\n", " "])
@pytest.mark.parametrize(
    ("figure", "glossed"),
    [
        ("$39.7 billion", ["$39,669 million ($39.7 billion)"]),
        ("$39.9 billion", ["$39,669 million (not $39.9 billion)"]),
        (
            "$40.7 billion",
            ["$39,669 million (not $40.7 billion)", "$40,665 million ($40.7 billion)"],
        ),
    ],
)
def test_glosses_find_their_cell(figure, glossed, joint):
    claim = f"In the three months to July 1, 2023, net sales of the iPhone were {figure}."
    cells = CELLS.replace("39,950", "39,970").replace("\n", joint)
    assert re.findall(r"\S+ million \(.*?\)", with_glosses(claim, cells)) == glossed


NUMBERS = "0|00|1|5|31|98|1722|2023|9999|0.0|1,480.00|20-25|1990-9999|٣|two|a|half|twenty one"
TEXTS = st.lists(
    st.tuples(
        *(
            st.sampled_from(choices.split("|"))
            for choices in (
                "||between |and |up to |about |before |in |Q1 |May |Feb 29, |12:|3/5/",
                "|||-|$|US£|$(|(|'|CHF |minus ",
                f"{NUMBERS}|{'9' * 24}",
                "|||)|s|th| thousand| mıllion| hundredſ|kk| dozen| trillion trillion trillion",
                "|||m|%| °C| °F| celsius degrees| Gb| mw| bps| pounds| km| pm| century| of|: |.\n",
            )
        )
    ).map("".join)
    | st.text(max_size=4),
    max_size=6,
).map(" ".join)


@settings(max_examples=200)
@given(TEXTS, TEXTS)
def test_no_value_raises(claim, evidence):
    for claimed in find_values(claim):
        assert 0 <= claimed.start < claimed.end <= len(claim)
        assert compare_values(claimed, claimed) == "agrees"
        for found in find_values(evidence):
            compare_values(claimed, found)
    glossed = iter(with_glosses(claim, evidence))
    assert all(character in glossed for character in evidence)  # glosses only add
