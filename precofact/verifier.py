"""The whole flow for a batch: answer, ask the members, combine."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from precofact.answering.explainer import Explainer
from precofact.bundle import Bundle, open_bundle
from precofact.files.writing import chunked
from precofact.models.members import load_member
from precofact.records import Case, Record, Verdict, check_record
from precofact.verdicts import make_verdict

BATCH_ROWS = 64


class Verifier:
    """Tells whether evidence supports, refutes or is neutral on a claim. Start with `load`."""

    def __init__(self, bundle: Bundle, *, answers: bool = True, fast: bool = False) -> None:
        self._bundle = bundle
        self._answers = answers
        self._explain = Explainer(bundle.recipe, fast)
        self._members = {
            name: load_member(settings, bundle.recipe.features, fast)
            for name, settings in bundle.members.items()
        }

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
        checked = [check_record(record, number) for number, record in enumerate(records, 1)]
        return [v for batch in chunked(checked, BATCH_ROWS) for v in self._verify_batch(batch)]

    def _verify_batch(self, records: list[Record]) -> list[Verdict]:
        bundle = self._bundle
        cases = [Case.of(record) for record in records]
        explanations = self._explain(cases, self._answers or bundle.needs_answers)
        answered = [explanation.case for explanation in explanations]
        opinions = {name: member(answered) for name, member in self._members.items()}
        return [
            make_verdict(
                record,
                explanations[index],
                {name: given[index] for name, given in opinions.items()},
                bundle.ensemble,
                self._answers,
            )
            for index, record in enumerate(records)
        ]
