"""Runs the stages before the members, and keeps what they find in each record's row."""

from functools import partial

from precofact.commands.batch import sharded_input
from precofact.commands.runner import Runner, settings_key
from precofact.commands.steps import steps_of
from precofact.io.progress import log
from precofact.io.rows.reading import RecordReader
from precofact.io.rows.writing import write_rows
from precofact.io.storage.shards import Shard, read_shards
from precofact.models.features.names import NAMES
from precofact.pipeline.flow import answer_stages, feature_stages
from precofact.schema import spec
from precofact.schema.cases import Case
from precofact.schema.records import Row


def _with_features(case: Case) -> Row:
    assert case.record
    return case.record.to_row() | case.features


def _with_answers(case: Case, compared: bool) -> Row:
    row = _with_features(case) | {
        "question": case.questions,
        "claim_answer": case.claim_answers,
        "evidence_answer": case.evidence_answers,
    }
    return row | {"aspects": [a.model_dump() for a in case.aspects]} if compared else row


def add_answers(
    runner: Runner, shards: list[Shard], recipe: spec.Recipe, compared: bool, folder: str
) -> list[Shard]:
    """The reader's answers take the place of any gold ones."""
    stages = answer_stages(recipe, compared)
    steps = steps_of(stages, Case.of, partial(_with_answers, compared=compared))
    key = settings_key(recipe.reader, recipe.questions, *[recipe.judge] * compared)
    return runner.map("Answering", shards, steps, key, folder)


def add_features(
    runner: Runner, shards: list[Shard], settings: spec.Features, folder: str
) -> list[Shard]:
    steps = steps_of(feature_stages(settings), Case.with_answers_of, _with_features)
    return runner.map("Features", shards, steps, settings_key(settings), folder)


def extract_features(
    runner: Runner, source: str, output: str, settings: spec.Features, files: RecordReader
) -> None:
    """`precofact features`: the id, any label, and the 65 features of the rows as they are."""
    with sharded_input(source, output, files) as (shards, folder):
        log.info("simcse is %s; mpnet is %s", settings.simcse, settings.mpnet)
        rows = read_shards(add_features(runner, shards, settings, folder))
        columns = ["id", "label", *NAMES]
        write_rows(({name: row[name] for name in columns if name in row} for row in rows), output)
