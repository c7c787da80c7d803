"""Remembers what the stages made of a draft's sentences, so that only changed ones are read."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace

from pydantic import TypeAdapter

from precofact.io import storage
from precofact.schema.cases import Case, Origin, TextCase
from precofact.schema.errors import PrecofactError

_MOST_SENTENCES = 2000  # the latest, beside all of the draft at hand
_CASE = TypeAdapter(Case)


def is_new(case: Case) -> bool:
    return not case.recalled


@dataclass(frozen=True)
class Memory:
    """It only saves time, so a file that cannot be read or written is done without."""

    path: str
    key: str  # stands for all else that decides a result: the code, the models and the sources

    def recall(self, texts: Sequence[TextCase]) -> list[TextCase]:
        known = self._read()

        def recalled(case: Case) -> Case:
            key = storage.fingerprint(self.key, case.claim, case.documents, _unplaced(case))
            with suppress(KeyError, ValueError):
                found, origin = _CASE.validate_python(known[key]), _origin(case)
                placed = replace(_origin(found), start=origin.start, end=origin.end)
                return replace(found, origin=placed, recalled=True)
            return replace(case, memory_key=key)

        return [replace(text, claims=list(map(recalled, text.claims))) for text in texts]

    def remember(self, texts: Sequence[TextCase]) -> list[TextCase]:
        cases = [case for text in texts for case in text.claims if _is_complete(case)]
        if any(map(is_new, cases)):
            own = {case.memory_key: _CASE.dump_python(case, mode="json") for case in cases}
            earlier = [pair for pair in self._read().items() if pair[0] not in own]
            with suppress(OSError, PrecofactError):
                storage.write_bytes(
                    self.path, json.dumps(dict(earlier[-_MOST_SENTENCES:]) | own).encode()
                )
        return list(texts)

    def _read(self) -> dict[str, object]:
        with suppress(OSError, ValueError, TypeError, PrecofactError):
            return dict(storage.read_json(self.path))
        return {}


def _origin(case: Case) -> Origin:
    assert case.origin
    return case.origin


def _unplaced(case: Case) -> tuple[object, ...]:
    return astuple(replace(_origin(case), start=0, end=0))


def _is_complete(case: Case) -> bool:
    """A prompted member that gave no answer is asked again."""
    return all(opinion.probabilities for opinion in case.opinions.values())
