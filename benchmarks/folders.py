"""Drafts against folders of real documents: python benchmarks/folders.py [--rows] [NAME]...

Each wrong row is put down to the first step that lost it: reading, if the figures in its note are
not on its pages as they were read; finding or choosing, if none of its pages was found, or read by
the model; comparing, if code could not account for a true figure; and otherwise judging.
"""

import json
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from common import DATA, report

from precofact.cli.indexing import DEFAULT_ENCODER
from precofact.commands.indexing import build_index
from precofact.commands.runner import Runner
from precofact.io.documents.loading import read_blocks
from precofact.io.rows.reading import RecordReader
from precofact.language.figures import amounts_in
from precofact.language.working import unstated
from precofact.pipeline.bundle import open_bundle
from precofact.pipeline.flow import stages_for
from precofact.pipeline.stage import load_stages
from precofact.retrieval.passages import split_passages
from precofact.schema.cases import TextCase
from precofact.schema.texts import TextRecord

FOLDERS = {
    path.name: path
    for parent in (DATA / "folders", Path(__file__).with_name("drafts"))
    for path in sorted(parent.iterdir())
}
INDEXES = Path("runs/benchmarks/folders")


def sources_of(folder):
    listed = folder / "sources.txt"
    if listed.exists():
        return [DATA / line for line in listed.read_text().split()]
    return sorted((folder / "sources").iterdir())


def index_of(name):
    paths, index = list(map(str, sources_of(FOLDERS[name]))), str(INDEXES / name)
    build_index(Runner(), paths, index, DEFAULT_ENCODER, RecordReader())
    return index


def key_of(name):
    folder = FOLDERS[name]
    text = (folder / "draft.md").read_text(encoding="utf-8")
    rows = list(map(json.loads, (folder / "key.jsonl").read_bytes().splitlines()))
    for row in rows:
        row["start"] = text.index(row["sentence"])
        row["end"] = row["start"] + len(row["sentence"])
    return text, rows


def within(row, parts):
    return [part for part in parts if part.start < row["end"] and row["start"] < part.end]


def cases_of(row, text):
    return [case for case in text.claims if within(row, [case.origin])]


def decides(row, cited):
    return any(
        Path(cited.source).name == place["file"]
        and (place["page"] is None or re.match(rf"page {place['page']}\b", cited.place or ""))
        for place in row["sources"]
    )


@cache
def passages_of(path):
    return list(split_passages(read_blocks(str(path), path.read_bytes(), "utf-8-sig"), str(path)))


def lost_in(name, row, after):
    passages = (p for path in sources_of(FOLDERS[name]) for p in passages_of(path))
    pages = " ".join(p.text for p in passages if decides(row, p.provenance))
    figures = re.findall(r"\d+[.,]\d+", row["note"])
    if row["sources"] and (not pages or (figures and not any(f in pages for f in figures))):
        return "reading"
    for step, stage in (("finding", "Sources"), ("choosing", "Choosing")):
        known = [place for case in cases_of(row, after[stage]) for place in case.provenance]
        if row["sources"] and not any(decides(row, place) for place in known):
            return step
    read = [case for case in cases_of(row, after["Choosing"]) if row["truth"] == "true"]
    if any(unstated(case.claim, amounts_in(case.excerpt.text)) for case in read if case.excerpt):
        return "comparing"
    return "judging"


def measure(name, show):
    text, rows = key_of(name)
    whole, after = TextCase(TextRecord(id=1, text=text)), {}
    for stage in stages_for(open_bundle(None), texts=True, index=index_of(name)):
        [whole] = load_stages([stage])([whole])
        after[stage.name] = whole
    counts = Counter()
    for row in rows:
        spans, truth = within(row, whole.result.spans), row["truth"]
        counts.update({truth: 1, f"{truth}_marked": bool(spans)})
        counts["disputed"] += any(claim.conflict for claim in within(row, whole.result.claims))
        if spans and truth == "error" and row["sources"]:
            cited = spans[0].passage
            counts.update(citable=1, cited=bool(cited and decides(row, cited)))
        if bool(spans) != (truth == "error"):
            counts[f"lost_in_{(step := lost_in(name, row, after))}"] += 1
            for case in cases_of(row, after["Choosing"]) if show else ():
                print(f"{truth}, {step}: {case.claim}\n    {case.excerpt and case.excerpt.text}")
    return counts


if __name__ == "__main__":
    for name in [name for name in sys.argv[1:] if name != "--rows"] or FOLDERS:
        report(name, **dict(sorted(measure(name, "--rows" in sys.argv).items())))
