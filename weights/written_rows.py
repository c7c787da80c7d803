"""The model-written, model-labelled rows in `written/`, a file for each domain.

A line is a true text and its false twin. `⟦true¦false⟧` holds the words in which they differ, and
`¦+` says that the false ones are baseless and not in conflict. `«p:…»`, `«o:…»` and `«d:…»` hold
a sentence that is a pleasantry or the like, an opinion, or declines to answer.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from precofact.schema.records import Row

FOLDER = Path(__file__).with_name("written")
SET_ASIDE = ("insurance", "farming", "transport")  # only ever scored
HELD_OUT = ("housing", "courts", "science")  # to choose between designs, and to calibrate
TRAINED = tuple(sorted({path.stem for path in FOLDER.glob("*.jsonl")} - {*SET_ASIDE, *HELD_OUT}))
_REASONS = {"p": "pleasantry", "o": "opinion", "d": "no_answer"}
_MARKUP = re.compile(r"(«[pod]:|»|⟦[^⟧]*⟧)")


def written_rows(domains: tuple[str, ...]) -> Iterator[Row]:
    for domain in domains:
        for line in (FOLDER / f"{domain}.jsonl").read_text(encoding="utf-8").splitlines():
            yield from twins(json.loads(line) | {"set": domain})


def twins(pair: Row) -> list[Row]:
    return [pair | _unmarked(pair["text"], supported) for supported in (True, False)]


def _unmarked(marked: str, supported: bool) -> Row:
    text, spans, skipped = "", [], list[Row]()
    for part in _MARKUP.split(marked):
        if part.startswith("«"):
            skipped.append({"start": len(text), "reason": _REASONS[part[1]]})
        elif part == "»":
            skipped[-1]["end"] = len(text)
        elif part.startswith("⟦"):
            true, false = part[1:-1].split("¦")
            start, text = len(text), text + (true if supported else false.removeprefix("+"))
            kind = "baseless" if false.startswith("+") else "conflict"
            spans = [] if supported else [{"start": start, "end": len(text), "kind": kind}]
        else:
            text += part
    return {"text": text, "supported": supported, "spans": spans, "skipped": skipped}
