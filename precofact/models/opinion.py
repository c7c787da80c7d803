"""What a member is: anything that maps cases to opinions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from precofact.records import Case, Span


@dataclass(frozen=True)
class Opinion:
    probabilities: list[float] | None  # Support, Neutral, Refute; None if it gave no answer
    passages: list[Span]  # the evidence that it read
    warnings: list[str]


Member = Callable[[Sequence[Case]], list[Opinion]]
