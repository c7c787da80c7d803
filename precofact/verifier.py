"""Runs the flow in this process."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from precofact.bundle import Bundle, open_bundle
from precofact.cases import Case
from precofact.files.writing import chunked
from precofact.flow.stage import load_stages
from precofact.flow.stages import stages_for
from precofact.records import Verdict, check_record

BATCH_ROWS = 64


class Verifier:
    """Tells whether evidence supports, refutes or is neutral on a claim. Start with `load`."""

    def __init__(self, bundle: Bundle, *, answers: bool = True, fast: bool = False) -> None:
        self._advance = load_stages(stages_for(bundle, answers=answers, fast=fast))

    @classmethod
    def load(
        cls, path: str | os.PathLike[str] | None = None, *, answers: bool = True, fast: bool = False
    ) -> "Verifier":
        """Load a bundle (a folder or `s3://`), a recipe's models as they are, or the default.

        `answers=False` skips questions and aspects. `fast=True` trades some precision for speed.
        """
        return cls(open_bundle(os.fspath(path or "")), answers=answers, fast=fast)

    def verify(
        self, claim: str, evidence: str | Sequence[str], questions: Sequence[str] | None = None
    ) -> Verdict:
        """`evidence` is one document or several. With no questions, some are generated."""
        return self.verify_many([{"claim": claim, "evidence": evidence, "question": questions}])[0]

    def verify_many(self, records: Iterable[Mapping[str, Any]]) -> list[Verdict]:
        """One verdict for each mapping with a `claim` and `evidence`, in order."""
        cases = [Case.of(check_record(row, number)) for number, row in enumerate(records, 1)]
        done = (case for batch in chunked(cases, BATCH_ROWS) for case in self._advance(batch))
        return [case.verdict for case in done if case.verdict]
