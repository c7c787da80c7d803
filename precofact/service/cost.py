"""What a request costs, and the room that the service has for requests of each size."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fastapi import HTTPException

from precofact.schema.cases import Case, TextCase
from precofact.service.guards import RETRY_AFTER

BATCH_TOKENS = 4096  # a request that fits one batch is small
_TOKENS_PER_TEXT = 200  # about what is read of a long document, once it has been selected from
_TYPICAL_QUESTIONS = 4
_FOUND_CHARACTERS = 4000  # that an index may give for what comes without evidence
_CLAIM_CHARACTERS = 80  # in a text, on average
_CHARACTERS_PER_TOKEN = 50  # that can be indexed in the time that a model takes over one token


def estimated_tokens(case: Case | TextCase) -> int:
    """From lengths alone, as tokenising is work for the model's thread."""
    characters = sum(map(len, case.documents)) or _FOUND_CHARACTERS
    indexing, read = characters // _CHARACTERS_PER_TOKEN, min(characters // 4, _TOKENS_PER_TEXT)
    if isinstance(case, TextCase):
        length = len(case.record.text[slice(*case.part)])
        return indexing + length // 4 + read * (1 + length // _CLAIM_CHARACTERS)
    return indexing + (len(case.claim) // 4 + read) * (len(case.questions) or _TYPICAL_QUESTIONS)


class Room:
    """Small requests and large ones each have their own, so neither shuts the other out."""

    def __init__(self, records: int) -> None:
        self._records = records
        self._taken = {True: 0, False: 0}

    @contextmanager
    def admitted(self, cases: Sequence[Case | TextCase]) -> Iterator[bool]:
        """Yields whether the request is large. A record counts once for each batch it fills."""
        costs = list(map(estimated_tokens, cases))
        large = sum(costs) > BATCH_TOKENS
        needed = min(self._records, sum(max(1, math.ceil(cost / BATCH_TOKENS)) for cost in costs))
        if self._taken[large] + needed > self._records:
            raise HTTPException(429, "too many records are waiting", RETRY_AFTER)
        self._taken[large] += needed
        try:
            yield large
        finally:
            self._taken[large] -= needed
