"""Stages that add to a record's row: its predicted answers, and its features."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from precofact.features.names import NAMES
from precofact.files.reading import Reading
from precofact.files.writing import write_rows
from precofact.progress import log
from precofact.recipes import schema
from precofact.records import Case, Record, Row
from precofact.storage.shards import Shard, read_shards
from precofact.workflows.runner import Runner, Step, Transform, settings_key
from precofact.workflows.verifying import staged


def _adding(
    compute: Callable[[Sequence[Case]], Sequence[dict[str, Any]]],
    case_of: Callable[[Record], Case] = Case.with_answers_of,
) -> Transform:
    def transform(rows: list[Row]) -> list[Row]:
        added = compute([case_of(Record.model_validate(row)) for row in rows])
        return [row | fields for row, fields in zip(rows, added, strict=True)]

    return transform


def _answering(recipe: schema.Recipe) -> Transform:
    from precofact.answering.explainer import Explainer

    explainer = Explainer(recipe, fast=False)

    def answers(cases: Sequence[Case]) -> list[Row]:
        return [
            {
                "question": c.questions,
                "claim_answer": c.claim_answers,
                "evidence_answer": c.evidence_answers,
            }
            for c in explainer.answer(cases)
        ]

    return _adding(answers, Case.of)


def _lexical() -> Transform:
    from precofact.features.lexical import lexical_features

    return _adding(lambda cases: list(map(lexical_features, cases)))


def _semantic(settings: schema.Features) -> Transform:
    from precofact.features.semantic import SemanticFeatures

    return _adding(SemanticFeatures(settings))


def add_answers(
    runner: Runner, shards: list[Shard], recipe: schema.Recipe, folder: str
) -> list[Shard]:
    """The reader's answers take the place of any gold ones."""
    key = settings_key(recipe.reader, recipe.questions)
    return runner.map("Answering", shards, [Step(partial(_answering, recipe))], key, folder)


def add_features(
    runner: Runner, shards: list[Shard], settings: schema.Features, folder: str
) -> list[Shard]:
    steps = [Step(_lexical, uses_model=False), Step(partial(_semantic, settings))]
    return runner.map("Features", shards, steps, settings_key(settings), folder)


def extract_features(
    runner: Runner, source: str, output: str, settings: schema.Features, reading: Reading
) -> None:
    """`precofact features`: the id, any label, and the 65 features of the rows as they are."""
    with staged(source, output, reading) as (shards, folder):
        log.info("simcse is %s; mpnet is %s", settings.simcse, settings.mpnet)
        rows = read_shards(add_features(runner, shards, settings, folder))
        columns = ["id", "label", *NAMES]
        write_rows(({name: row[name] for name in columns if name in row} for row in rows), output)
