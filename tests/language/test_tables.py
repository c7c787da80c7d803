import pytest
from hypothesis import given
from hypothesis import strategies as st

from precofact.language.statements import split_statements
from precofact.language.table_statements import continued, state_table
from precofact.language.tables import Cell, CellStatement, Table, parse_cell


def table(text, **settings):
    return Table.of((line.split("|") for line in text.split("\n")), **settings)


def said(given, *above):
    given = table(given) if isinstance(given, str) else given
    return [line for row in state_table(given, above) for line in row.statements]


ACCOUNTS = """|2023|2022
Net sales:
  Products|$60,584|$63,355
  Services|21,213|19,604
    Total net sales|81,797|82,959
Other income|(265)|(10)
Tax rate|12.5%|15.7%
Net income|$19,881|$19,442
Earnings per share:
  Basic|$1.27|$1.20
Shares in issue|15,697,614|16,162,945"""


def test_accounts_are_read_with_their_groups_signs_and_scale():
    note = "(In millions, except number of shares and per share amounts)"
    assert said(ACCOUNTS, "# Operations", note)[::2] == [
        "Operations; Net sales, Products; 2023: $60,584 million.",
        "Operations; Net sales, Services; 2023: $21,213 million.",
        "Operations; Net sales, Total net sales; 2023: $81,797 million.",
        "Operations; Other income; 2023: -$265 million.",
        "Operations; Tax rate; 2023: 12.5%.",
        "Operations; Net income; 2023: $19,881 million.",
        "Operations; Earnings per share, Basic; 2023: $1.27.",
        f"Operations {note}; Shares in issue; 2023: 15,697,614.",
    ]


def test_spans_and_lone_signs():
    cells = [Cell("Three Months Ended", 0, 1, columns=5), Cell("July 1, 2023", 1, 1, columns=3)]
    cells += [Cell("Change", 1, 4, columns=2), Cell("iPhone", 2, 0), Cell("Mac", 3, 0)]
    cells += [Cell(text, 2, at) for at, text in enumerate(["$", "39,669", "", "(2", ")%"], 1)]
    cells += [Cell("6,840", 3, 1, columns=2), Cell("7", 3, 4), Cell("%", 3, 5)]
    assert said(Table(cells), "It rained. Net sales were as follows (dollars in millions):") == [
        "Net sales were as follows; iPhone; Three Months Ended, July 1, 2023: $39,669 million.",
        "Net sales were as follows; iPhone; Three Months Ended, Change: -2%.",
        "Net sales were as follows; Mac; Three Months Ended, July 1, 2023: $6,840 million.",
        "Net sales were as follows; Mac; Three Months Ended, Change: 7%.",
    ]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("Ship|Crew\nOrla|4\nTarn|7", "Ship, Tarn; Crew: 7."),
        ("Area|2022|2023\nNorth|810|955", "Area, North; 2023: 955."),
        ("Course|Teacher|Room\nArt|Jo Ames|Hall\nLatin|Al Roy|Lab", "Course, Latin; Room: Lab."),
        ("Austria|59|12\nFinland|89|3", "Finland: 3."),
        ("Ana Li|nurse|Leeds\nBo Ek|pilot|York", "Bo Ek: York."),
        ("Height|42 cm\nWidth|65 cm\nWeight|8 kg", "Weight: 8 kg."),
        ("Name|Ana\nBorn|1990\nTown|Leeds", "Town: Leeds."),
        ("Owner|Ana Li\nSponsor|Bo Ek\nArchitect|Jo Ames", "Architect: Jo Ames."),
        ("|2023||2024|\nShip|Cars|Vans|Cars|Vans\nOrla|1|2|3|4", "Ship, Orla; 2024, Vans: 4."),
        ("||2023||2024\n|Cars|Vans|Cars|Vans\nOrla|1|2|3|", "Orla; 2024, Cars: 3."),
        ("Ship|Fare||Crew\n|Day|Night|\nOrla|1|2|", "Ship, Orla; Fare, Night: 2."),
        ("Ship|Fare|Cars|\nSula|4|4|new\nOrla|1|2|", "Ship, Orla; Cars: 2."),
        ("Fares\nShip|Day|Night\nOrla|1|2", "Fares; Ship, Orla; Night: 2."),
        ("Ship|Crew\nOrla|4\nShip|Crew\nTarn|7", "Ship, Tarn; Crew: 7."),
        ("|2023|2022\nCars|1|2\n|2021|2020\nCars|3|4", "Cars; 2020: 4."),
        ("Year|Sex|Staff\n1991|Men|4\n|Women|5", "Year, 1991, Sex, Women; Staff: 5."),
        ("Rank|Town|Mills\n1|Orla|9\n2|Tarn|5", "Rank, 2, Town, Tarn; Mills: 5."),
        ("Town|Mills|Inns\nOrla|1|2\nSula\nTarn|3|4", "Town, Tarn; Inns: 4."),
        ("Town|Mills|Inns\nEast\nOrla|1|2\nWest\nTarn|3|4", "West, Town, Tarn; Inns: 4."),
        ("|A|B\nCosts:\nRent|1|2\nTotal|1|2\nProfit|3|4", "Profit; B: 4."),
        ("|A|B\nEurope|5|6\n  Spain|2|3\n  Italy|3|3", "Europe, Italy; B: 3."),
        ("|A|B\nOpening|50|60\n  Sold|2|3\n  Lost|3|3", "Lost; B: 3."),
        ("|Cost|Gain|Loss\nCash|$25|$ —|$ —\nBonds|4|5|6", "Bonds; Loss: 6."),
        ("2023 (last quarter)|$1,260\n2024|3,417\n2025|1,990", "2025: 1,990."),
        ("Cost|Age|Ship|Crew\n1.5|3|Orla|4\n2.5|4|Tarn|7", "Cost, 2.5, Tarn; Crew: 7."),
        ("Ship|Mass|Crew\n|kg|-\nOrla|3|4", "Ship, Orla; Crew: 4."),
        ("|A|B\nEast\nOrla|1|2\n      West\nTarn|3|4", "West, Tarn; B: 4."),
        ("Town|Mills\nOrla|1\nTarn|3\nSource: a survey", "Source: a survey."),
        ("Firm|Sales (£m)\nOrla|4.5", "Firm, Orla; Sales (£m): £4.5 million."),
        ("Firm|Sales ($000)\nOrla|2,019", "Firm, Orla; Sales ($000): $2,019 thousand."),
        ("Firm|Height (m)\nOrla|4", "Firm, Orla; Height (m): 4."),
        ("Firm|Share (%)\nOrla|4", "Firm, Orla; Share (%): 4%."),
        ("In millions of CHF|Sales|Costs\nOrla|4|5", "Orla; Costs: CHF 5 million."),
        ("(in millions)|Sales|Founded\nOrla|4|1991", "(in millions); Orla; Founded: 1991."),
        ("|Slope|Base\nAge|0.5|0.7\n|(0.1)|(0.2)", "Base: (0.2)."),
        ("Part|Size|Unit|Count\nRod|5|%|2", "Part, Rod; Count: 2."),
        ("Ship|Crew|Note\nOrla|4|old; see: log", "Ship, Orla; Note: old, see, log."),
    ],
)
def test_a_tables_shape_is_inferred(text, last):
    assert said(text)[-1] == last


