"""Rows in a temporary file, of which only the offsets are in memory."""

import json
import os
import tempfile
import weakref
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

T = TypeVar("T")


class _File:
    """It goes when the last spool of the process that made it does."""

    def __init__(self) -> None:
        handle, self.path = tempfile.mkstemp(prefix="precofact-", suffix=".jsonl")
        os.close(handle)
        weakref.finalize(self, os.remove, self.path)


@dataclass(frozen=True)
class Spool(Generic[T]):
    file: _File
    offsets: np.ndarray
    parse: Callable[[Any], T]

    @classmethod
    def of(cls, rows: Iterable[dict[str, Any]], parse: Callable[[Any], T]) -> "Spool[T]":
        file, offsets = _File(), array("q")
        with open(file.path, "wb") as lines:
            for row in rows:
                offsets.append(lines.tell())
                lines.write(json.dumps(row).encode() + b"\n")
        return cls(file, np.array(offsets, dtype=np.int64), parse)

    def __len__(self) -> int:
        return len(self.offsets)

    def __iter__(self) -> Iterator[T]:
        with open(self.file.path, "rb") as lines:
            for offset in self.offsets:
                lines.seek(offset)
                yield self.parse(json.loads(lines.readline()))

    def take(self, chosen: np.ndarray) -> "Spool[T]":
        """By position, or by a mask."""
        return replace(self, offsets=self.offsets[chosen])
