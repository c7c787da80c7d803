"""`precofact check`, of one text, or from a file to a file."""

from collections.abc import Callable
from pathlib import Path

from precofact.commands.batch import sharded_input
from precofact.commands.runner import Runner, settings_key
from precofact.commands.steps import steps_of
from precofact.commands.verifying import index_key
from precofact.io import storage
from precofact.io.rows.reading import RecordReader
from precofact.io.rows.writing import write_rows
from precofact.io.storage.shards import Shard, read_shards
from precofact.pipeline.bundle import Bundle
from precofact.pipeline.flow import stages_for
from precofact.pipeline.memory import Memory
from precofact.pipeline.stage import load_stages
from precofact.schema.cases import TextCase
from precofact.schema.checked import CheckedText
from precofact.schema.records import Row
from precofact.schema.texts import TextRecord


def _checked_row(case: TextCase) -> Row:
    return case.result.to_row()


def _key(bundle: Bundle, fast: bool, index: str | None) -> str:
    return settings_key(bundle.recipe, bundle.ensemble, bundle.text_score, fast, *index_key(index))


def check_text(record: TextRecord, bundle: Bundle, fast: bool, index: str | None) -> CheckedText:
    """An editor checks, mends and checks again, so each index has a memory of sentences."""
    memory = None
    if index:
        path = storage.cache_folder("sentences") / f"{storage.fingerprint(index)}.json"
        memory = Memory(str(path), storage.fingerprint(_key(bundle, fast, index), _code_stamp()))
    stages = stages_for(bundle, fast=fast, texts=True, index=index, memory=memory)
    [checked] = load_stages(stages)([TextCase(record)])
    return checked.result


def _code_stamp() -> list[int]:
    """Two installs from git may have one version."""
    return sorted(path.stat().st_mtime_ns for path in Path(__file__).parents[1].rglob("*.py"))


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
    return runner.map("Checking", shards, steps, _key(bundle, fast, index), folder)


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
