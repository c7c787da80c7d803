"""What the model is given of a folder. No model runs here."""

import pytest

from precofact.pipeline.bundle import open_bundle
from precofact.pipeline.flow import stages_for
from precofact.pipeline.sources import is_of_another
from precofact.pipeline.stage import load_stages
from precofact.schema.cases import TextCase
from precofact.schema.texts import TextRecord

ACCOUNTS = """# Norda accounts

## Sales

Sales by region (in millions of dollars):

| | 2024 | 2023 |
|---|---|---|
| Europe | $20,205 | $19,287 |
| Japan | $4,821 | $5,446 |
| Peru | $1,310 | $1,100 |

## Staff

The Company hired welders in Lima.
"""
FILLER = "\n\n".join(f"## Part {n}\n\nThe mill was quiet in week {n}." for n in range(12))


@pytest.fixture
def chosen(cli, tmp_path, recipe_file):
    (folder := tmp_path / "sources").mkdir()
    (folder / "accounts.md").write_text(ACCOUNTS)
    (folder / "bridge.md").write_text("# Lindmoor\n\nThe Lindmoor bridge opened in 1991.")
    notice = "## Note\n\nCorrection: the ferry ran aground."
    news = f"# Ferry\n\nThe ferry sank at sea.\n\n{FILLER}\n\n{notice}"
    (folder / "news.md").write_text(news)
    cli("index", folder, "-o", tmp_path / "index", "--no-vectors")
    stages = stages_for(open_bundle(recipe_file), texts=True, index=str(tmp_path / "index"))
    advance = load_stages(stages[: [stage.name for stage in stages].index("Choosing") + 1])

    def run(text, evidence=()):
        record = TextRecord(id=1, text=f"# Norda in 2024\n\n{text}", evidence=list(evidence))
        return advance([TextCase(record)])[0].claims[-1].excerpt

    return run


@pytest.mark.parametrize("evidence", [[], [ACCOUNTS]], ids=["searched", "given"])
@pytest.mark.parametrize(
    ("claim", "whose"),
    [
        ("Japan brought in $5.4 billion.", "Japan; 2023"),
        ("Japan brought in $20.2 billion.", "Europe; 2024"),
    ],
)
def test_another_years_or_rows_figure_is_named_and_not_read(chosen, evidence, claim, whose):
    excerpt = chosen(claim, evidence)
    assert "Japan; 2024: $4,821 million" in excerpt.text
    assert "5,446" not in excerpt.text and "20,205" not in excerpt.text
    assert excerpt.working == f"The figure given is that of {whose}."
    assert list(excerpt.instead.values()) == ["$4.8 billion"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Sales in Japan rose.", "Japan fell by 11.48%"),
        ("Japan came to $4.8 billion, down from $5.4 billion.", "from $5,446 million (2023)"),
        ("Peru made $1.3 billion in 2024, up from $1.1 billion.", "from $1,100 million (2023)"),
        ("Europe made $20.2 billion. That was 5% more than before.", "Europe rose by 4.76%"),
        ("Japan and Peru made $6.1 billion.", "make $6,131 million in total"),
    ],
)
def test_the_working_is_read_and_shown(chosen, text, line):
    excerpt = chosen(text)
    assert line in excerpt.working and line in excerpt.text


def test_a_rounded_figure_is_found_without_a_word_in_common(chosen):
    assert "20,205" in chosen("Turnover across the continent hit $20.2 billion.").text


def test_a_passage_is_read_with_the_name_that_its_document_is_about(chosen):
    assert "Norda" in chosen("Norda hired welders.").text


@pytest.mark.parametrize(("name", "holds"), [("Lindmoor", True), ("Harwick", False)])
def test_a_near_miss_is_off_the_subject(chosen, name, holds):
    assert chosen(f"The {name} bridge opened in 1987.").on_subject == holds


@pytest.mark.parametrize(
    ("claim", "passage", "is_other"),
    [
        ("The Harwick Bridge in Norway is new.", "The Lindmoor Bridge in Norway is old.", True),
        ("Acme reported Q3 sales of 5 tons.", "Globex reported Q3 sales of 7 tons.", True),
        ("The Harwick bridge opened in 1987.", "The bridge opened in 1991.", False),
        ("Tom Berg designed the Harwick bridge.", "Solheim designed the Harwick bridge.", False),
        ("Higher doses cure it.", "It is not cured by higher doses.", False),
    ],
)
def test_another_name_in_its_place_is_another_subject(claim, passage, is_other):
    assert is_of_another(claim, passage) == is_other


def test_what_the_user_said_is_read_beside_what_is_found(chosen):
    said = {"text": "My order is ORD-4821.", "source": "message 1 (user)"}
    assert "ORD-4821" in chosen("Your order is ORD-4821.", [said]).text
    assert "Lima" in chosen("Norda hired welders.", [said]).text


def test_a_correction_far_below_is_read_too(chosen):
    assert "ran aground" in chosen("The ferry sank at sea.").text


def test_a_table_with_no_bearing_does_not_change_how_prose_is_chosen(chosen):
    history = "Work on the mill began in 1820, to a design by Ada Voss. It opened in 1830."
    claim = "The mill opened in 1820 and was designed by Ada Voss."
    assert chosen(claim, [history, ACCOUNTS]) == chosen(claim, [history])
