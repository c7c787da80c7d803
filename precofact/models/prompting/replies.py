"""Reads a verdict out of free text, or admits that there is none."""

import re

from precofact.schema.labels import LABELS, Label, label_named

_NAME = r"support(?:s|ed)?|neutral|refute[sd]?"
_ODDS = re.compile(rf"\b({_NAME})\b[\"*\s]*[:=][\"*\s]*(\d+(?:\.\d+)?)", re.IGNORECASE)
_CHOICE = re.compile(rf"[{{\[]\s*({_NAME})\s*[}}\]]", re.IGNORECASE)
_ALONE = re.compile(rf"\W*(?:(?:answer|label|verdict)\W+)?({_NAME})\W*", re.IGNORECASE)
_CHOSEN = 0.9  # the probability given to a label that came with none


def parse_verdict(reply: str) -> list[float] | None:
    """Probabilities in label order. None if the reply is ambiguous or names no verdict."""
    odds = {label_named(name): float(value) for name, value in _ODDS.findall(reply)}
    given = None
    if len(odds) == len(LABELS) and 0 < (total := sum(odds.values())) < 1000:
        given = [odds[label] / total for label in LABELS]
        if given.count(max(given)) > 1:
            given = None
    choice = _choice(reply)
    if choice is None or (given and LABELS[given.index(max(given))] == choice):
        return given
    return [_CHOSEN if label == choice else (1 - _CHOSEN) / 2 for label in LABELS]


def _choice(reply: str) -> Label | None:
    last_line = reply.strip().rpartition("\n")[2]
    if alone := _ALONE.fullmatch(last_line):
        return label_named(alone[1])
    # A reply that only repeats the three options has chosen none.
    chosen = {label_named(name) for name in _CHOICE.findall(last_line) or _CHOICE.findall(reply)}
    return chosen.pop() if len(chosen) == 1 else None
