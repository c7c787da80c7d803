"""From a file to a file: `precofact verify` and `precofact convert`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from precofact import storage
from precofact.bundle import Bundle
from precofact.errors import PrecofactError
from precofact.files.reading import Reading
from precofact.files.writing import check_output, write_rows
from precofact.progress import log
from precofact.records import Row
from precofact.storage.locks import exclusive
from precofact.storage.shards import Shard, read_shards, write_shards
from precofact.workflows.runner import Runner, Step, Transform, settings_key


def save_skipped(reading: Reading, output: str) -> None:
    path = f"{output.rstrip('/')}.invalid.jsonl"
    if reading.skipped:
        write_rows(reading.skipped, path)
        log.warning("Skipped %d invalid rows; %s has them, and why", len(reading.skipped), path)


@contextmanager
def staged(source: str, output: str, reading: Reading) -> Iterator[tuple[list[Shard], str]]:
    """The checked input as shards, and a folder that outlives a kill but not a finished run."""
    check_output(output)
    work = f"{storage.absolute(output)}.work"
    with exclusive(work):
        try:
            shards = write_shards((r.to_row() for r in reading.records(source)), f"{work}/input")
            save_skipped(reading, output)
            if not shards:
                raise PrecofactError(f"{source} has no valid rows")
            yield shards, f"{work}/output"
        except PrecofactError:
            if not storage.list_names(f"{work}/output"):  # nothing worth going on from
                storage.remove(work)
            raise
    storage.remove(work)


def convert_file(source: str, output: str, reading: Reading) -> None:
    with staged(source, output, reading) as (shards, _):
        write_rows(read_shards(shards), output)


def _verifier(bundle: Bundle, answers: bool, fast: bool) -> Transform:
    from precofact.verifier import Verifier

    verifier = Verifier(bundle, answers=answers, fast=fast)
    return lambda rows: [verdict.to_row() for verdict in verifier.verify_many(rows)]


def verify_shards(
    runner: Runner,
    shards: list[Shard],
    bundle: Bundle,
    folder: str,
    answers: bool = True,
    fast: bool = False,
) -> list[Shard]:
    step = Step(partial(_verifier, bundle, answers, fast))
    key = settings_key(bundle.recipe, bundle.ensemble, answers, fast)
    return runner.map("Verifying", shards, [step], key, folder)


def verify_file(
    runner: Runner,
    source: str,
    output: str,
    bundle: Bundle,
    reading: Reading,
    answers: bool = True,
    fast: bool = False,
) -> Counter[str]:
    """Returns how many rows got each label, need review, or carry a warning."""
    tally: Counter[str] = Counter()

    def counted(row: Row) -> Row:
        tally[row["label"] or "unparsed"] += 1
        tally["to review"] += row["needs_review"]
        tally["with warnings"] += bool(row["warnings"])
        return row

    with staged(source, output, reading) as (shards, folder):
        verdicts = verify_shards(runner, shards, bundle, folder, answers, fast)
        write_rows(map(counted, read_shards(verdicts)), output)
    return tally
