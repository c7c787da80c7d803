import json
import resource
import signal

import pytest

from precofact.io.storage.locks import exclusive
from precofact.io.storage.shards import Shard
from tests.tiny import EXAMPLES, read_jsonl, write_jsonl


def test_one_claim_as_a_table_or_json(cli, recipe_file):
    arguments = [
        "verify",
        "--model",
        recipe_file,
        "--claim",
        "a b",
        "--evidence",
        "[bold]c\x1b[2J",
        "--question",
        "who?",
    ]
    table = cli(*arguments).out
    assert "who?" in table and "[bold]c" in table and "\x1b" not in table
    assert json.loads(cli(*arguments, "--json").out)["evidence"] == "[bold]c\x1b[2J"


def test_a_bad_row_stops_before_any_model_loads_or_goes_to_a_side_file(
    cli, tmp_path, rows, recipe_file
):
    source = write_jsonl(tmp_path / "in.jsonl", [rows[0], {"claim": "a"}])
    arguments = ["verify", source, "-o", tmp_path / "out.jsonl", "--model", recipe_file]
    assert (
        "row 2: field 'evidence'"
        in cli(*arguments, "--set", "members.text.model=/absent", code=1).err
    )
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]
    cli(*arguments, "--skip-invalid")
    assert len(read_jsonl(tmp_path / "out.jsonl")) == 1
    assert read_jsonl(tmp_path / "out.jsonl.invalid.jsonl")[0]["content"] == {"claim": "a"}


@pytest.fixture
def batches(monkeypatch):
    """The size of each batch of verdicts, of which the second is interrupted."""
    write, sizes = Shard.write, []

    def interrupted_once(self, rows):
        sizes.append(len(rows))
        if len(sizes) == 2:
            raise KeyboardInterrupt
        write(self, rows)

    monkeypatch.setattr(Shard, "write", interrupted_once)
    return sizes


def test_a_run_into_its_input_folder_reads_neither_its_work_nor_its_output(
    cli, tmp_path, rows, recipe_file, batches
):
    write_jsonl(tmp_path / "in.jsonl", [*rows, *rows, {"claim": "no evidence"}])
    arguments = ["verify", tmp_path, "-o", tmp_path / "out.jsonl", "--model", recipe_file]
    arguments += ["--no-answers", "--skip-invalid", "--set", "members.both=null"]
    cli(*arguments, code=130)
    for _ in range(2):
        cli(*arguments)
        assert len(read_jsonl(tmp_path / "out.jsonl")) == 2 * len(rows)
        assert len(read_jsonl(tmp_path / "out.jsonl.invalid.jsonl")) == 1


def test_a_files_name_as_evidence_is_text_with_a_warning(cli, tmp_path, recipe_file):
    (notes := tmp_path / "notes.txt").write_text("It opened.")
    printed = cli("verify", "--model", recipe_file, "--claim", "a", "--evidence", notes, "--json")
    assert json.loads(printed.out)["evidence"] == str(notes)
    assert "names a file" in printed.err


@pytest.mark.parametrize(("again", "verified"), [([], 80), (["--no-answers"], 144)])
def test_an_interrupted_run_keeps_its_rows_unless_settings_change(
    cli, tmp_path, recipe_file, batches, again, verified
):
    arguments = [
        "verify",
        EXAMPLES / "train.jsonl",
        "-o",
        tmp_path / "out.jsonl",
        "--model",
        recipe_file,
    ]
    cli(*arguments, code=130)
    cli(*arguments, *again)
    assert sum(batches[2:]) == verified
    assert [row["id"] for row in read_jsonl(tmp_path / "out.jsonl")] == list(range(13, 157))
    assert [path.name for path in tmp_path.iterdir()] == ["out.jsonl"]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "zip"])
def test_verdicts_score_the_same_in_any_format(cli, tmp_path, recipe_file, suffix):
    gold = EXAMPLES / "validation.jsonl"

    def scores(name):
        cli("verify", gold, "-o", tmp_path / name, "--model", recipe_file)
        found = json.loads(
            cli("evaluate", "--gold", gold, "--predictions", tmp_path / name, "--json").out
        )
        return found["confusion"], found["token_f1"]

    assert scores(f"out.{suffix}") == scores("out.jsonl")


def test_an_unwritable_output_and_a_second_run(cli, tmp_path):
    source = EXAMPLES / "claims.jsonl"
    (tmp_path / "file").touch()
    assert "cannot write" in cli("convert", source, tmp_path / "file/out.csv", code=1).err
    with exclusive(f"{tmp_path}/out.csv.work"):
        assert "another run" in cli("convert", source, tmp_path / "out.csv", code=1).err


def test_running_out_of_space_harms_nothing(cli, tmp_path):
    (tmp_path / "out.json").write_text("good")
    handler, limits = (
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN),
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, limits[1]))  # room for a shard, not for all
    try:
        printed = cli("convert", EXAMPLES / "train.jsonl", tmp_path / "out.json", code=1).err
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert printed == f"error: cannot write {tmp_path}/out.json: File too large\n"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["good"]
