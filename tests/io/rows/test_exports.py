"""Rows as RAGAS 0.4 and DeepEval 4.3 write them, and conversations in a table."""

import csv
import json

import pytest

from precofact import PrecofactError
from precofact.io.rows.dialect import Dialect
from precofact.io.rows.reading import RecordReader
from precofact.io.rows.writing import write_rows
from precofact.schema.texts import TextRecord, own_name
from tests.tiny import write_jsonl

TABLE = "| Mill | Age |\n|---|---|\n| Orla | old |"
MARKED = [
    "deepeval_source=a.pdf,deepeval_context=It is old.\nHome | About",
    "It is big.",
    f"deepeval_source=b, c.md,deepeval_context={TABLE}",
]
NAMED = [("a.pdf", "It is old.\nHome | About"), (None, "It is big."), ("b, c.md", TABLE)]
ASKED = {"role": "user", "content": "How old?"}
ANSWERED = {"role": "assistant", "content": "Old."}


def read(path, **columns):
    files = RecordReader(Dialect(columns, texts=True))
    [record] = files.texts(str(path), TextRecord.model_validate)
    return record


@pytest.fixture(params=["csv", "jsonl"])
def saved(request, tmp_path):
    def save(row):
        if request.param == "jsonl":
            return write_jsonl(tmp_path / "a.jsonl", [row])
        with open(tmp_path / "a.csv", "w", newline="") as file:
            csv.writer(file).writerows([row, row.values()])  # a list becomes its repr
        return tmp_path / "a.csv"

    return save


def named(record):
    assert (record.text, record.prompt) == ("Old.", "How old?")
    return list(zip(map(own_name, record.evidence), record.documents, strict=True))


@pytest.mark.parametrize("retrieved", [MARKED, "|".join(MARKED)])
def test_deepeval_names_its_sources(saved, retrieved):
    row = {"input": "How old?", "actual_output": "Old.", "retrieval_context": retrieved}
    assert named(read(saved(row | {"context": "Ideal.|Best."}))) == NAMED


def test_conversations_of_both(saved):
    turns = [ASKED | {"retrieval_context": None}, ANSWERED | {"retrieval_context": MARKED}]
    deepeval = {"scenario": "A visit", "turns": json.dumps(turns), "context": None}
    assert named(read(saved(deepeval))) == NAMED
    ragas = [
        {"content": "How old?", "type": "human"},
        {"content": "", "type": "ai", "tool_calls": [{"name": "age", "args": {}}]},
        {"content": "It's old.", "type": "tool"},
        {"content": "Old.", "type": "ai"},
    ]
    assert named(read(saved({"user_input": ragas}))) == [("message 3 (tool age)", "It's old.")]


def test_only_deepeval_joins_with_bars(saved):
    assert read(saved({"answer": "Old.", "context": "ls|wc"})).documents == ("ls|wc",)
    joined = {"actual_output": "Old.", "context": "It is old.\n|It is big."}
    assert read(saved(joined)).documents == ("It is old.", "It is big.")


def test_a_column_of_messages_can_be_named(saved):
    path = saved({"chat": [ASKED, ANSWERED], "answer": "The right one."})
    assert read(path, messages="chat").text == "Old."
    with pytest.raises(PrecofactError, match=r"row \d: field 'messages': message 2: field 'role'"):
        read(saved({"messages": [ASKED, {"content": "Old."}]}))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_conversation_survives_a_table_and_so_does_its_output(tmp_path, suffix):
    messages = [ASKED, {"role": "tool", "content": "It is old."}, ANSWERED]
    path = f"{tmp_path}/a.{suffix}"
    write_rows([{"messages": messages, "evidence": ["It is big."]}], path)
    expected = [(None, "It is big."), ("message 2 (tool)", "It is old.")]
    record = read(path)
    assert named(record) == expected
    write_rows([record.to_row()], path)
    assert named(read(path)) == expected
