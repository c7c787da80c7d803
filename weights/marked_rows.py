"""The texts that the shipped marker learns from, and those that it is calibrated on."""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from precofact.language.claims import WORD, places_in, split_claims
from precofact.schema.labels import Label
from precofact.schema.records import Row
from weights.mixture import DATA, SEED, read, synthetic_rows
from weights.synthetic import reporting
from weights.synthetic.stock import Stock
from weights.written_rows import HELD_OUT, TRAINED, twins, written_rows

_CALIBRATION_TEXTS = {"ragtruth": 66, "summedits": 50}
_MOST_EDITED_WORDS = 8


def _texts(name: str) -> list[Row]:
    rows = [
        {"text": record.claim, "evidence": record.evidence, "prompt": "", "set": name}
        | (record.model_extra or {})
        for record in read(name)
    ]
    random.Random(SEED).shuffle(rows)
    return rows


def _parted(name: str) -> tuple[list[Row], list[Row]]:
    """Rows to train on, and rows to calibrate on. No source has rows in both."""
    rows, wanted = _texts(name), _CALIBRATION_TEXTS[name]
    if name == "summedits":  # it has few sources, each with many summaries
        kept = set(list(dict.fromkeys(str(row["evidence"]) for row in rows))[:16])
    else:
        kept = {str(row["evidence"]) for row in rows[:wanted]}
    held = [row for row in rows if str(row["evidence"]) in kept]
    return [row for row in rows if str(row["evidence"]) not in kept], held[:wanted]


def ragtruth_rows() -> list[Row]:
    return _parted("ragtruth")[0]


def summedits_rows() -> Iterator[Row]:
    """It has no spans. The words that fail are those that no true summary of the source has."""
    rows, true = _parted("summedits")[0], defaultdict[str, list[str]](list)
    for row in rows:
        true[str(row["evidence"])] += [row["text"]] * row["supported"]
    for row in rows:
        known = {
            span for other in true[str(row["evidence"])] for span in places_in(other, row["text"])
        }
        new = [word.span() for word in WORD.finditer(row["text"]) if word.span() not in known]
        if row["supported"] or 0 < len(new) <= _MOST_EDITED_WORDS:
            yield row | {"spans": [{"start": a, "end": b, "kind": "conflict"} for a, b in new]}


def table_rows() -> list[Row]:
    stock = Stock(SEED, read("infotabs"), [])
    drafts = Path(__file__).parents[1].glob("benchmarks/drafts/unseen-*/sources.txt")
    left_out = {Path(line).name for listed in drafts for line in listed.read_text().split()}
    pairs = [reporting.accounts(stock) for _ in range(170)]
    pairs += reporting.real_tables(stock, DATA / "tables/truth.jsonl", left_out, 40)
    return [row for pair in pairs for row in twins(pair | {"set": "tables"})]


def template_rows() -> list[Row]:
    """Some of what the default learned from, so that it is not forgotten. They have no spans."""
    return [
        {"text": row["claim"], "evidence": row["evidence"], "prompt": "", "set": "templates"}
        | {"supported": row["label"] == Label.SUPPORT, "label": row["label"]}
        for row in synthetic_rows(300, SEED + 2)
    ]


def unrelated_rows() -> Iterator[Row]:
    """A search finds something even for an opinion, or nothing for a fact."""
    rows, dice = [row for row in written_rows(TRAINED) if row["supported"]], random.Random(SEED)
    for row in dice.sample([row for row in rows if row["skipped"]], 100):
        if not any(part["reason"] == "no_answer" for part in row["skipped"]):
            spans = [
                {"start": origin.start, "end": origin.end, "kind": "baseless"}
                for origin, _ in split_claims(row["text"], row["prompt"]).claims
                if not any(
                    p["start"] < origin.end and origin.start < p["end"] for p in row["skipped"]
                )
            ]
            evidence: list[str] = dice.choice(
                [[], *(dice.choice(rows)["evidence"] for _ in range(3))]
            )
            yield row | {"evidence": evidence, "spans": spans, "supported": not spans}


def calibration_texts() -> list[Row]:
    return [*written_rows(HELD_OUT), *_parted("ragtruth")[1], *_parted("summedits")[1]]
