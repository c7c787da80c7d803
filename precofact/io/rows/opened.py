"""A user's file, opened within limits, and the rows that come out of it."""

import gzip
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

from precofact.io import storage
from precofact.io.rows.dialect import Dialect
from precofact.schema.errors import PrecofactError

MAX_LINE_CHARACTERS = 2**26  # the largest record's output row, with every character escaped
MAX_UNPACKED_JSON_BYTES = 2**28  # it is read whole
_FREE_BYTES, _MOST_EXPANSION = 2**25, 250  # text packs about 4 to 1, and repeated rows 100 to 1
_CHUNK_BYTES = 2**20


@dataclass(frozen=True)
class RawRow:
    number: int  # the row that an editor or a spreadsheet shows
    content: Any
    fault: str | None = None


class _Unpacking(io.RawIOBase):
    def __init__(self, stream: Any, packed_bytes: Callable[[], int], limit: float) -> None:
        self._stream, self._packed_bytes, self._limit, self._bytes = stream, packed_bytes, limit, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._stream.readinto(memoryview(buffer)[:_CHUNK_BYTES])
        self._bytes += size
        if self._bytes > max(_FREE_BYTES, _MOST_EXPANSION * self._packed_bytes()):
            raise OSError(
                f"it unpacks to over {_MOST_EXPANSION} times its size, which is the limit. "
                "If that is meant, unpack it first"
            )
        if self._bytes > self._limit:
            raise OSError(
                f"it unpacks to over {self._limit // 2**20} MB, which is the limit for JSON that "
                "is read whole. Save it as .jsonl"
            )
        return size

    def close(self) -> None:
        self._stream.close()
        super().close()


def unpacking(stream: Any, packed_bytes: Callable[[], int], whole: bool) -> IO[bytes]:
    """`stream`, which stops once far more has come out of it than `packed_bytes` went in."""
    limit = MAX_UNPACKED_JSON_BYTES if whole else float("inf")
    return io.BufferedReader(_Unpacking(stream, packed_bytes, limit))


@dataclass(frozen=True)
class Source:
    path: str
    dialect: Dialect
    required: Sequence[str]  # the fields that tell a table's header from a title above it

    def open_bytes(self, whole: bool = False) -> IO[bytes]:
        file = storage.open_file(self.path)
        return unpacking(gzip.open(file), file.tell, whole) if self._is_gzip else file

    @property
    def _is_gzip(self) -> bool:
        return self.path.lower().endswith(".gz")

    def text(self) -> str:
        with io.TextIOWrapper(self.open_bytes(whole=True), self.dialect.encoding) as file:
            return file.read()

    def lines(self, newline: str | None = None) -> Iterator[str]:
        with io.TextIOWrapper(self.open_bytes(), self.dialect.encoding, newline=newline) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise PrecofactError(
                        f"{self.path}, line {number}: is over {MAX_LINE_CHARACTERS:,} characters "
                        "long, which is the limit"
                    )
                yield line
