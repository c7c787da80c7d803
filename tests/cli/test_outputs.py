"""No command reads its own output, or harms a file that it did not make."""

import json
import os
from contextlib import nullcontext
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from precofact import PrecofactError
from precofact.cli import options
from precofact.commands.runner import Runner
from precofact.pipeline.bundle import open_bundle, write_bundle
from tests.tiny import read_jsonl, write_jsonl


@pytest.mark.parametrize("source", ["", "*.jsonl", "**/*"])
def test_converting_into_the_input_folder_twice(cli, tmp_path, rows, source):
    write_jsonl(tmp_path / "a.jsonl", rows)
    results = []
    for _ in range(2):
        cli("convert", tmp_path / source, tmp_path / "all.jsonl")
        results.append(read_jsonl(tmp_path / "all.jsonl"))
    assert results[0] == results[1] and len(results[0]) == len(rows)


@pytest.mark.parametrize("command", ["verify", "sample", "features"])
@pytest.mark.parametrize("source", ["a.jsonl", "link.jsonl", ""])
def test_the_output_may_not_replace_an_input(cli, tmp_path, rows, recipe_file, command, source):
    output = write_jsonl(tmp_path / "a.jsonl", rows[:9])
    write_jsonl(tmp_path / "b.jsonl", rows[9:])
    (tmp_path / "link.jsonl").symlink_to(output)
    assert "another output" in cli(command, tmp_path / source, "-o", output, code=1).err
    assert read_jsonl(output) == rows[:9]


@pytest.fixture
def own_files(tmp_path, monkeypatch, rows, recipe_file):
    """A user's folder as the working directory. Nothing in it may have changed afterwards."""
    monkeypatch.chdir(tmp_path)
    for name in ("draft.html", "docs/policy.html", "my.index/index.json", "run/best.yaml"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("<p>The mill is old.</p>")
    Path("run/validation").mkdir()
    for name in ("rows.jsonl", "run/validation/text.jsonl"):
        write_jsonl(tmp_path / name, rows)
    write_jsonl(tmp_path / "out.csv.invalid.jsonl", [*rows, {}])
    write_jsonl(tmp_path / "docs/corpus.jsonl", [{"text": "It has 40 looms."}])
    Path("ensemble.json").write_text("{}")
    Path("link.html").symlink_to("draft.html")
    Path("linked").symlink_to("docs")
    os.link("draft.html", "hard.html")
    write_bundle(open_bundle(recipe_file), "bundle", "")

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = contents()
    yield
    assert contents() == before


def test_no_command_writes_over_what_it_reads(cli, own_files):
    for command in [
        "check draft.html --evidence a --report draft.html",
        "check draft.html --evidence a --report docs/../draft.html",
        "check link.html --evidence a --report draft.html",
        "check draft.html --evidence a --report link.html",
        "check draft.html --evidence a --report hard.html",
        "check --text a --source docs/policy.html --source link.html --report linked/policy.html",
        "check draft.html --source docs --report docs/policy.html",
        "check draft.html --source linked/*.html --report docs/policy.html",
        "check rows.jsonl --source docs -o docs/corpus.jsonl",
        "verify rows.jsonl --source docs -o docs/corpus.jsonl",
        "verify rows.jsonl --ensemble ensemble.json -o ensemble.json",
        "verify rows.jsonl --model bundle -o bundle/manifest.json",
        "verify rows.jsonl --index my.index -o my.index/index.json",
        "search rows.jsonl --index my.index -o my.index/index.json",
        "index docs out.csv.invalid.jsonl -o out.csv",
        "convert out.csv.invalid.jsonl out.csv --skip-invalid",
        "evaluate --gold rows.jsonl --predictions ensemble.json --report ensemble.json",
        "calibrate --data rows.jsonl --model bundle -o bundle/",
        "distill --teacher bundle --train rows.jsonl -o ./bundle",
        "train classifier --train rows.jsonl --set members.text.model=bundle/models -o bundle",
        "run --train rows.jsonl --validation run/validation/text.jsonl -o run",
        "tune ensemble --gold rows.jsonl --member a=ensemble.json -o ensemble.json",
        "tune sweep --recipe run/best.yaml --space lengths --train rows.jsonl -o run",
    ]:
        assert "would write over" in cli(*command.split(), code=1).err, command


def test_results_among_the_sources_may_be_replaced(cli, tmp_path, recipe_file):
    (tmp_path / "notes.txt").write_text("The mill is old.")
    claims = write_jsonl(tmp_path / "claims.jsonl", [{"claim": "The mill is old."}])
    output = tmp_path / "out.json"
    for _ in range(2):
        cli("verify", claims, "-o", output, "--source", tmp_path, "--model", recipe_file)
    assert json.loads(output.read_text())[0]["evidence"] == ["The mill is old."]


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("check --text a --evidence b", "--column=text=a --encoding=cp1252 --skip-invalid"),
        ("check a.jsonl -o b.jsonl", "--json"),
        ("verify --claim a --evidence b", "--column=id=a --label=1=Refute --encoding=cp1252"),
        ("verify --claim a --index b", "--skip-invalid"),
        ("verify a.jsonl -o b.jsonl", "--json"),
        ("search --index a --query b", "--column=id=a --encoding=cp1252 --skip-invalid"),
        ("search --index a b.jsonl -o c.jsonl", "--json"),
        ("train reader --train a.jsonl -o b", "--member=text"),
    ],
)
def test_a_flag_that_would_be_ignored_is_refused(cli, command, flags):
    for flag in flags.split():
        error = cli(*command.split(), flag, code=1).err
        assert f"{flag.partition('=')[0]} would have no effect" in error


