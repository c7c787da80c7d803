"""`precofact search`."""

from collections.abc import Sequence

from precofact.commands.batch import save_skipped
from precofact.io.rows.reading import RecordReader
from precofact.io.rows.writing import check_output, chunked, write_rows
from precofact.pipeline import finding
from precofact.retrieval.index.search import Hit, Index
from precofact.schema.records import MAX_CLAIM_CHARACTERS, Row, check_texts

_QUERY_KEYS = ("claim", "query", "question", "text")
_BATCH = 256


def checked_query(query: object) -> str:
    check_texts([query], MAX_CLAIM_CHARACTERS, "text")
    if not str(query).strip():
        raise ValueError("is empty")
    return str(query)


def _hit(hit: Hit) -> Row:
    text, provenance = hit.passage.text, hit.passage.provenance
    place = provenance.place_of(text, 0, len(text))
    return {"source": provenance.source, "place": place, "text": text, "score": hit.score}


def hits_for(index: Index, queries: Sequence[str], documents: int) -> list[list[Row]]:
    return [list(map(_hit, hits)) for hits in finding.search(index, queries, documents)]


def search_file(
    index: Index, source: str, output: str, documents: int, files: RecordReader
) -> None:
    def parse(row: Row) -> tuple[Row, str]:
        key = next((key for key in _QUERY_KEYS if key in row), None)
        try:
            if key is None:
                raise ValueError("is missing")
            return row, checked_query(row[key])
        except ValueError as error:
            raise ValueError(f"field '{key or 'claim'}': {error}") from None

    check_output(output)
    files.outputs.append(output)
    rows = (
        row | {"hits": hits}
        for batch in chunked(files.rows(source, parse, required=["claim"]), _BATCH)
        for (row, _), hits in zip(
            batch, hits_for(index, [query for _, query in batch], documents), strict=True
        )
    )
    write_rows(rows, output)
    save_skipped(files, output)
