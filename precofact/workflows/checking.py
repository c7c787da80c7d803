"""`precofact check`, from a file to a file."""

from collections.abc import Callable

from precofact.bundle import Bundle
from precofact.cases import Case
from precofact.files.reading import RecordReader
from precofact.files.writing import write_rows
from precofact.flow.stages import stages_for
from precofact.records import Row
from precofact.storage.shards import read_shards
from precofact.text_records import CheckedText, TextRecord
from precofact.workflows.batch import sharded_input
from precofact.workflows.runner import Runner, settings_key
from precofact.workflows.steps import steps_of
from precofact.workflows.verifying import index_key


def _checked_row(case: Case) -> Row:
    return case.checked.to_row()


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

    stages = stages_for(bundle, fast=fast, texts=True, index=index)
    steps = steps_of(stages, Case.of_text, _checked_row, TextRecord)
    key = settings_key(bundle.recipe, bundle.ensemble, "texts", fast, *index_key(index))
    with sharded_input(source, output, files) as (shards, folder):
        checked = runner.map("Checking", shards, steps, key, folder)
        write_rows(map(seen, read_shards(checked)), output)