@pytest.mark.parametrize("command", ["check --text", "verify --claim"])
def test_ray_is_asked_to_run_even_one_row(cli, recipe_file, monkeypatch, command):
    class Refusing(Runner):
        def call(self, function):
            raise PrecofactError("it reached Ray")

    monkeypatch.setattr(options, "ray_runner", lambda: nullcontext(Refusing()))
    arguments = [*command.split(), "a", "--evidence", "b", "--model", recipe_file, "--ray"]
    assert "it reached Ray" in cli(*arguments, code=1).err


@pytest.mark.parametrize("name", ["notes.txt", "input/notes.txt", "output/notes.txt"])
def test_a_users_folder_with_our_name_is_left_alone(cli, tmp_path, rows, name):
    notes = tmp_path / "out.csv.work" / name
    notes.parent.mkdir(parents=True)
    notes.write_text("mine")
    source = write_jsonl(tmp_path / "a.jsonl", rows)
    assert "did not make" in cli("convert", source, tmp_path / "out.csv", code=1).err
    assert notes.read_text() == "mine"


def test_a_clean_run_removes_the_last_ones_invalid_rows(cli, tmp_path, rows):
    for given, left in (([*rows, {}], True), (rows, False)):
        source = write_jsonl(tmp_path / "a.jsonl", given)
        cli("convert", source, tmp_path / "out.csv", "--skip-invalid")
        assert (tmp_path / "out.csv.invalid.jsonl").exists() == left


@pytest.mark.parametrize(
    "ids", [[10**19], [10**19, 1], [10**25, -1], [2**63, "a"], [2**62 + 1] * 2000 + [2**63]]
)
def test_a_long_id_reaches_parquet(cli, tmp_path, ids):
    rows = [{"id": n, "claim": "a", "evidence": "b", "more": {"n": [n]}} for n in ids]
    cli("convert", write_jsonl(tmp_path / "a.jsonl", rows), tmp_path / "out.parquet")
    stored = pq.read_table(tmp_path / "out.parquet")["id"].to_pylist()
    assert list(map(str, stored)) == list(map(str, ids))
