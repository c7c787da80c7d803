"""`precofact train`: one model, written as a bundle."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from precofact import storage
from precofact.bundle import Bundle, check_replaceable, write_bundle
from precofact.errors import PrecofactError
from precofact.files.reading import Reading
from precofact.files.squad import read_answered
from precofact.progress import log
from precofact.recipes import schema
from precofact.recipes.schema import Part
from precofact.records import Record, Row
from precofact.storage import fingerprint
from precofact.storage.locks import exclusive
from precofact.workflows.card import model_card
from precofact.workflows.fitting import Splits, Workshop, for_each_split
from precofact.workflows.preparing import add_answers, add_features
from precofact.workflows.runner import Runner
from precofact.workflows.verifying import save_skipped


@dataclass(frozen=True)
class Data:
    """The train and validation records, checked and in memory."""

    records: dict[str, list[Record]]

    @classmethod
    def read(cls, train: str, validation: str, reading: Reading, labelled: bool = True) -> "Data":
        records = {}
        for split, source in (("train", train), ("validation", validation)):
            found = reading.records(source, True) if labelled else read_answered(source, reading)
            records[split] = list(found)
            if not records[split]:
                raise PrecofactError(f"{source} has no valid rows")
        data = cls(records)
        if any(data.overlap):
            log.warning(
                "Of %d validation rows, %d are training rows too; %d share a claim with one, and "
                "%d their evidence. Scores on them will flatter the model",
                len(records["validation"]),
                *data.overlap,
            )
        return data

    @cached_property
    def overlap(self) -> list[int]:
        keys: list[Callable[[Record], Any]] = [
            lambda record: (record.claim, record.documents),
            lambda record: record.claim,
            lambda record: record.documents,
        ]
        seen = [set(map(key, self.records["train"])) for key in keys]
        validation = self.records["validation"]
        return [
            sum(key(r) in known for r in validation) for key, known in zip(keys, seen, strict=True)
        ]

    def described(self) -> dict[str, Any]:
        described: dict[str, Any] = {
            split: {
                "rows": len(found),
                "fingerprint": fingerprint(*(fingerprint(r.to_row()) for r in found)),
            }
            for split, found in self.records.items()
        }
        described["validation"]["also_in_train"] = self.overlap[0]
        return described

    def store(self, workshop: Workshop) -> Splits:
        def row(record: Record) -> Row:
            # Other columns have no bearing on training, so changing one must not restart it.
            fields = record.model_dump(mode="json", include=set(Record.model_fields))
            return fields | {"label": record.gold}

        return {
            split: workshop.store(split, map(row, found)) for split, found in self.records.items()
        }


def prepare(workshop: Workshop, splits: Splits, members: Iterable[schema.Member]) -> Splits:
    """Adds the answers and the features, if any of `members` reads them."""
    runner, recipe, work = workshop.runner, workshop.recipe, workshop.work
    members = list(members)
    if any(member.needs_answers for member in members) and not recipe.train_on_gold_answers:
        splits = for_each_split(splits, lambda s: add_answers(runner, s, recipe, f"{work}/answers"))
    if any(isinstance(member, schema.FakeNet) and member.use_features for member in members):
        splits = for_each_split(
            splits, lambda s: add_features(runner, s, recipe.features, f"{work}/features")
        )
    return splits


def with_usable_reader(recipe: schema.Recipe) -> schema.Recipe:
    """A reader that is only a starting point for training cannot answer yet."""
    from precofact.encoders.tokens import tokenizer_for

    if not isinstance(recipe.reader, schema.Reader):
        return recipe
    architectures = tokenizer_for(recipe.reader.model).config.architectures or []
    if any(name.endswith("ForQuestionAnswering") for name in architectures):
        return recipe
    default = schema.Reader(always_answer=recipe.reader.always_answer)
    log.warning(
        "The reader %s has not been trained to answer, so %s answers in its place",
        recipe.reader.model,
        default.model,
    )
    return recipe.model_copy(update={"reader": default})


def choose_member(recipe: schema.Recipe, part: Part, name: str | None) -> str:
    names = [n for n, member in recipe.members.items() if member.kind == part]
    if not names or (name and name not in names):
        wanted = f"{part} named {name}" if name else part
        raise PrecofactError(
            f"the recipe has no {wanted}; its members: {', '.join(recipe.members)}"
        )
    if not name and len(names) > 1:
        log.info("Training %s; choose another of %s with --member", names[0], ", ".join(names))
    return name or names[0]


def check_trainable(runner: Runner, recipe: schema.Recipe, parts: Iterable[Any]) -> None:
    for part in parts:
        if isinstance(part, schema.Trainable):
            try:
                training = part.training_under(recipe.training)
            except ValueError:
                raise PrecofactError("training.offload needs zero_stage 1, 2 or 3") from None
            runner.check(training)


def fit_part(workshop: Workshop, data: Data, part: Part, name: str | None) -> schema.Recipe:
    """A recipe that verifies with the newly trained model."""
    recipe = workshop.recipe
    if part == "reader":
        check_trainable(workshop.runner, recipe, [recipe.reader])
        # The recipe's own members may be waiting for training; its judge never is.
        member = schema.Recipe().members["text"].model_copy(update={"model": recipe.judge.model})
        reader = workshop.fit_reader(data.records)
        return recipe.model_copy(update={"reader": reader, "members": {"text": member}})
    name = choose_member(recipe, part, name)
    check_trainable(workshop.runner, recipe, [recipe.members[name]])
    workshop.recipe = recipe = with_usable_reader(recipe)
    splits = prepare(workshop, data.store(workshop), [recipe.members[name]])
    return recipe.model_copy(update={"members": {name: workshop.fit_member(name, splits)}})


def train_bundle(
    runner: Runner,
    part: Part,
    name: str | None,
    recipe: schema.Recipe,
    sources: tuple[str, str],
    output: str,
    reading: Reading,
) -> Bundle:
    check_replaceable(output)
    data = Data.read(*sources, reading, labelled=part != "reader")
    workshop = Workshop(runner, recipe, f"{storage.absolute(output)}.work")
    with exclusive(workshop.work):
        save_skipped(reading, output)
        trained = fit_part(workshop, data, part, name)
        scores = {name: history.best for name, history in workshop.histories.items()}
        bundle = replace(Bundle.untuned(trained), data=data.described(), validation=scores)
        write_bundle(bundle, output, model_card(bundle, workshop.recipe))
    return bundle
