"""`precofact train`: one model, written as a bundle."""

from collections.abc import Iterable
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from precofact.commands.batch import save_skipped
from precofact.commands.card import model_card
from precofact.commands.fitting import Splits, Trainer, for_each_split
from precofact.commands.preparing import add_answers, add_features
from precofact.commands.runner import Runner
from precofact.commands.splits import Data, linked_groups, training_row
from precofact.io.progress import log
from precofact.io.rows.reading import RecordReader
from precofact.io.storage.locks import exclusive
from precofact.io.storage.shards import Shard, read_shards
from precofact.io.storage.work import beside
from precofact.pipeline.bundle import Bundle, check_replaceable, write_bundle
from precofact.pipeline.flow import needs_comparisons, needs_features
from precofact.schema import spec
from precofact.schema.errors import PrecofactError
from precofact.schema.spec import Part
from precofact.training.ensemble.calibration import assign_folds


def store(trainer: Trainer, data: Data) -> Splits:
    return {
        split: trainer.store(split, map(training_row, found))
        for split, found in data.records.items()
    }


def prepare(
    trainer: Trainer,
    data: Data,
    members: Iterable[spec.Member],
    untrained_reader: spec.Reader | None = None,
) -> Splits:
    """The rows with the answers and the features, if any of `members` reads them.

    `untrained_reader` is where the recipe's reader started, if it has learned from these rows.
    """
    runner, recipe, work = trainer.runner, trainer.recipe, trainer.work
    members, splits = list(members), store(trainer, data)
    compared = needs_comparisons(members)
    if compared and recipe.train_on_gold_answers:
        raise PrecofactError("the layout `compared` needs the reader's answers, not gold ones")

    def answered(shards: list[Shard]) -> list[Shard]:
        return add_answers(runner, shards, recipe, compared, f"{work}/answers")

    if any(member.needs_answers for member in members) and not recipe.train_on_gold_answers:
        if untrained_reader:
            splits = {
                "train": _answered_out_of_sample(trainer, data, untrained_reader, compared),
                "validation": answered(splits["validation"]),
            }
        else:
            splits = for_each_split(splits, answered)
    if needs_features(members):
        splits = for_each_split(
            splits, lambda s: add_features(runner, s, recipe.features, f"{work}/features")
        )
    return splits


def _answered_out_of_sample(
    trainer: Trainer, data: Data, reader: spec.Reader, compared: bool
) -> list[Shard]:
    """Each half of the training rows, answered by a reader that learned from the other half.

    On rows that it has learned from, a reader answers better than it ever will again.
    """
    records, recipe = data.records["train"], trainer.recipe
    second = assign_folds(linked_groups(records, 2), 2, recipe.seed) == 1
    halves = records.take(~second), records.take(second)
    shards = []
    for number, (own, other) in enumerate([halves, halves[::-1]], 1):
        helper = replace(trainer, recipe=recipe.model_copy(update={"reader": reader}), histories={})
        if any(any(record.claim_answer + record.evidence_answer) for record in other):
            fitted = helper.fit_reader(data.records | {"train": other}, f"reader-half-{number}")
            helper.recipe = recipe.model_copy(update={"reader": fitted})
        rows = trainer.store("half", map(training_row, own))
        shards += add_answers(
            trainer.runner,
            rows,
            with_usable_reader(helper.recipe),
            compared,
            f"{trainer.work}/answers",
        )
    return trainer.store("train", read_shards(shards))


def with_usable_reader(recipe: spec.Recipe) -> spec.Recipe:
    """A reader that is only a starting point for training cannot answer yet."""
    from precofact.models.aspects.reader import can_answer

    if not isinstance(recipe.reader, spec.Reader) or can_answer(recipe.reader):
        return recipe
    default = spec.Reader(always_answer=recipe.reader.always_answer)
    log.warning(
        "The reader %s has not been trained to answer, so %s answers in its place",
        recipe.reader.model,
        default.model,
    )
    return recipe.model_copy(update={"reader": default})


def choose_member(recipe: spec.Recipe, part: Part, name: str | None) -> str:
    names = [n for n, member in recipe.members.items() if member.kind == part]
    if not names or (name and name not in names):
        wanted = f"{part} named {name}" if name else part
        raise PrecofactError(
            f"the recipe has no {wanted}; its members: {', '.join(recipe.members)}"
        )
    if not name and len(names) > 1:
        log.info("Training %s; choose another of %s with --member", names[0], ", ".join(names))
    return name or names[0]


def check_trainable(runner: Runner, recipe: spec.Recipe, parts: Iterable[Any]) -> None:
    if not find_spec("deepspeed"):
        raise PrecofactError(
            "training needs DeepSpeed, which is not installed. On Windows, use WSL"
        )
    for part in parts:
        if isinstance(part, spec.Trainable):
            try:
                training = part.training_under(recipe.training)
            except ValueError:
                raise PrecofactError("training.offload needs zero_stage 1, 2 or 3") from None
            runner.check(training)


def judge_as_member(recipe: spec.Recipe) -> spec.Member:
    """The recipe's own members may be waiting for training; its judge never is."""
    judge = recipe.judge.model_dump(include={"model", "adapter", "glosses"})
    for member in recipe.members.values():
        if not member.needs_answers and member.model_dump(include=set(judge)) == judge:
            return member
    policy = {"policy": "context"} if recipe.judge.glosses else {}
    return spec.Recipe().members["text"].model_copy(update=judge | policy)


def fit_part(trainer: Trainer, data: Data, part: Part, name: str | None) -> spec.Recipe:
    """A recipe that verifies with the newly trained model."""
    recipe = trainer.recipe
    if part == "reader":
        check_trainable(trainer.runner, recipe, [recipe.reader])
        reader = trainer.fit_reader(data.records)
        members = {"text": judge_as_member(recipe)}
        return recipe.with_reader(reader).model_copy(update={"members": members})
    name = choose_member(recipe, part, name)
    check_trainable(trainer.runner, recipe, [recipe.members[name]])
    trainer.recipe = recipe = with_usable_reader(recipe)
    splits = prepare(trainer, data, [recipe.members[name]])
    return recipe.model_copy(update={"members": {name: trainer.fit_member(name, splits)}})


def train_bundle(
    runner: Runner,
    part: Part,
    name: str | None,
    recipe: spec.Recipe,
    sources: tuple[str, str | None],
    output: str,
    files: RecordReader,
) -> Bundle:
    check_replaceable(output)
    files.outputs.append(output)
    data = Data.read(*sources, files, part != "reader", recipe.seed)
    trainer = Trainer(runner, recipe, beside(output))
    with exclusive(trainer.work):
        save_skipped(files, output)
        trained = fit_part(trainer, data, part, name)
        scores = {name: history.scores for name, history in trainer.histories.items()}
        bundle = replace(Bundle.untuned(trained), data=data.described(), validation=scores)
        write_bundle(bundle, output, model_card(bundle, trainer.recipe))
    return bundle
