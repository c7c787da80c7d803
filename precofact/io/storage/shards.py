"""Rows in small immutable files, each named after what it was made from.

So a shard that exists is finished: a rerun, or a run after a kill, computes only the others.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from precofact.io import storage
from precofact.io.storage.retries import retried
from precofact.schema.errors import PrecofactError

Row = dict[str, Any]

_FIRST_ROWS, _LATER_ROWS = 64, 256  # small inputs still spread out; large ones make fewer files
_SMALL_SHARDS = 64
_MAX_BYTES = 2**24


@dataclass(frozen=True)
class Shard:
    path: str
    records: int  # how many input records it stems from

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @retried
    def read(self) -> list[Row]:
        if not storage.exists(self.path):
            raise PrecofactError(
                f"cannot see {self.path}. On a cluster, the output must be on storage that every "
                "node shares, such as s3://"
            )
        with storage.open_file(self.path) as file:
            if self.path.endswith(".parquet"):
                return pq.read_table(file).to_pylist()
            return [json.loads(line) for line in file.read().splitlines()]

    def write(self, rows: list[Row]) -> None:
        if self.path.endswith(".parquet"):
            pq.write_table(pa.Table.from_pylist(rows), sink := pa.BufferOutputStream())
            storage.write_bytes(self.path, sink.getvalue())
        else:
            storage.write_bytes(self.path, b"".join(map(_line, rows)))

    @retried
    def column(self, name: str) -> list[Any]:
        """One column of a Parquet shard, without reading the others. Empty if it has none."""
        with storage.open_file(self.path) as file:
            table = pq.ParquetFile(file).read([name])
        return table.to_pydict().get(name, [])


def _line(row: Row) -> bytes:
    return json.dumps(row).encode() + b"\n"


def read_shards(shards: Iterable[Shard]) -> Iterator[Row]:
    return (row for shard in shards for row in shard.read())


def count_records(shards: Iterable[Shard]) -> int:
    return sum(shard.records for shard in shards)


def identity(shards: Iterable[Shard]) -> str:
    return storage.fingerprint(*(shard.name for shard in shards))


def write_shards(rows: Iterable[Row], folder: str, most: int = _LATER_ROWS) -> list[Shard]:
    shards: list[Shard] = []
    existing = set(storage.list_names(folder))
    lines: list[bytes] = []
    size = 0

    def flush() -> None:
        content = b"".join(lines)
        shard = Shard(f"{folder}/{hashlib.sha256(content).hexdigest()[:20]}.jsonl", len(lines))
        if shard.name not in existing:
            storage.write_bytes(shard.path, content)
        shards.append(shard)

    for row in rows:
        lines.append(_line(row))
        size += len(lines[-1])
        full = _FIRST_ROWS if len(shards) < _SMALL_SHARDS else _LATER_ROWS
        if len(lines) == min(full, most) or size > _MAX_BYTES:
            flush()
            lines, size = [], 0
    if lines:
        flush()
    return shards
