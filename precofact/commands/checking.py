"""`precofact check`, from a file to a file."""

from collections.abc import Callable

from precofact.commands.batch import sharded_input
from precofact.commands.runner import Runner, settings_key
from precofact.commands.steps import steps_of
from precofact.commands.verifying import index_key
from precofact.io.rows.reading import RecordReader
from precofact.io.rows.writing import write_rows
from precofact.io.storage.shards import Shard, read_shards
from precofact.pipeline.bundle import Bundle
from precofact.pipeline.flow import stages_for
from precofact.schema.cases import TextCase
from precofact.schema.checked import CheckedText
from precofact.schema.records import Row
from precofact.schema.texts import TextRecord


def _checked_row(case: TextCase) -> Row:
    return case.result.to_row()


def check_shards(
    runner: Runner,
    shards: list[Shard],
    bundle: Bundle,
    folder: str,
    fast: bool = False,
    index: str | None = None,
) -> list[Shard]:
    stages = stages_for(bundle, fast=fast, texts=True, index=index)
    steps = steps_of(stages, TextCase, _checked_row, TextRecord)
    key = settings_key(bundle.recipe, bundle.ensemble, bundle.text_score, fast, *index_key(index))
    return runner.map("Checking", shards, steps, key, folder)


def check_file(
    runner: Runner,
    source: str,
    output: str,
    bundle: Bundle,
    files: RecordReader,
    fast: bool,
    index: str | None,
    on_row: Callable[[CheckedText], None],
) -> None:
    def seen(row: Row) -> Row:
        on_row(CheckedText.model_validate(row))
        return row

    with sharded_input(source, output, files) as (shards, folder):
        checked = check_shards(runner, shards, bundle, folder, fast, index)
        write_rows(map(seen, read_shards(checked)), output)
