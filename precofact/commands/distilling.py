"""`precofact distill`: one small model, trained on a teacher's probabilities."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from statistics import fmean

import numpy as np

from precofact.commands.batch import save_skipped
from precofact.commands.card import model_card
from precofact.commands.fitting import Trainer, for_each_split
from precofact.commands.runner import Runner, settings_key
from precofact.commands.splits import Data
from precofact.commands.steps import steps_of
from precofact.commands.training import check_trainable, choose_member, fit_part, store
from precofact.io.rows.reading import RecordReader
from precofact.io.storage.locks import exclusive
from precofact.io.storage.shards import Shard, read_shards
from precofact.io.storage.spool import Spool
from precofact.io.storage.work import beside
from precofact.pipeline.bundle import Bundle, check_replaceable, write_bundle
from precofact.pipeline.flow import member_stages
from precofact.pipeline.stage import load_stages
from precofact.pipeline.verdict_rows import NO_OPINION, combined_odds
from precofact.schema import spec
from precofact.schema.cases import Case
from precofact.schema.labels import LABELS
from precofact.schema.records import SOFT_LABEL, Record, Row

_TIMED_ROWS = 48


@dataclass(frozen=True)
class Comparison:
    """On the validation rows."""

    rows: int
    agreement: float
    accuracy: dict[str, float]  # on those with a label, if any has one
    rows_a_second: dict[str, float]


def _taught(case: Case, teacher: Bundle) -> Row:
    assert case.record
    odds = combined_odds(case, teacher) or NO_OPINION
    shares = dict(zip(LABELS, odds, strict=True))
    return case.record.to_row() | {"label": LABELS[np.argmax(odds)], SOFT_LABEL: shares}


def _labelled_by(trainer: Trainer, bundle: Bundle, name: str, shards: list[Shard]) -> list[Shard]:
    steps = steps_of(member_stages(bundle), Case.of, partial(_taught, teacher=bundle))
    key = settings_key(bundle.recipe, bundle.ensemble)
    return trainer.runner.map(
        f"Asking the {name}", shards, steps, key, f"{trainer.work}/predictions"
    )


def distill_bundle(
    runner: Runner,
    teacher: Bundle,
    recipe: spec.Recipe,
    member: str | None,
    sources: tuple[str, str | None],
    output: str,
    files: RecordReader,
) -> Comparison:
    check_replaceable(output)
    files.outputs.append(output)
    name = choose_member(recipe, "classifier", member)
    data = Data.of(files.records, *sources, recipe.seed)
    trainer = Trainer(runner, recipe, beside(output))
    with exclusive(trainer.work):
        save_skipped(files, output)
        check_trainable(runner, recipe, [recipe.members[name]])
        given = store(trainer, data)
        taught = for_each_split(given, partial(_labelled_by, trainer, teacher, "teacher"))
        lessons = {
            s: Spool.of(read_shards(found), Record.model_validate) for s, found in taught.items()
        }
        student = Bundle.untuned(fit_part(trainer, Data(lessons), "classifier", name))
        # It has learned the teacher's probabilities, so the same ones mean that it is unsure.
        unsure = {"review_below": teacher.ensemble.review_below}
        student = replace(student, ensemble=student.ensemble.model_copy(update=unsure))
        labelled = {"teacher": taught["validation"]}
        labelled["student"] = _labelled_by(trainer, student, "student", given["validation"])
        compared = _compare(data, labelled, {"teacher": teacher, "student": student})
        scores = {name: trainer.histories[name].scores, "the distillation": vars(compared)}
        student = replace(student, data=data.described(), validation=scores)
        write_bundle(student, output, model_card(student, trainer.recipe))
    return compared


def _compare(
    data: Data, labelled: dict[str, list[Shard]], bundles: dict[str, Bundle]
) -> Comparison:
    def labels(name: str) -> Iterator[str]:
        return (row["label"] for row in read_shards(labelled[name]))

    records = data.records["validation"]
    gold = [record.gold for record in records]
    return Comparison(
        len(gold),
        fmean(a == b for a, b in zip(labels("teacher"), labels("student"), strict=True)),
        {
            name: fmean(a == b for a, b in zip(gold, labels(name), strict=True) if a)
            for name in (bundles if any(gold) else ())
        },
        _speeds(bundles, list(map(Case.of, islice(records, _TIMED_ROWS)))),
    )


def _speeds(bundles: dict[str, Bundle], cases: list[Case]) -> dict[str, float]:
    """In this process. The first pass loads and fills the caches, for both alike."""
    speeds = {}
    for name, bundle in bundles.items():
        advance = load_stages(member_stages(bundle))
        advance(cases)
        started = time.perf_counter()
        advance(cases)
        speeds[name] = len(cases) / (time.perf_counter() - started)
    return speeds
