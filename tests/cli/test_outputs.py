"""No command reads its own output, or harms a file that it did not make."""

import pyarrow.parquet as pq
import pytest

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
