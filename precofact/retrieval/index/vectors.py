"""A row of bytes for each passage, and for many of them, faiss's cells to find the near ones."""

import math
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from precofact.retrieval.index.layout import CELLS, VECTORS

FEWEST_FOR_CELLS = 20_000  # fewer are all compared, which is exact and as quick
_PROBED_CELLS = 64
_ROUGH_FOR_EACH = 4  # cells hold a bit for each dimension, so their best are compared again
_TRAINING_ROWS_A_CELL = 40
_CHUNK_ROWS = 2**15


def packed(vector: np.ndarray) -> bytes:
    return np.round(127 * vector / np.abs(vector).max()).astype(np.int8).tobytes()


def _unit(rows: np.ndarray) -> np.ndarray:
    floats = rows.astype(np.float32)
    return floats / np.maximum(np.linalg.norm(floats, axis=1, keepdims=True), 1)


def _times(rows: np.ndarray, query: np.ndarray) -> np.ndarray:
    """Not by BLAS, whose threads would spin on beside the encoder's."""
    return np.einsum("ij,j", rows, query)


@contextmanager
def _one_faiss_thread() -> Iterator[None]:
    """For the same reason."""
    import faiss

    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(threads)


class Vectors:
    def __init__(self, folder: Path) -> None:
        self.rows = np.load(folder / VECTORS, mmap_mode="r")  # one of zeros is free
        self._cells: Any = None
        if (folder / CELLS).exists():
            import faiss

            self._cells = faiss.read_index(str(folder / CELLS))
            self._cells.nprobe = _PROBED_CELLS
            self._file, self._reading = (folder / VECTORS).open("rb", 0), threading.Lock()
            weakref.finalize(self, self._file.close)
        else:
            self._used = np.flatnonzero(self.rows.any(1))
            self._all = _unit(self.rows[self._used])

    def cosines(self, query: np.ndarray, ids: Sequence[int]) -> np.ndarray:
        return _times(_unit(self.rows[ids] if self._cells is None else self._read(ids)), query)

    def _read(self, ids: Sequence[int]) -> np.ndarray:
        """Not through the map, which would keep a hundred neighbours of each row in memory."""
        rows = np.empty((len(ids), self.rows.shape[1]), np.int8)
        with self._reading:
            for at, row in zip(ids, rows, strict=True):
                self._file.seek(self.rows.offset + at * len(row))
                self._file.readinto(row)
        return rows

    def nearest(self, query: np.ndarray, count: int) -> list[int]:
        if self._cells is None:
            return self._used[np.argsort(-_times(self._all, query), kind="stable")[:count]].tolist()
        with _one_faiss_thread():
            rough = self._cells.search(query[None], _ROUGH_FOR_EACH * count)[1][0]
        rough = rough[rough >= 0]
        return rough[np.argsort(-self.cosines(query, rough), kind="stable")[:count]].tolist()


class VectorWriter:
    """The next generation's, starting from a copy of the last one's."""

    def __init__(self, folder: Path, last: Path | None, removed: list[int], adding: int) -> None:
        self._folder, self._last, self._removed, self._adding = folder, last, removed, adding
        self._old = np.load(last / VECTORS, mmap_mode="r") if last else np.zeros((0, 0), np.int8)
        unused = np.flatnonzero(~self._old.any(1)).tolist()
        free = sorted([*unused, *removed])[:adding]
        self.ids = [*free, *range(len(self._old), len(self._old) + adding - len(free))]
        self._rows: Any = None

    def _opened(self, width: int) -> np.ndarray:
        if self._rows is None:
            shape = (max(len(self._old), max(self.ids, default=0) + 1), width)
            self._rows = np.lib.format.open_memmap(self._folder / VECTORS, "w+", np.int8, shape)
            if len(self._old):
                self._rows[: len(self._old)] = self._old
            self._rows[self._removed] = 0
        return self._rows

    def put(self, at: int, vector: bytes) -> None:
        self._opened(len(vector))[at] = np.frombuffer(vector, np.int8)

    def finish(self) -> None:
        rows = self._opened(self._old.shape[1])
        rows.flush()  # type: ignore[attr-defined]
        if len(used := np.flatnonzero(rows.any(1))) >= FEWEST_FOR_CELLS:
            self._write_cells(rows, used)

    def _write_cells(self, rows: np.ndarray, used: np.ndarray) -> None:
        import faiss

        wanted = max(1, min(int(2 * math.sqrt(len(used))), len(used) // _TRAINING_ROWS_A_CELL))
        cells: Any = None
        if self._last and (self._last / CELLS).exists():
            cells, new = faiss.read_index(str(self._last / CELLS)), np.array(self.ids, np.int64)
            cells.remove_ids(np.array(self._removed, np.int64))
        # Cells drawn for far fewer passages, or for others, would be crowded; for far more, bare.
        if (
            cells is None
            or not wanted / 2 <= cells.nlist <= 2 * wanted
            or 2 * self._adding > len(used)
        ):
            width = rows.shape[1]
            kind = f"IVF{wanted},PQ{width // math.gcd(width, 4)}x4fs"
            cells = faiss.index_factory(width, kind, faiss.METRIC_INNER_PRODUCT)
            sample = np.random.default_rng(0).permutation(used)[: wanted * _TRAINING_ROWS_A_CELL]
            cells.train(_unit(rows[np.sort(sample)]))
            new = used
        for ids in _chunks(new):
            cells.add_with_ids(_unit(rows[ids]), ids)
        faiss.write_index(cells, str(self._folder / CELLS))


def _chunks(ids: np.ndarray) -> Iterator[np.ndarray]:
    return (ids[start : start + _CHUNK_ROWS] for start in range(0, len(ids), _CHUNK_ROWS))
