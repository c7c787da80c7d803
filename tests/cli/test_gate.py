"""The gate, and the files that `check` writes for a build server or a writer."""

import json
from xml.etree import ElementTree

import docx
import pytest

from precofact.commands import checking
from precofact.commands.gate import share_of
from precofact.schema.checked import CheckedText
from tests.tiny import read_jsonl, write_jsonl


@pytest.fixture
def check(cli, recipe_file):
    return lambda *given, **options: cli("check", *given, "--model", recipe_file, **options)


@pytest.fixture
def gated(check, monkeypatch, tmp_path):
    """Runs `check` as if the model had found so many rows of each outcome."""

    def run(supported, unsupported, declined, *flags, code):
        def check_file(*arguments):
            for at, kind in enumerate("s" * supported + "u" * unsupported + "d" * declined):
                row = {"id": at, "text": "A.", "evidence": [], "prompt": "", "needs_review": False}
                row |= {name: [] for name in ("spans", "claims", "skipped", "warnings")}
                row |= {"score": kind != "u", "supported": kind != "u", "declined": kind == "d"}
                arguments[-1](CheckedText(**row))

        monkeypatch.setattr(checking, "check_file", check_file)
        return check("in.jsonl", "-o", tmp_path / "out.jsonl", *flags, code=code).err

    return run


@pytest.mark.parametrize(
    ("outcomes", "flags", "code"),
    [
        ((7, 3, 0), ["--min-supported", 0.7], 0),
        ((7, 3, 0), ["--min-supported", 0.71], 3),
        ((0, 0, 10), ["--min-supported", 0.1], 3),
        ((7, 0, 3), ["--max-declined", 0.3], 0),
        ((7, 0, 3), ["--max-declined", 0, "--min-supported", 0.5], 3),
        ((0, 5, 5), [], 0),
        ((1, 0, 0), ["--min-supported", "nan"], 2),
        ((1, 0, 0), ["--min-supported", 80], 2),
    ],
)
def test_the_gate_is_on_shares_of_all_rows(gated, outcomes, flags, code):
    gated(*outcomes, *flags, code=code)


def test_declined_rows_are_counted_apart(gated):
    shown = gated(5, 2, 3, code=0)
    assert "3 declined, 5 supported, 2 unsupported" in shown
    assert "Supported: 5 of 10 (50.0%; 95% interval 23.7% to 76.3%)" in shown
    assert f"Declined: {share_of(3, 10)}" in shown


def test_all_is_written_before_the_gate_fails(check, tmp_path):
    said = [{"role": "user", "content": "Is it old?"}, {"role": "assistant", "content": "It is."}]
    source = write_jsonl(tmp_path / "in.jsonl", [{"id": "a<b", "messages": said}])
    output, junit = tmp_path / "out.jsonl", tmp_path / "junit.xml"
    check(source, "-o", output, "--junit", junit, "--min-supported", 0.5, code=3)
    [row] = read_jsonl(output)
    assert (row["text"], row["prompt"], row["messages"]) == ("It is.", "Is it old?", said)
    assert ElementTree.parse(junit).find(".//testcase[failure]").get("name") == "a<b"


def test_comments_go_on_a_copy_of_the_draft(check, tmp_path):
    draft, copy = tmp_path / "draft.docx", tmp_path / "copy.docx"
    document = docx.Document()
    document.add_paragraph("The mill opened in 1820.")
    document.core_properties.title = "Mine"
    document.save(draft)
    row = json.loads(check(draft, "--evidence", " ", "--comments", copy, "--json").out)
    written = docx.Document(copy)
    assert written.core_properties.title == "Mine"
    assert len(written.comments) == len(row["spans"]) > 0
    assert "write over" in check(draft, "--evidence", "a", "--comments", draft, code=1).err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--junit", "rows.jsonl"], "must end in .xml"),
        (["--comments", "a.pdf"], "must end in .docx"),
        (["--comments", "a.docx"], "--comments would have no effect"),
    ],
)
def test_a_useless_output_is_refused_before_any_work(check, flags, message):
    assert message in check("rows.jsonl", "-o", "out.jsonl", *flags, code=1).err
