"""How likely a sentence is to be supported. A text is as likely as its weakest sentence.

The label, the score and the marked words all come from this one figure, so they cannot disagree.
"""

import re

import numpy as np
from pydantic import BaseModel, Field

from precofact.language.terms import terms
from precofact.language.values.statuses import find_telling_values
from precofact.retrieval.evidence import evidence_of
from precofact.schema.cases import Case
from precofact.schema.labels import LABELS, Label

SUPPORTED_FROM = 0.5
_LEAST_ODDS = 1e-4
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")


class FromMembers(BaseModel, frozen=True):
    """Members judge claims, which is stricter than a text needs. These weights make up for it."""

    bias: float = 0.7706
    support: float = 0.5707
    new_number: float = -0.1193
    new_name: float = -1.2756

    def logit(self, case: Case, support: float) -> float:
        index, words = evidence_of(case.documents).statement_index, case.claim

        def any_new(parts: list[str]) -> bool:
            return not all(map(index.has, terms(" ".join(parts))))

        numbers = [words[value.start : value.end] for value in find_telling_values(words)]
        new = self.new_number * any_new(numbers) + self.new_name * any_new(_NAME.findall(words))
        return self.bias + self.support * log_odds(support) + new


class TextScore(BaseModel, frozen=True):
    """What a bundle stores of it. Formats 1 and 2 stored nothing, and get these defaults."""

    members: FromMembers | None = FromMembers()  # None where the marker decides alone
    scale: float = Field(default=1.0, gt=0)
    shift: float = 0.0
    sure_from: float = 0.7  # a score nearer to even than this needs review

    def of(self, case: Case, members_odds: list[float] | None) -> float:
        if members_odds:
            found = (self.members or FromMembers()).logit(case, members_odds[0])
        elif case.marks:
            found = log_odds(case.marks.odds[0])
        else:
            return 0.0
        return float(np.exp(-np.logaddexp(0, -self.scale * found - self.shift)))

    def is_unsure(self, score: float) -> bool:
        return max(score, 1 - score) < self.sure_from


def log_odds(chance: float) -> float:
    chance = min(max(chance, _LEAST_ODDS), 1 - _LEAST_ODDS)
    return float(np.log(chance / (1 - chance)))


def probabilities_for(score: float, odds: list[float]) -> dict[Label, float]:
    """Support stands to the likelier other label as the score does to its opposite."""
    others = np.array(odds[1:]) + 1e-12
    weights = np.r_[score, (1 - score) * others / others.max()]
    return dict(zip(LABELS, (weights / weights.sum()).tolist(), strict=True))
