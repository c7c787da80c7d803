"""How well documents are read: verdicts on a folder of cases, and cost at ten times the rows.

python benchmarks/documents.py [verdicts] [cost]
"""

import io
import json
import sys
import tempfile
import time
import tracemalloc

import docx
import openpyxl
from common import CASES, report

from precofact.cli.indexing import DEFAULT_ENCODER
from precofact.commands.indexing import build_index
from precofact.commands.runner import Runner
from precofact.io.documents.loading import read_blocks
from precofact.io.rows.reading import RecordReader
from precofact.pipeline.bundle import open_bundle
from precofact.pipeline.flow import stages_for
from precofact.pipeline.stage import load_stages
from precofact.retrieval.passages import split_passages
from precofact.schema.cases import Case
from precofact.schema.records import check_record


def score_cases():
    """Each claim is checked against its own file, indexed as `--source` would."""
    folder, bundle = CASES / "documents", open_bundle("")
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
    judge, wrong = None, 0
    with tempfile.TemporaryDirectory() as work:
        for name in dict.fromkeys(case["file"] for case in cases):
            index = f"{work}/{name}.index"
            build_index(Runner(), [str(folder / name)], index, DEFAULT_ENCODER, RecordReader())
            search, *others = stages_for(bundle, answers=False, index=index)
            judge = judge or load_stages(others)  # only the search differs from file to file
            own = [case for case in cases if case["file"] == name]
            claims = [Case.of(check_record({"claim": case["claim"]}, 1, True)) for case in own]
            for case, done in zip(own, judge(load_stages([search])(claims)), strict=True):
                found, expected = done.verdict.label, case["label"]
                if found != expected and (expected != "not Support" or found == "Support"):
                    wrong += 1
                    report(name, claim=case["claim"], expected=expected, found=found)
    report("verdicts", cases=len(cases), right=len(cases) - wrong)


def _rows(count):
    body = ([f"Branch {n}", f"Town {n % 97}", str(n % 300), f"{n * 1.5:.1f}"] for n in range(count))
    return [["Branch", "Town", "Staff", "Sales (£m)"], *body]


def _csv(rows):
    return "\n".join(map(",".join, rows)).encode()


def _markdown(rows):
    return "\n".join(map("|".join, [rows[0], ["--"] * 4, *rows[1:]])).encode()


def _html(rows):
    return f"<table>{''.join('<tr><td>' + '<td>'.join(row) for row in rows)}</table>".encode()


def _excel(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.worksheets[0].append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def _word(rows):
    document = docx.Document()
    table = document.add_table(0, len(rows[0]))
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.save(saved := io.BytesIO())
    return saved.getvalue()


WRITERS = {
    "csv": _csv,
    "md": _markdown,
    "html": _html,
    "xlsx": _excel,
    "docx": _word,
}


def _read(name, content):
    list(split_passages(read_blocks(name, content, "utf-8-sig"), name))


def measure_cost(count=300):
    """Processor time, and the peak of Python's own memory, from bytes to passages."""
    for suffix, write in WRITERS.items():
        _read(name := f"table.{suffix}", write(_rows(3)))  # imports its libraries
        for size in (count, 10 * count):
            content, start = write(_rows(size)), time.process_time()
            _read(name, content)
            seconds = time.process_time() - start
            tracemalloc.start()
            _read(name, content)
            peak = tracemalloc.get_traced_memory()[1] / 2**20
            tracemalloc.stop()
            report(suffix, rows=size, cpu_seconds=seconds, peak_mb=peak)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["verdicts", "cost"]:
        {"verdicts": score_cases, "cost": measure_cost}[part]()
