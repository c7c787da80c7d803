"""The commands that build and search an index, and the one that `--source` makes on the fly."""

import json
import posixpath
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from precofact.cli import options as o
from precofact.schema.errors import PrecofactError

if TYPE_CHECKING:
    from precofact.commands.runner import Runner
    from precofact.io.rows.reading import RecordReader
    from precofact.pipeline.bundle import Bundle

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def index(
    paths: Annotated[list[str], Argument(metavar="PATH...", help=o.SOURCE_HELP)],
    output: o.OutputFolder,
    no_vectors: Annotated[bool, Option("--no-vectors", help="Words alone: far quicker.")] = False,
    encoder: Annotated[str, Option(help="A mean-pooled sentence encoder.")] = DEFAULT_ENCODER,
    use_ray: o.UseRay = False,
    encoding: o.Encoding = o.UTF8,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Index documents, or a corpus. The same command again takes only what has changed."""
    from precofact.commands.indexing import build_index
    from precofact.commands.overwriting import refuse_overwriting
    from precofact.io.rows.reading import INVALID_ROWS

    refuse_overwriting({"-o": output, "--skip-invalid": output.rstrip("/") + INVALID_ROWS}, paths)
    files = o.record_reader(None, None, encoding, skip_invalid)
    with o.runner(use_ray) as runner:
        manifest = build_index(runner, paths, output, None if no_vectors else encoder, files)
    print(f"{output} holds {manifest.passages:,} passages of {manifest.files:,} files")


def search(
    folder: Annotated[str, Option("--index", help="From `precofact index`.")],
    rows: Annotated[str | None, Argument(metavar="[ROWS]", help=o.INPUT_HELP)] = None,
    output: Annotated[str | None, Option("--output", "-o", help="Where ROWS' hits go.")] = None,
    query: Annotated[str | None, Option(help="One query, instead of ROWS.")] = None,
    documents: Annotated[int, Option("-k", min=1, max=1000, help="Documents for each.")] = 10,
    as_json: o.AsJson = False,
    columns: o.Columns = None,
    encoding: o.Encoding = o.UTF8,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Find the documents that best match a query, or each row's claim."""
    from precofact.cli.display import show_hits
    from precofact.commands.overwriting import refuse_overwriting
    from precofact.commands.searching import checked_query, hits_for, search_file
    from precofact.retrieval.index.search import Index

    if rows and output and query is None:
        o.refuse_unused("with -o, whose name sets the format", {"--json": as_json})
        refuse_overwriting({"-o": output}, [rows], [folder])
        files = o.record_reader(columns, None, encoding, skip_invalid)
        search_file(Index(folder), rows, output, documents, files)
    elif query is not None and not (rows or output):
        o.refuse_unused(
            "on one query",
            {"--column": columns, "--encoding": encoding != o.UTF8, "--skip-invalid": skip_invalid},
        )
        try:
            checked_query(query)
        except ValueError as error:
            raise PrecofactError(f"--query {error}") from None
        [hits] = hits_for(Index(folder), [query], documents)
        if as_json:
            print(json.dumps({"query": query, "hits": hits}, ensure_ascii=False))
        else:
            show_hits(hits)
    else:
        raise PrecofactError("give either --query, or ROWS and -o OUT")


def index_for(
    sources: o.Texts,
    folder: str | None,
    bundle: "Bundle",
    runner: "Runner",
    files: "RecordReader",
    own: Sequence[str | None],
    beside: str | None = None,
) -> str | None:
    """The index that `--source` or `--index` means. The run's `own` files are no sources.

    On a cluster it must be `beside` the output, where every node sees it.
    """
    if sources and folder:
        raise PrecofactError("give either --source or --index")
    if not (sources or folder):
        return None

    files.searching = True

    from precofact.commands.indexing import build_index
    from precofact.io import storage
    from precofact.retrieval.index.layout import read_manifest

    if not sources:
        read_manifest(folder := storage.absolute(str(folder)))
        return folder
    encoder = bundle.sentence_encoder
    name = storage.fingerprint(sorted(map(storage.place, sources)), encoder)
    folder = str(storage.cache_folder("indexes") / name)
    if beside:
        folder = f"{posixpath.dirname(storage.absolute(beside))}/.precofact-index-{name}"
    documents = o.record_reader(None, None, files.dialect.encoding, files.skip_invalid)
    documents.outputs = list(filter(None, own))
    build_index(runner, sources, folder, encoder, documents)
    return folder
