"""What the commands that go from a file to a file share."""

from collections.abc import Iterator
from contextlib import contextmanager

from precofact.io import storage
from precofact.io.progress import log
from precofact.io.rows.reading import INVALID_ROWS, RecordReader
from precofact.io.rows.writing import check_output, write_rows
from precofact.io.storage.shards import Shard, read_shards, write_shards
from precofact.io.storage.work import beside, work_folder
from precofact.language.intake import Text
from precofact.schema.errors import PrecofactError


def save_skipped(files: RecordReader, output: str) -> None:
    """Replaces an earlier run's list, unless that is what this run read."""
    path = output.rstrip("/") + INVALID_ROWS
    if files.skipped and files.has_read(path):
        raise PrecofactError(
            f"--skip-invalid would write over {path}, which this command reads; "
            "choose another output"
        )
    if files.skipped:
        write_rows(files.skipped, path)
        log.warning("Skipped %d invalid rows; %s has them, and why", len(files.skipped), path)
    elif not files.has_read(path) and not storage.is_folder(path):
        storage.remove(path)


@contextmanager
def sharded_input(
    source: str, output: str, files: RecordReader
) -> Iterator[tuple[list[Shard], str]]:
    """The checked input as shards, and a folder that outlives a kill but not a finished run."""
    check_output(output)
    files.outputs.append(output)
    with work_folder(beside(output)) as work:
        try:
            texts = files.dialect.texts
            rows = files.texts(source, Text.model_validate) if texts else files.records(source)
            shards = write_shards((row.to_row() for row in rows), f"{work}/input")
            save_skipped(files, output)
            if files.searching and files.with_evidence:
                own = files.with_evidence
                log.warning("%d rows have their own evidence, so none is sought for them", own)
            if not shards:
                raise PrecofactError(f"{source} has no valid rows")
            yield shards, f"{work}/output"
        except PrecofactError:
            if not storage.list_names(f"{work}/output"):  # nothing worth going on from
                storage.remove(work)
            raise
    storage.remove(work)


def convert_file(source: str, output: str, files: RecordReader) -> None:
    with sharded_input(source, output, files) as (shards, _):
        write_rows(read_shards(shards), output)
