"""The three labels, and how others spell them."""

from enum import StrEnum
from typing import Any


class Label(StrEnum):
    SUPPORT = "Support"
    NEUTRAL = "Neutral"
    REFUTE = "Refute"


LABELS = list(Label)  # the column order of every array of probabilities

_SPELLINGS = {
    Label.SUPPORT: "support supports supported entailment entails entailed e s",
    Label.NEUTRAL: "neutral notenoughinfo notenoughinformation nei noinfo n",
    Label.REFUTE: "refute refutes refuted contradiction contradict contradicts contradicted c r",
}
_BY_SPELLING = {word: label for label, words in _SPELLINGS.items() for word in words.split()}


def label_named(name: str) -> Label | None:
    """The label that data sets and checkpoints mean by `name`, if it is a usual spelling."""
    return _BY_SPELLING.get("".join(filter(str.isalnum, name.lower())))


def parse_label(value: Any) -> Label | None:
    name = "" if value is None else str(value).strip()
    if not name:
        return None
    if label := label_named(name):
        return label
    if name.lower() in ("true", "false", "yes", "no"):
        yes, no = ("True", "False") if name.lower() in ("true", "false") else ("Yes", "No")
        raise ValueError(
            f"{name} is ambiguous, as {no} may mean Refute or Neutral; say which, "
            f"as in --label {yes}=Support --label {no}=Refute"
        )
    if name.lstrip("-").replace(".", "").isdigit():
        raise ValueError(
            f"the number {name[:20]} is ambiguous, as data sets order their labels "
            "differently; name each one, as in --label 0=Support"
        )
    raise ValueError(
        f"{name[:40]!r} is not Support, Neutral or Refute; "
        f"map it, as in --label {name[:40] + '=Neutral'!r}"
    )
