import csv
import json

import pytest

from tests.tiny import marker_of, read_jsonl, write_jsonl

DOCUMENTS = ["The mill is old.", "It has 40 looms, or so."]


@pytest.fixture
def check(cli, recipe_file):
    return lambda *given, **options: cli("check", *given, "--model", recipe_file, **options)


def test_a_draft_against_its_own_folder_twice(check, tmp_path):
    draft, report = tmp_path / "draft.md", tmp_path / "report.html"
    draft.write_bytes(
        "\ufeff# Mill\r\n\r\nThe mill is old. It is <b>new</b> [red]\x1b[2J.\r\n".encode()
    )
    (tmp_path / "notes.txt").write_text(DOCUMENTS[0])
    for _ in range(2):
        row = json.loads(check(draft, "--source", tmp_path, "--report", report, "--json").out)
        assert row["evidence"] == [DOCUMENTS[0]]
    assert "would support itself" in check(draft, "--source", tmp_path, code=1).err
    assert row["text"].startswith("# Mill\r\n")
    assert "&lt;b&gt;new" in report.read_text() and "<b>new" not in report.read_text()
    shown = check(draft, "--evidence", DOCUMENTS[0]).out
    assert "# Mill\n\nThe mill is old. It is <b>new</b> [red]" in shown and "\x1b" not in shown


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", b"%PDF", "a.pdf: it is broken"),
        ("a.txt", "café".encode("cp1252"), "a.txt is not utf-8 text"),
        ("a.txt", "mill".encode("utf-16-le"), "a.txt is not utf-8 text"),
        ("a.txt", b"\n", "a.txt: is empty"),
    ],
)
def test_a_source_that_cannot_be_read_is_named(check, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    assert message in check("--text", "It is old.", "--source", tmp_path, code=1).err


def test_fail_under_sets_the_exit_code_after_all_is_written(check, tmp_path, tiny):
    rows = [{"answer": "I don't know.", "contexts": []}, {"answer": "It is old."}]
    source, output = write_jsonl(tmp_path / "in.jsonl", rows), tmp_path / "out.jsonl"
    check(source, "-o", output, "--fail-under", 0.5, "--report", tmp_path / "r.html", code=3)
    assert [row["score"] for row in read_jsonl(output)] == [0, 0]
    assert (tmp_path / "r.html").read_text().count("<article>") == 2
    check(source, "-o", output)
    check(source, "-o", output, "--fail-under", 1, "--set", marker_of(tiny, "no_answer"))
    assert [(row["score"], row["declined"]) for row in read_jsonl(output)] == [(1, True)] * 2


def test_a_file_with_no_evidence_at_all_is_refused(check, tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [{"text": "It is old.", "found": DOCUMENTS}])
    arguments = [source, "-o", tmp_path / "out.jsonl"]
    assert "--column evidence=" in check(*arguments, code=1).err
    check(*arguments, "--column", "evidence=found")


TABLE = "| Mill | Age |\n|---|---|\n| Orla | old |"
OBJECTS = [{"page_content": text, "metadata": {"page": None}} for text in DOCUMENTS]


@pytest.mark.parametrize(
    ("cell", "evidence"),
    [
        (repr(DOCUMENTS), DOCUMENTS),
        ("|".join(DOCUMENTS), DOCUMENTS),
        (repr(["a | b"]), ["a | b"]),
        (repr(OBJECTS), OBJECTS),
        (json.dumps(OBJECTS), OBJECTS),
        (TABLE, TABLE),
        ('[{"mill": "old"}]', '[{"mill": "old"}]'),
        ("", []),
    ],
)
def test_documents_in_a_cell(check, tmp_path, cell, evidence):
    with open(tmp_path / "in.csv", "w", newline="") as file:
        header = ["input", "actual_output", "retrieval_context", "context"]
        csv.writer(file).writerows([header, ["How old is it?", "200", cell, "Ideal."]])
    check(tmp_path / "in.csv", "-o", tmp_path / "out.jsonl")
    [row] = read_jsonl(tmp_path / "out.jsonl")
    assert (row["evidence"], row["prompt"], row["context"]) == (
        evidence,
        "How old is it?",
        "Ideal.",
    )


def test_evaluate_scores_texts(cli, tmp_path):
    def row(supported, *spans, **others):
        return {
            "supported": supported,
            "spans": [{"start": a, "end": b} for a, b in spans],
        } | others

    gold = [row(False, (0, 10)), row(False, (0, 4)), row(True), row(True)]
    found = [
        row(False, (5, 11), score=0.1),
        row(True, score=0.7),
        row(True, score=0.6),
        row(True, score=0.9),
    ]
    arguments = ["evaluate", "--gold", write_jsonl(tmp_path / "gold.jsonl", gold)]
    arguments += ["--predictions", write_jsonl(tmp_path / "found.jsonl", found)]
    scores = json.loads(cli(*arguments, "--json").out)
    figures = [scores[name] for name in ("f1", "balanced_accuracy", "auc", "span_f1")]
    assert figures == pytest.approx([2 / 3, 0.75, 0.75, 0.5])
    assert "0.667" in cli(*arguments).out


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_an_output_can_be_scored_against_the_gold_that_it_kept(check, cli, tmp_path, suffix):
    rows = [
        {
            "text": "It is old.",
            "evidence": [],
            "supported": False,
            "spans": [{"start": 0, "end": 5}],
        },
        {"text": "Hello!", "evidence": DOCUMENTS, "supported": True, "spans": []},
    ]
    output = tmp_path / f"out.{suffix}"
    check(write_jsonl(tmp_path / "in.jsonl", rows), "-o", output)
    scores = json.loads(cli("evaluate", "--gold", output, "--predictions", output, "--json").out)
    assert (scores["f1"], scores["span_f1"]) == (1, pytest.approx(2 / 3))
