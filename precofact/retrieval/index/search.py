"""An index, open for searching."""

import json
import math
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import tantivy
from pydantic import TypeAdapter
from tantivy import Occur, Query

from precofact.io import storage
from precofact.language.terms import terms
from precofact.retrieval.index import layout
from precofact.retrieval.index.vectors import Vectors
from precofact.retrieval.passages import Passage
from precofact.schema.errors import PrecofactError

_MEANING_WEIGHT = 0.65  # of the cosine, beside BM25 as a share of the query's best
_CANDIDATES, _MOST_CANDIDATES = 50, 3200  # passages, by words and again by meaning
_KEPT_PASSAGES = 4096  # a draft's sentences have mostly the same candidates
PASSAGE = TypeAdapter(Passage)


@dataclass(frozen=True)
class Hit:
    passage: Passage
    document: str  # its key, as two corpora may use one name
    score: float
    cosine: float | None


def _check_readable(path: Path, index: str) -> None:
    """The libraries report a file that they may not read as one that is broken."""
    if path.exists() and path.suffix != ".lock" and not os.access(path, os.R_OK):
        raise PrecofactError(
            f"this user may not read {path}. Its owner can allow it: chmod -R a+rX {index}"
        )
    if path.is_dir():
        for inner in path.iterdir():
            _check_readable(inner, index)


@contextmanager
def _lockable(words: Path) -> Iterator[str]:
    """tantivy writes a lock even to read. Where we may not, it gets a folder of links."""
    locks = list(words.glob("*.lock"))
    if all(os.access(path, os.W_OK) for path in (words, *locks)):
        yield str(words)
        return
    with tempfile.TemporaryDirectory() as links:
        for file in set(words.iterdir()).difference(locks):
            Path(links, file.name).symlink_to(file)
        yield links


class Index:
    def __init__(self, folder: str) -> None:
        self.manifest = layout.read_manifest(folder := storage.absolute(folder))
        self.files = layout.files_of(folder, self.manifest)
        _check_readable(self.files, folder)
        try:
            with _lockable(self.files / layout.WORDS) as opened:  # a searcher maps its files
                words = tantivy.Index.open(opened)
                words.config_reader("manual")
                self._schema, self._searcher = words.schema, words.searcher()
            self._vectors = Vectors(self.files) if self.manifest.encoder else None
        except (OSError, ValueError, RuntimeError, EOFError) as error:
            raise layout.damaged(folder, error) from None
        self._stored = lru_cache(_KEPT_PASSAGES)(self._read)

    @cached_property
    def stamps(self) -> dict[str, str]:
        """Of each file, as it was when it was read."""
        return storage.read_json(str(self.files / layout.FILES))

    def hits(self, query: str, vector: np.ndarray | None, documents: int, each: int) -> list[Hit]:
        count = max(_CANDIDATES, 2 * documents)
        while True:  # one long document may fill the first candidates
            hits: list[Hit] = []
            taken: dict[str, int] = {}
            candidates = self._candidates(query, vector, count)
            for score, cosine, address in candidates:
                key = (hit := self._hit(address, score, cosine)).document
                if key not in taken and len(taken) == documents:
                    return hits
                taken[key] = taken.get(key, 0) + 1
                if taken[key] <= each:
                    hits.append(hit)
            if len(taken) == documents or len(candidates) < count or count >= _MOST_CANDIDATES:
                return hits
            count *= 4

    def _term(self, field: str, value: str) -> Query:
        return Query.term_query(self._schema, field, value, "freq")

    def _found(self, query: Query, count: int) -> dict[int, tuple[float, tantivy.DocAddress]]:
        hits = self._searcher.search(query, max(1, count), count=False).hits
        ids = self._searcher.fast_field_values("id", [address for _, address in hits])
        return {int(at or 0): hit for at, hit in zip(ids, hits, strict=True)}

    def _candidates(
        self, query: str, vector: np.ndarray | None, count: int
    ) -> list[tuple[float, float | None, tantivy.DocAddress]]:
        any_word = [(Occur.Should, self._term("words", word)) for word in terms(query)]
        found = self._found(Query.boolean_query(any_word), count)
        best = max((score for score, _ in found.values()), default=1.0)
        if self._vectors is None or vector is None:
            scored = {at: (score / best, None, address) for at, (score, address) in found.items()}
            return [scored[at] for at in sorted(scored, key=lambda at: (-scored[at][0], at))]
        if others := [at for at in self._vectors.nearest(vector, count) if at not in found]:
            among = Query.const_score_query(Query.term_set_query(self._schema, "id", others), 0)
            found |= self._found(Query.boolean_query([(Occur.Must, among), *any_word]), count)
        ids = sorted(found)
        cosines = self._vectors.cosines(vector, ids)
        by_words = np.array([found[at][0] / best for at in ids])
        scores = _MEANING_WEIGHT * cosines + (1 - _MEANING_WEIGHT) * by_words
        order = np.argsort(-scores, kind="stable")
        return [(float(scores[i]), float(cosines[i]), found[ids[i]][1]) for i in order]

    def with_term(self, pattern: str, query: str, count: int) -> list[Hit]:
        """By the query's words alone, the best passages that have a term which matches."""
        having = Query.const_score_query(Query.regex_query(self._schema, "words", pattern), 0)
        any_word = [(Occur.Should, self._term("words", word)) for word in terms(query)]
        found = self._found(Query.boolean_query([(Occur.Must, having), *any_word]), count)
        return [self._hit(address, 0.0, None) for score, address in found.values() if score]

    def _hit(self, address: tantivy.DocAddress, score: float, cosine: float | None) -> Hit:
        return Hit(*self._stored(address.segment_ord, address.doc), score, cosine)

    def _read(self, segment: int, number: int) -> tuple[Passage, str]:
        stored = json.loads(self._searcher.doc(tantivy.DocAddress(segment, number))["passage"][0])
        key = stored.pop("document")
        return PASSAGE.validate_python(stored), key

    def rarity(self, term: str) -> float:
        """A word that no passage has is the rarest of all."""
        return math.log(1 + self.manifest.passages / (self._searcher.doc_freq("words", term) + 0.5))

    def ids_of(self, file: str) -> list[int]:
        return list(self._found(self._term("file", file), self._searcher.doc_freq("file", file)))

    def vector_of(self, digest: str) -> bytes | None:
        """Of a passage with the same text, so that it need not be embedded again."""
        found = self._found(self._term("digest", digest), 1)
        return self._vectors.rows[min(found)].tobytes() if found and self._vectors else None
