"""The raw material of synthetic pairs, and the dice that pick from it."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

from precofact.language.sentences import split_sentences
from precofact.language.values.statuses import find_telling_values
from precofact.schema.labels import Label
from precofact.schema.records import Record

SUPPORT, NEUTRAL, REFUTE = Label.SUPPORT, Label.NEUTRAL, Label.REFUTE
_SUFFIXES = "Group Holdings Bank Motors Labs Press Energy Logistics Brewing Textiles Airways"


class Pair(NamedTuple):
    claim: str
    evidence: str
    label: Label


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    return capitalised(text) + "." * (text[-1] not in ".?!")


def detokenised(text: str) -> str:
    """VitaminC has spaces around its punctuation, which would mark its sentences out."""
    text = re.sub(r" ([.,;:%)!?]|'s\b|n't\b)", r"\1", text)
    return re.sub(r"([($]) ", r"\1", text).replace("`` ", '"').replace(" ''", '"')


class Stock(random.Random):
    def __init__(self, seed: int, boxes: Sequence[Record], prose: Sequence[Record]) -> None:
        super().__init__(seed)
        titles = {
            match[1]: r.documents[0]
            for r in boxes
            if (match := re.match(r"title: ([A-Z][a-z]+(?: [A-Z][a-z]+)?)\n", r.documents[0]))
        }
        people = [t.split() for t, box in titles.items() if "\nBorn:" in box and " " in t]
        self._first_names = sorted({first for first, _ in people})
        self._surnames = sorted({last for _, last in people})
        self._places = sorted(t for t, box in titles.items() if "\nCountry:" in box)
        self.short = [r for r in prose if len(r.claim) < 75 and len(r.documents[0]) < 130]
        self.statements = sorted({detokenised(r.claim) for r in prose if 25 < len(r.claim) < 75})
        sentences = {
            detokenised(r.documents[0][start:end])
            for r in prose
            for start, end in split_sentences(r.documents[0])
            if 40 < end - start < 100
        }
        self.with_a_value = sorted(
            s for s in sentences if s[0].isupper() and s[-1] == "." and find_telling_values(s)
        )

    def of(self, options: str) -> str:
        return self.choice(options.split("|"))

    def fill(self, template: str, **fields: object) -> str:
        """`<a|b>` is either word, and `{name}` a field."""
        return re.sub("<(.*?)>", lambda found: self.of(found[1]), template).format(**fields)

    def surname(self) -> str:
        return self.choice(self._surnames)

    def person(self) -> str:
        return f"{self.choice(self._first_names)} {self.surname()}"

    def place(self) -> str:
        return (
            self.choice(self._places)
            if self.random() < 0.4
            else self.surname() + self.of("ton|ville|ford|burg| Bay| Park")
        )

    def company(self) -> str:
        return f"{self.surname()} {self.choice(_SUFFIXES.split())}"
