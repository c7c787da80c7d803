"""Runs the flow in this process."""

import asyncio
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any

from precofact.io.rows.dialect import Dialect
from precofact.io.rows.writing import chunked
from precofact.language.intake import Text
from precofact.pipeline.bundle import Bundle, open_bundle
from precofact.pipeline.flow import stages_for
from precofact.pipeline.stage import Advance, load_stages
from precofact.schema.cases import Case, TextCase
from precofact.schema.checked import CheckedText
from precofact.schema.errors import PrecofactError
from precofact.schema.records import Row, check_record, check_row
from precofact.schema.verdicts import Verdict

BATCH_ROWS = 64
# Verifiers share their models, and one check keeps every core busy. So those that are awaited take
# turns on one thread, and leave the event loop's own pool to the application.
_WORKER = ThreadPoolExecutor(1, thread_name_prefix="precofact")


class Verifier:
    """Tells whether evidence supports, refutes or is neutral on a claim. Start with `load`."""

    def __init__(
        self, bundle: Bundle, *, answers: bool = True, fast: bool = False, index: str | None = None
    ) -> None:
        self._searching = bool(index)
        self._stages = partial(stages_for, bundle, answers=answers, fast=fast, index=index)

    @cached_property
    def _advance(self) -> Advance:
        return load_stages(self._stages())

    @cached_property
    def _advance_texts(self) -> Advance:
        return load_stages(self._stages(texts=True))

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str] | None = None,
        *,
        answers: bool = True,
        fast: bool = False,
        index: str | os.PathLike[str] | None = None,
    ) -> "Verifier":
        """Load a bundle (a folder or `s3://`), a recipe's models as they are, or the default.

        `answers=False` skips questions and aspects. `fast=True` trades some precision for speed.
        `index`, from `precofact index`, is searched for whatever comes without evidence.
        """
        bundle = open_bundle(os.fspath(path or ""))
        verifier = cls(bundle, answers=answers, fast=fast, index=os.fspath(index or ""))
        _ = verifier._advance  # so that a model that cannot be loaded fails here
        return verifier

    def verify(
        self,
        claim: str,
        evidence: str | Sequence[str] | None = None,
        questions: Sequence[str] | None = None,
    ) -> Verdict:
        """`evidence` is one document or several. With no questions, some are generated."""
        return self.verify_many([{"claim": claim, "evidence": evidence, "question": questions}])[0]

    def verify_many(self, records: Iterable[Mapping[str, Any]]) -> list[Verdict]:
        """One verdict for each mapping with a `claim` and `evidence`, in order."""
        checked = (check_record(row, n, self._searching) for n, row in enumerate(records, 1))
        cases = list(map(Case.of, checked))
        done = (case for batch in chunked(cases, BATCH_ROWS) for case in self._advance(batch))
        return [case.verdict for case in done if case.verdict]

    def check(
        self,
        text: str | None = None,
        evidence: Any = None,
        prompt: str | None = None,
        *,
        messages: Sequence[Any] | None = None,
    ) -> CheckedText:
        """Which words of a text its evidence does not support. `prompt` is what it answers.

        `evidence` is one document or several: texts, mappings with a `text`, or LangChain's or
        LlamaIndex's own. `messages`, a conversation, stands in for `text` and `prompt`.
        """
        row = {"text": text, "evidence": evidence, "prompt": prompt}
        if messages is None:
            return self.check_many([row])[0]
        if text is not None:
            raise PrecofactError("give either text, or messages that end with it")
        return self.check_many([row | {"messages": messages}])[0]

    async def acheck(
        self,
        text: str | None = None,
        evidence: Any = None,
        prompt: str | None = None,
        *,
        messages: Sequence[Any] | None = None,
    ) -> CheckedText:
        """`check`, without blocking the event loop. Any number may be awaited at once."""
        check = partial(self.check, text, evidence, prompt, messages=messages)
        return await asyncio.get_running_loop().run_in_executor(_WORKER, check)

    def check_many(self, records: Iterable[Mapping[str, Any]]) -> list[CheckedText]:
        """One for each mapping, in order. RAGAS's and DeepEval's names for the fields will do."""
        texts = [check_row(_parse_text, row, number) for number, row in enumerate(records, 1)]
        batches = chunked(map(TextCase, texts), BATCH_ROWS)
        return [case.result for batch in batches for case in self._advance_texts(batch)]


def _parse_text(row: Row) -> Text:
    return Text.model_validate(Dialect(texts=True).rename(row))
