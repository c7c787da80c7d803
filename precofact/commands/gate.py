"""Whether a run of checked texts is good enough to pass a build."""

from collections import Counter
from dataclasses import dataclass, field

from precofact.schema.checked import CheckedText
from precofact.schema.comparison import Outcome, Share, outcome_of


def share_of(count: int, rows: int) -> Share:
    from scipy.stats import binomtest

    low, high = binomtest(count, rows).proportion_ci(method="wilson")
    return Share(count=count, rows=rows, share=count / rows, low=low, high=high)


@dataclass
class Gate:
    """Both shares are of all the rows, so declining hard questions cannot help a run to pass."""

    fail_under: float = 0
    min_supported: float = 0
    max_declined: float = 1
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    _low_scores: int = 0

    def add(self, checked: CheckedText) -> None:
        self.outcomes[outcome_of(checked.supported, checked.declined)] += 1
        self._low_scores += checked.score < self.fail_under

    @property
    def judges_shares(self) -> bool:
        return self.min_supported > 0 or self.max_declined < 1

    def share(self, outcome: Outcome) -> Share:
        return share_of(self.outcomes[outcome], self.outcomes.total())

    def failures(self) -> list[str]:
        rows, found = self.outcomes.total(), []
        if self._low_scores:
            found.append(f"Texts with a score under {self.fail_under:g}: {self._low_scores}")
        if self.outcomes["supported"] / rows < self.min_supported:
            found.append(f"Too few rows are supported: --min-supported is {self.min_supported:g}")
        if self.outcomes["declined"] / rows > self.max_declined:
            found.append(f"Too many rows are declined: --max-declined is {self.max_declined:g}")
        return found
