"""The share of the cells in PDF tables that are read with their row and column, and the time.

    python benchmarks/tables.py [--missed]

Every third file was set aside while the reader was written, and is scored apart.
"""

import json
import runpy
import sys
import time
from collections import Counter

import pypdfium2
from common import DATA, report

from precofact.io.documents.loading import read_file
from precofact.io.documents.source import source_statements

FOLDER = DATA / "tables"


def read(name):
    return [text for text, _ in source_statements(read_file(str(FOLDER / name), "utf-8"))]


def main():
    missed = runpy.run_path(str(FOLDER / "score.py"))["missed"]
    truth = [json.loads(line) for line in (FOLDER / "truth.jsonl").read_text().splitlines()]
    files = sorted({cell["file"] for cell in truth})
    read(files[0])  # imports are no part of a page's time
    started = time.process_time()
    statements = {name: read(name) for name in files}
    seconds = time.process_time() - started
    pages = sum(len(pypdfium2.PdfDocument(FOLDER / name)) for name in files)
    report("time", pages=pages, cpu_seconds_a_page=seconds / pages)

    wrong, aside = missed(truth, statements), set(files[2::3])
    for part, names in {"all": set(files), "used": set(files) - aside, "set aside": aside}.items():
        cells, lost = (sum(cell["file"] in names for cell in group) for group in (truth, wrong))
        report(part, files=len(names), cells=cells, read=1 - lost / cells)
    if "--missed" in sys.argv:
        places = Counter((c["file"], c["page"]) for c in wrong if c["file"] not in aside)
        for (name, page), count in places.most_common():
            first = next(c for c in wrong if (c["file"], c["page"]) == (name, page))
            report(
                f"{name}, page {page}",
                missed=count,
                first=[first[k] for k in ("row", "column", "value")],
            )


if __name__ == "__main__":
    main()
