"""A name that is not UTF-8 is refused by name, wherever it comes from."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.tiny import write_jsonl

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
BAD = os.fsdecode(b"caf\xe9")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, rows):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    for name in ("good", BAD):
        write_jsonl(f"{name}.jsonl", rows[:2])
        Path(f"docs/{name}.txt").write_text("The mill is old.")


@pytest.mark.parametrize(
    "command",
    [
        "convert BAD.jsonl out.csv",
        "convert good.jsonl BAD.csv",
        "convert . out.csv",
        "convert *.jsonl out.csv",
        "check docs/BAD.txt --evidence a",
        "check --text a --evidence b --report BAD.html",
        "check --text a --evidence b --model BAD",
        "verify --claim a --index BAD",
        "index docs -o out --no-vectors",
        "index docs/*.txt -o out --no-vectors",
        "index docs/good.txt -o BAD --no-vectors",
        "evaluate --gold good.jsonl --predictions BAD.jsonl",
        "train classifier --train good.jsonl -o out --recipe BAD.yaml",
    ],
)
def test_it_is_named(cli, command):
    error = cli(*command.replace("BAD", BAD).split(), code=1).err
    assert "caf\\xe9" in error and "the name is not UTF-8" in error


def test_one_that_is_not_read_stops_nothing(cli):
    Path(f"{BAD}.jsonl").rename(f"{BAD}.png")
    cli("convert", ".", "out.json")
    assert len(json.loads(Path("out.json").read_text())) == 2
