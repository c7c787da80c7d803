"""`precofact verify`, from a file to a file."""

from collections import Counter

from precofact.commands.batch import sharded_input
from precofact.commands.runner import Runner, settings_key
from precofact.commands.steps import steps_of
from precofact.io.rows.reading import RecordReader
from precofact.io.rows.writing import write_rows
from precofact.io.storage.shards import Shard, read_shards
from precofact.pipeline.bundle import Bundle
from precofact.pipeline.flow import stages_for
from precofact.retrieval.index.layout import read_manifest
from precofact.schema.cases import Case
from precofact.schema.records import Row


def verdict_row(case: Case) -> Row:
    assert case.verdict
    return case.verdict.to_row()


def index_key(index: str | None) -> list[str]:
    """What finished rows depend on, if they were searched for."""
    return [read_manifest(index).generation] if index else []


def verify_shards(
    runner: Runner,
    shards: list[Shard],
    bundle: Bundle,
    folder: str,
    answers: bool = True,
    fast: bool = False,
    index: str | None = None,
) -> list[Shard]:
    stages = stages_for(bundle, answers=answers, fast=fast, index=index)
    steps = steps_of(stages, Case.of, verdict_row)
    key = settings_key(bundle.recipe, bundle.ensemble, answers, fast, *index_key(index))
    return runner.map("Verifying", shards, steps, key, folder)


def verify_file(
    runner: Runner,
    source: str,
    output: str,
    bundle: Bundle,
    files: RecordReader,
    answers: bool = True,
    fast: bool = False,
    index: str | None = None,
) -> Counter[str]:
    """Returns how many rows got each label, need review, or carry a warning."""
    tally: Counter[str] = Counter()

    def counted(row: Row) -> Row:
        tally[row["label"] or "unparsed"] += 1
        tally["to review"] += row["needs_review"]
        tally["with warnings"] += bool(row["warnings"])
        return row

    with sharded_input(source, output, files) as (shards, folder):
        verdicts = verify_shards(runner, shards, bundle, folder, answers, fast, index)
        write_rows(map(counted, read_shards(verdicts)), output)
    return tally
