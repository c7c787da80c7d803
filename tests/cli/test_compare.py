import json

import pytest

from precofact.io.rows.writing import write_rows


def run_of(outcomes, prompts=None, ids=None):
    """A row for each letter: supported, unsupported or declined."""
    return [
        {
            "id": ids[at] if ids else at + 1,
            "prompt": prompts[at] if prompts else f"Question {at}?",
            "text": "It has <b>40</b> looms.",
            "evidence": [f"On {prompts[at] if prompts else at}."],
            "score": 0.1 if kind == "u" else 0.9,
            "supported": kind != "u",
            "declined": kind == "d",
            "spans": [{"start": 7, "end": 16}] * (kind == "u"),
        }
        for at, kind in enumerate(outcomes)
    ]


@pytest.fixture
def compare(cli, tmp_path):
    def run(old, new, *flags, code=0, suffix="jsonl"):
        paths = f"{tmp_path}/old.jsonl", f"{tmp_path}/new.{suffix}"
        write_rows(old, paths[0])
        write_rows(new, paths[1])
        output = cli("compare", *paths, *flags, code=code)
        return json.loads(output.out) if "--json" in flags else output

    return run


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("ssuud", "ssuud", "within noise"),
        ("s" * 5, "u" * 5, "within noise"),
        ("s" * 6, "u" * 6, "worse"),
        ("s" * 9 + "u" * 6, "u" * 9 + "s" * 6, "within noise"),
        ("u" * 6, "s" * 6, "better"),
        ("s" * 6 + "u" * 9, "d" * 15, "worse"),
        ("d" * 6, "u" * 6, "worse"),
    ],
)
def test_only_more_than_noise_fails_the_build(compare, old, new, verdict):
    flags, code = ["--json", "--fail-if-worse"], 3 * (verdict == "worse")
    assert compare(run_of(old), run_of(new), *flags, code=code)["verdict"] == verdict


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_changed_rows_are_named_with_their_words(compare, suffix):
    new = run_of("dusss")
    new[4]["score"] = 0.6
    found = compare(run_of("ssuss"), new, "--json", suffix=suffix)
    worse = [(str(each["new"]["id"]), each["new"]["failing_words"]) for each in found["worse"]]
    assert worse == [("2", ["<b>40</b>"]), ("1", []), ("5", [])]
    assert [each["old"]["id"] for each in found["better"]] == [3]
    assert found["shares"]["supported"]["p_value"] == 1


@pytest.mark.parametrize(
    ("old", "new", "pair", "unmatched"),
    [
        (run_of("sss", "abc"), run_of("suss", "xcba"), (3, 2), [1]),  # numbers that shifted
        (run_of("sss", "abc"), run_of("ssu", "abx"), (3, 3), []),  # a reworded prompt
        (run_of("ss", "ab", "pq"), run_of("us", "ab", "qp"), ("q", "q"), []),  # ids come first
        (run_of("ss", "ab", "pq"), run_of("us", "ba", "xy"), ("q", "x"), []),
        (run_of("ss", "aa"), run_of("su", "aa"), (2, 2), []),
    ],
)
def test_rows_are_matched_by_id_or_prompt(compare, old, new, pair, unmatched):
    found = compare(old, new, "--json")
    assert [(each["old"]["id"], each["new"]["id"]) for each in found["worse"]] == [pair]
    assert found["only_new"] == unmatched


def test_the_terminal_and_the_report(compare, tmp_path):
    report = tmp_path / "changes.html"
    shown = compare(run_of("s" * 8), run_of("u" * 7), "--report", report).out
    assert "1: supported (0.90) → unsupported (0.10)" in shown and "fails: <b>40</b>" in shown
    assert "Only in the old run, and not compared (1): 8" in shown and "is worse" in shown
    assert "<mark>&lt;b&gt;40" in report.read_text() and "<b>" not in report.read_text()


def test_files_that_cannot_be_compared(compare):
    assert "no row of" in compare(run_of("ss", "ab"), run_of("ss", "xy"), code=1).err
    refused = compare(run_of("s"), [{"text": "Not checked."}], code=1).err
    assert "new.jsonl, row 1: field 'score'" in refused
