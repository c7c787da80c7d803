import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from precofact.language.values.quantities import Quantity
from precofact.language.values.restating import restated, written_like
from precofact.language.values.statuses import find_values
from tests.language.test_values import TEXTS


def in_a_sentence(words):
    text = f"Put in {words} of them."
    (value,) = find_values(text)
    return text, value


@pytest.mark.parametrize(
    ("claimed", "found", "written"),
    [
        ("$40.7 billion", "$39,669 million", "$39.7 billion"),
        ("$40.7bn", "39,669 million", "$39.7bn"),
        ("CHF 9.4 billion", "8,120 million francs", "CHF 8.1 billion"),
        ("EUR 1,480.00", "€1840", "EUR 1,840.00"),
        ("$18.0 million", "$18.0 billion", "$18.0 billion"),
        ("$2 billion", "$240 million", "$0.2 billion"),
        ("$(565) million", "-$265 million", "$(265) million"),
        ("$(565) million", "$265 million", "$265 million"),
        ("45.5 percent", "44.52%", "44.5 percent"),
        ("44.52%", "47%", "47%"),
        ("about 750,000", "647,152", "about 650,000"),
        ("more than 40", "33", "33"),
        ("up to 8", "at most 3", "up to 3"),
        ("8", "More than 30", "more than 30"),
        ("three hours", "120 minutes", "two hours"),
        ("three hours", "60 minutes", "one hour"),
        ("one foot", "24 inches", "two feet"),
        ("Twelve", "33", "Thirty-three"),
        ("a dozen", "140", "140"),
        ("two million", "3,400,000", "3.4 million"),
        ("a third", "41%", "41%"),
        ("3rd", "12", "12th"),
        ("5m", "7 million", "7m"),
        ("between 3 and 5 million", "7 million", "7 million"),
        ("1987", "1991", "1991"),
        ("1987", "3 May 1991", "1991"),
        ("3rd May 2019", "2019-06-21", "21st June 2019"),
        ("Sept. 3, 2019", "4 October 2019", "Oct. 4, 2019"),
        ("2021-04-09", "May 1, 2021", "2021-05-01"),
        ("25/03/2021", "May 14, 2021", "14/05/2021"),
        ("March", "4 June 2020", "June"),
        ("1960s", "1974", "1970s"),
        ("Q3 2023", "Q2 2023", "Q2 2023"),
        ("3 p.m.", "16:30", "4:30 p.m."),
        ("3 May 2019", "June 2019", None),
        ("3 May 2019", "4/6/2019", None),
        ("before 1990", "1991", None),
        ("$5 million", "€6 million", None),
        ("$40.7 billion", "$39,669", None),
        ("$600 million", "-$565 million", None),
        ("7 million", "5m", None),
        ("2 °C", "9 °F", None),
        ("5 km", "5 kg", None),
        ("30", "20-25", None),
    ],
)
def test_the_sources_value_in_the_drafts_style(claimed, found, written):
    assert restated(*in_a_sentence(claimed), *in_a_sentence(found)) == written


@pytest.mark.parametrize(
    ("claimed", "number", "written"),
    [
        ("$1.2 billion", 996e6, "$1.0 billion"),
        ("5%", 2.449, "2%"),
        ("5%", 2.5, "3%"),
        ("5%", 0.04, "0.04%"),
        ("5.0%", -2.449, "-2.4%"),
        ("over 5%", 4.8, "4.8%"),
        ("four", 4.5, "4.5"),
        ("50 basis points", 126, "126 basis points"),
    ],
)
def test_a_computed_number_in_the_drafts_style(claimed, number, written):
    assert written_like(*in_a_sentence(claimed), number) == written


@settings(max_examples=150)
@given(TEXTS, TEXTS, st.floats(-1e15, 1e15))
def test_no_value_raises(claim, source, number):
    for claimed in find_values(claim):
        if isinstance(claimed, Quantity):
            assert written_like(claim, claimed, number)
        for found in find_values(source):
            assert restated(claim, claimed, source, found) != ""