def test_a_table_on_its_next_page_keeps_its_header():
    first = table("Town|Mills|Inns\nOrla|1|2", caption="Trades")
    for text in ("Tarn|3|4\nSula|5|6", "Town|Mills|Inns\nTarn|3|4"):
        assert said(continued(table(text), first))[0] == "Trades; Town, Tarn; Mills: 3."


def test_a_cells_line_is_one_statement_and_parses_back():
    lines = ["Debt; U.S. Treasury bills; Dec. 31, 2023: $4 million.", "iPhone; U.S. Sales: 5."]
    prose = "He said this: it was broken; nobody cared. They left at last: all of them."
    found = [statement.text for statement in split_statements("\n".join([*lines, prose]))]
    assert found[:2] == lines and len(found) == 4
    labels = ("Debt", "U.S. Treasury bills", "Dec. 31, 2023")
    assert parse_cell(lines[0]) == CellStatement(labels, "$4 million")
    assert parse_cell(prose) is parse_cell("It rained.") is None


@pytest.mark.parametrize(
    "rows", ["| Hut | Beds | Fee |\n|---|---|---|\n| Lom | 8 | $5 |", "Hut\tBeds\tFee\nLom\t8\t$5"]
)
def test_a_table_in_plain_evidence_gives_each_cell_its_span(rows):
    text = f"Huts in 2020:\n\n{rows}"
    *_, beds, fee = split_statements(text)
    assert fee.text == "Huts in 2020; Hut, Lom; Fee: $5."
    assert [text[s.start : s.end].strip("| \t")[-2:].strip() for s in (beds, fee)] == ["8", "$5"]


@pytest.mark.parametrize("text", ["[[]]", '{"a": []}', '[{}, {"a": {}}]', "||\n|-|-|\n| | |"])
def test_text_that_is_not_blank_has_a_statement(text):
    assert any(statement.text for statement in split_statements(text))


TEXTS = st.sampled_from(
    ["", "", "a", " b", "Costs:", "Total", "5", "(6)", "2020", "$", "%", ")", "—", "(in millions)"]
)


@given(st.lists(st.lists(TEXTS, min_size=2, max_size=5), min_size=2, max_size=7), st.booleans())
def test_any_grid_is_stated_in_order_and_loses_no_cell(rows, is_markdown):
    rows[-1].append("Unique words here. Another sentence")
    lines = [("|" if is_markdown else "\t").join(row) for row in rows]
    text = "\n".join([lines[0], *["-|-"] * is_markdown, *lines[1:]])
    statements = split_statements(text)
    edges = [edge for statement in statements for edge in (statement.start, statement.end)]
    assert edges == sorted(edges) and edges[-1] <= len(text)
    assert "Another sentence" in " ".join(said(Table.of(rows)))
