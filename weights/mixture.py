"""The rows that the shipped weights learn from.

SciFact and Fool Me Twice are held out, to choose between designs and to calibrate. HealthVer and
WiCE are only ever scored.
"""

import os
import random
from collections.abc import Iterator, Mapping
from pathlib import Path

from precofact.io.rows.dialect import Dialect
from precofact.io.rows.reading import RecordReader
from precofact.language.sentences import split_sentences
from precofact.schema.labels import LABELS, Label
from precofact.schema.records import SOFT_LABEL, Record, Row
from weights.synthetic import synthetic_pairs
from weights.synthetic.stock import Stock, detokenised

DATA = Path(os.environ.get("PRECOFACT_DATA", Path(__file__).parents[2] / "shared/data"))
SEED = 0


def read(name: str, part: str = "train") -> list[Record]:
    [path] = (DATA / name).glob(f"{part}.jsonl*")
    columns = {"claim": "text"} if name == "ragtruth" else {}
    return list(RecordReader(Dialect(columns)).records(str(path)))


def _row(record: Record) -> Row:
    return {"claim": record.claim, "evidence": record.evidence, "label": record.label}


def _soft(support: float, neutral: float, refute: float) -> Row:
    return {SOFT_LABEL: dict(zip(LABELS, (support, neutral, refute), strict=True))}


def _vitaminc(part: str) -> Iterator[Row]:
    for number, record in enumerate(read("vitaminc", part)):
        plain = {"claim": detokenised(record.claim), "evidence": detokenised(record.documents[0])}
        yield _row(record) | (plain if number % 2 else {})


def _factcheck(part: str) -> Iterator[Row]:
    for record in read("factcheck", part):
        partly = (record.model_extra or {})["stance"] == "partially-support"
        yield _row(record) | (_soft(0.25, 0.75, 0) if partly else {})


def _ragtruth(part: str) -> Iterator[Row]:
    """Each sentence of an answer, labelled by the failing spans that it holds."""
    for record in read("ragtruth", part):
        spans = (record.model_extra or {})["spans"]
        for start, end in split_sentences(record.claim):
            text = record.claim[start:end]
            if not (50 < len(text) < 170 and text.endswith(".")) or "passage" in text.lower():
                continue
            kinds = {span["kind"] for span in spans if span["start"] < end and start < span["end"]}
            label = (
                Label.REFUTE if "conflict" in kinds else Label.NEUTRAL if kinds else Label.SUPPORT
            )
            # Its "conflict" often marks what is only missing, such as a null in JSON.
            soft = _soft(0, 0.4, 0.6) if label == Label.REFUTE else {}
            yield {"claim": text, "evidence": record.evidence, "label": label} | soft


def balanced(rows: list[Row], counts: tuple[int, ...]) -> list[Row]:
    """A seeded sample with up to so many of each label. A smaller one is part of a larger."""
    random.Random(SEED).shuffle(rows)
    return [
        row
        for label, count in zip(LABELS, counts, strict=True)
        for row in [row for row in rows if row["label"] == label][:count]
    ]


def real_rows(name: str, part: str, counts: tuple[int, ...]) -> list[Row]:
    special = {"vitaminc": _vitaminc, "factcheck": _factcheck, "ragtruth": _ragtruth}
    rows = special[name](part) if name in special else map(_row, read(name, part))
    return balanced([row | {"set": name} for row in rows], counts)


def synthetic_rows(count: int, seed: int = SEED) -> list[Row]:
    stock = Stock(seed, read("infotabs"), read("vitaminc") + read("factcheck"))
    return [pair._asdict() | {"set": "synthetic"} for pair in synthetic_pairs(stock, count)]


# Rows of each label, in label order.
_TRAINING: dict[str, dict[str, tuple[int, ...]]] = {
    "default": {
        "vitaminc": (1000, 1000, 1000),
        "infotabs": (250, 250, 250),
        "factcheck": (250, 300, 122),
        "check_covid": (150, 150, 150),
        "ragtruth": (200, 100, 100),
    },
    "accurate": {"vitaminc": (110, 110, 110), "factcheck": (20, 20, 20)},
    "fast": {"vitaminc": (250, 250, 250), "factcheck": (70, 100, 50), "ragtruth": (50, 25, 25)},
}
_SYNTHETIC = {"default": 5000, "accurate": 450, "fast": 1900}


def _real(counts: Mapping[str, tuple[int, ...]], part: str) -> list[Row]:
    return [row for name in counts for row in real_rows(name, part, counts[name])]


def training_rows(model: str) -> list[Row]:
    return _real(_TRAINING[model], "train") + synthetic_rows(_SYNTHETIC[model])


def validation_rows(model: str) -> list[Row]:
    if model == "fast":
        return real_rows("vitaminc", "dev", (80, 80, 80))
    held_out = {"scifact": (30, 30, 30), "fm2": (40, 0, 40)} if model == "default" else {}
    return _real(held_out, "train") + synthetic_rows(100 if held_out else 50, SEED + 1)


def calibration_rows(model: str) -> list[Row]:
    """From five domains, of which training saw none of these rows, and two of them not at all."""
    unseen = _real({"scifact": (40, 40, 40), "fm2": (50, 0, 50)}, "train")
    seen = {"infotabs": (20, 30, 20), "factcheck": (20, 45, 20), "check_covid": (15, 30, 15)}
    return (unseen + _real(seen, "dev"))[:: 1 if model == "default" else 2]
