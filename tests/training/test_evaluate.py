import csv
import json
from collections import Counter

import pytest

from precofact.training.evaluation.overlap import corpus_bleu, token_f1
from tests.tiny import EXAMPLES, write_jsonl

LONG = "one two three four five"


def test_answer_scores():
    assert corpus_bleu([("one two three four", LONG)]) == pytest.approx(2.718282**-0.25)  # brevity
    assert corpus_bleu([("one two", "one two")]) == 0  # no 4-gram, and no smoothing
    assert [token_f1("The red car.", "red bus"), token_f1("", ""), token_f1("x", "")] == [0.5, 1, 0]


def test_scores_join_by_id_and_name_what_is_missing(cli, tmp_path):
    labels = ["Support", "Support", "Refute", "Neutral", "Neutral"]
    gold = write_jsonl(
        tmp_path / "gold.jsonl",
        [{"id": i, "label": x, "evidence_answer": [LONG]} for i, x in enumerate(labels)],
    )
    given = [
        (3, None, LONG),
        (0, "Support", LONG),
        (1, "Refute", LONG),
        (2, "Refute", "one two"),
        (9, "Refute", ""),
    ]
    predicted = write_jsonl(
        tmp_path / "p.jsonl",
        [{"id": f"{i}.0", "label": x, "evidence_answer": [a]} for i, x, a in given],
    )
    arguments = ["evaluate", "--gold", gold, "--predictions", predicted]
    scores = json.loads(cli(*arguments, "--json").out)
    assert (scores["missing"], scores["unexpected"], scores["no_verdict"]) == (["4"], ["9"], 1)
    assert (scores["accuracy"], scores["joint"]) == (0.5, 0.25)
    assert scores["macro_f1"] == pytest.approx(4 / 9)
    assert scores["confusion"] == [[1, 0, 1], [0, 0, 0], [0, 0, 1]]
    assert (
        json.loads(cli(*arguments, "--json", "--order", 1, "--threshold", 0.2).out)["joint"] == 0.5
    )
    assert "1 gold rows have no prediction" in cli(*arguments).out


def test_repeated_ids_and_unrelated_files_are_refused(cli, tmp_path, rows):
    gold = write_jsonl(tmp_path / "gold.jsonl", rows)
    for predicted, message in (
        (rows * 2, "two rows have the id"),
        ([rows[0] | {"claim": "Other"}], "another claim"),
    ):
        path = write_jsonl(tmp_path / "p.jsonl", predicted)
        assert message in cli("evaluate", "--gold", gold, "--predictions", path, code=1).err


def test_people_fill_in_a_blind_sample_and_are_scored_together(cli, tmp_path, rows):
    gold, truth = EXAMPLES / "validation.jsonl", {str(row["id"]): row["label"] for row in rows}
    cli("sample", gold, "-o", tmp_path / "blind.csv", "--per-label", 4)
    with open(tmp_path / "blind.csv", encoding="utf-8-sig") as file:
        blind = list(csv.DictReader(file))
    assert {(*row, row["label"]) for row in blind} == {("id", "claim", "evidence", "label", "")}
    assert set(Counter(truth[row["id"]] for row in blind).values()) == {4}
    for name, choose in (("right", truth.get), ("lazy", lambda _: "neutral")):
        (tmp_path / f"{name}.csv").write_text(
            "ID;Label\n" + "".join(f"{r['id']};{choose(r['id'])}\n" for r in blind)
        )
    files = ["--predictions", tmp_path / "right.csv", "--predictions", tmp_path / "lazy.csv"]
    lines = cli("evaluate", "--gold", gold, *files, "--pool", "--json").out.splitlines()
    assert [json.loads(line)["accuracy"] for line in lines] == pytest.approx([1, 1 / 3, 2 / 3])


def test_the_report_stands_alone_and_shows_markup_as_text(cli, tmp_path, rows):
    rows[0]["claim"] = "<script>alert(1)</script>"
    odds = {"Support": 0.1, "Neutral": 0.1, "Refute": 0.8}
    predicted = write_jsonl(
        tmp_path / "$\\x$.jsonl", [row | {"label": "Refute", "probabilities": odds} for row in rows]
    )
    cli(
        "evaluate",
        "--gold",
        write_jsonl(tmp_path / "g.jsonl", rows),
        "--predictions",
        predicted,
        "--report",
        tmp_path / "r.html",
    )
    page = (tmp_path / "r.html").read_text()
    assert "&lt;script&gt;" in page and "<script" not in page
    assert page.count("src=") == page.count('src="data:image/png') == 4
