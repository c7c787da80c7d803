import pytest
from hypothesis import given
from hypothesis import strategies as st

from precofact.language.figures import figure_in
from precofact.language.working import change, extreme, whole_among, worked_out


@pytest.mark.parametrize(
    ("claim", "evidence", "expected"),
    [
        ("They have 72 beds.", "Lom has 34 beds, Ure 38.", ["34 and 38 make 72 in total."]),
        ("They have 82 beds.", "Lom has 34 beds, Ure 38.", []),
        ("Ure has 34 beds.", "Lom has 34 beds, Ure 68.", []),
        ("It grew 25%.", "From 80 in 2022 to 100 in 2023.", ["100 is 25% more than 80."]),
        ("It was 30% of all.", "Of £500, food took £150.", ["£150 is 30% of £500."]),
        ("It cost £350 less.", "One costs £500, one £150.", ["£500 is £350 more than £150."]),
        (
            "It is $2.4 billion.",
            "We got $2 billion, and $400 million.",
            ["$2 billion and $400 million make $2,400 million in total."],
        ),
        ("It makes 15 kg.", "One is 10 kg, and is 5 km off.", []),
    ],
)
def test_a_figure_that_follows_from_the_evidence_is_worked_out(claim, evidence, expected):
    assert worked_out(claim, evidence) == expected


@pytest.mark.parametrize(
    ("before", "after", "words", "share"),
    [
        ("$400 million", "$350 million", "fell by 12.5%, or $50 million", 12.5),
        ("43.3%", "44.5%", "rose by 1.2 percentage points", None),
        ("-$10", "$5", "rose by $15", None),
        ("7", "7", "was unchanged", 0),
    ],
)
def test_a_change_is_a_percentage_only_where_that_means_something(before, after, words, share):
    found = change(figure_in(f"Tolls; 2020: {before}."), figure_in(f"Tolls; 2021: {after}."))
    assert found == (f"Tolls {words}, from {before} (2020) to {after} (2021).", share)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("Shares (%); Peru; 1996: 89.", "89%"),
        ("Sales; Peru; Turnover (EUR bn): 62.7.", "62.7 billion"),
        ("Peru; Cases per million: 62.", "62"),
        ("Shares (%); Peru; Since: 1996.", "1996"),
        ("In millions, except prices; Tea; 2020: 3.", "3"),
    ],
)
def test_a_bare_figure_takes_only_a_unit_that_is_surely_its_own(line, value):
    assert figure_in(line).value == value


def test_a_growing_loss_is_not_said_to_fall():
    line, _ = change(figure_in("Loss; 2020: -$5."), figure_in("Loss; 2021: -$8."))
    assert line == "Loss went from -$5 (2020) to -$8 (2021)."


def test_a_total_is_not_ranked_among_its_parts():
    *parts, whole = (
        figure_in(f"{row}; 2020: {n}.")
        for row, n in zip([*"ABCD", "Total"], (5, 1, 2, 3, 11), strict=True)
    )
    assert whole_among([*parts, whole]) == whole
    assert whole_among([*parts, figure_in("E; 2020: 11.")]) is None
    assert [extreme(cell, parts) for cell in parts[:3]] == [
        "A is the highest of all 4.",
        "B is the lowest of all 4.",
        None,
    ]


VALUES = st.sampled_from(
    ["0", "-1722", "0%", "$0.0 billion", "5m", "1e999", "9" * 24, "two", "2 °C"]
)


@given(st.lists(VALUES, max_size=4), VALUES, VALUES)
def test_no_value_raises(claimed, one, other):
    assert len(worked_out(" and ".join(claimed), f"{one} and {other}")) <= len(claimed)
    cells = figure_in(f"A; 2020: {one}."), figure_in(f"A; 2021: {other}.")
    assert not all(cells) or change(*cells)[0].startswith("A ")
