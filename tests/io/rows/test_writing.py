import csv

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from precofact.io.rows.cells import from_cell, to_cell
from precofact.io.rows.reading import RecordReader
from precofact.io.rows.writing import write_rows

ROWS = [
    {
        "id": "a",
        "claim": "=1+1",
        "evidence": ['x, "y"\r\n', "😀"],
        "question": ["q?"],
        "label": "Refute",
    },
    {"id": "b", "claim": "'-c\u2028", "evidence": "[1] d [2]", "question": [], "label": "Neutral"},
]


@pytest.mark.parametrize("suffix", ["jsonl", "json", "jsonl.gz", "csv", "tsv.gz", "parquet", "zip"])
def test_what_is_written_reads_back(tmp_path, suffix):
    write_rows(ROWS, path := f"{tmp_path}/out.{suffix}")
    assert [r.model_dump(include=set(ROWS[0])) for r in RecordReader().records(path)] == ROWS


@given(st.text("='+-@\t\r a"))
def test_no_cell_is_a_formula_and_none_changes(text):
    assert not to_cell(text).lstrip(" ").startswith(tuple("=+-@\t\r"))
    assert from_cell(to_cell(text)) == text


def test_a_column_that_comes_late_or_changes_type_is_kept(tmp_path):
    rows = [{"n": 1, "mixed": 1}] * 2000 + [
        {"n": 1.5, "mixed": "x", "late": {"k": [1]}, "void": {}}
    ]
    write_rows(rows, f"{tmp_path}/out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").to_pylist()[-1] == rows[-1] | {"void": "{}"}
    write_rows(rows, f"{tmp_path}/out.csv")
    with open(tmp_path / "out.csv", encoding="utf-8-sig") as file:
        assert list(csv.DictReader(file))[-1]["late"] == '{"k": [1]}'


def test_a_long_number_is_not_rounded_to_fit_a_later_float(tmp_path):
    write_rows([{"n": 2**60 + 1}] * 2000 + [{"n": 1.5}], f"{tmp_path}/out.parquet")
    assert pq.read_table(tmp_path / "out.parquet")["n"][0].as_py() == str(2**60 + 1)


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    def failing():
        yield ROWS[0]
        raise KeyboardInterrupt

    (tmp_path / "out.jsonl").write_text("good")
    with pytest.raises(KeyboardInterrupt):
        write_rows(failing(), f"{tmp_path}/out.jsonl")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["good"]
