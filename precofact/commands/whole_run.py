"""`precofact run`: the paper's Figure 1 from labelled rows to a bundle, as one job."""

from dataclasses import dataclass
from typing import Any

from precofact.commands.batch import save_skipped
from precofact.commands.card import model_card
from precofact.commands.ensembling import Searcher, tune_ensemble
from precofact.commands.fitting import Trainer
from precofact.commands.overwriting import models_of, refuse_overwriting
from precofact.commands.predicting import by_position, member_rows, out_of_fold_rows, predict
from precofact.commands.runner import Runner
from precofact.commands.splits import Data
from precofact.commands.training import check_trainable, prepare, store, with_usable_reader
from precofact.commands.verifying import verify_shards
from precofact.io import storage
from precofact.io.rows.reading import RecordReader
from precofact.io.rows.writing import write_rows
from precofact.io.storage.locks import exclusive
from precofact.io.storage.shards import read_shards
from precofact.pipeline.bundle import Bundle, check_replaceable, write_bundle
from precofact.schema import spec
from precofact.schema.records import parse_record
from precofact.training.ensemble.selection import TunedEnsemble, check_enough_claims
from precofact.training.evaluation import plots
from precofact.training.evaluation.joining import Joined
from precofact.training.evaluation.report import write_report
from precofact.training.evaluation.verdict_scores import JointSettings, Scores, score

BUNDLE, TESTED = "bundle, out of fold", "bundle, on test"
_WRITTEN = ("bundle", "work", "validation", "test.jsonl", "ensemble.json")


@dataclass(frozen=True)
class Outcome:
    ensemble: TunedEnsemble
    scores: dict[str, Scores]  # each member's and the bundle's
    validation: dict[str, Any]  # the training scores, by part


def run_pipeline(
    runner: Runner,
    searcher: Searcher,
    recipe: spec.Recipe,
    sources: tuple[str, str | None, str | None],
    output: str,
    files: RecordReader,
) -> Outcome:
    output = storage.absolute(output)
    check_replaceable(f"{output}/bundle")
    train, validation, test = sources
    replaced = ("bundle", "validation", "test.jsonl", "ensemble.json", "report.html")
    refuse_overwriting(
        {f"the run's {name}": f"{output}/{name}" for name in replaced},
        [*sources, *models_of(recipe)],
    )
    files.outputs += [f"{output}/{name}" for name in _WRITTEN]
    data = Data.read(train, validation, files, seed=recipe.seed)
    check_enough_claims(
        len({record.claim for record in data.records["validation"]}), recipe.ensemble
    )
    trainer = Trainer(runner, recipe, f"{output}/work")
    with exclusive(trainer.work):
        test_shards = (
            trainer.store("test", (r.to_row() for r in files.records(test))) if test else []
        )
        save_skipped(files, f"{output}/rows")
        trained = _train_all(trainer, data)

        ensemble, systems = _choose(trainer, searcher, trained, data, output)

        validation_scores = {name: history.scores for name, history in trainer.histories.items()}
        validation_scores["the ensemble"] = ensemble.findings.model_dump(mode="json")
        bundle = Bundle(trained, ensemble, data.described(), validation_scores)
        write_bundle(bundle, f"{output}/bundle", model_card(bundle, recipe))

        if test_shards:
            verdicts = verify_shards(runner, test_shards, bundle, f"{trainer.work}/verdicts")
            write_rows(read_shards(verdicts), f"{output}/test.jsonl")
            tested = by_position(map(parse_record, read_shards(test_shards)), read_shards(verdicts))
            systems |= {TESTED: tested} if tested.pairs else {}
        scores = {name: score(joined, JointSettings()) for name, joined in systems.items()}
        _report(f"{output}/report.html", trainer, systems, scores, ensemble)
    return Outcome(ensemble, scores, bundle.validation)


def _train_all(trainer: Trainer, data: Data) -> spec.Recipe:
    """The recipe with every model trained."""
    recipe = trainer.recipe
    answered = all(
        any(any(record.claim_answer + record.evidence_answer) for record in records)
        for records in data.records.values()
    )
    train_reader = answered and isinstance(recipe.reader, spec.Reader) and recipe.reader.train
    to_train = {
        n: m for n, m in recipe.members.items() if isinstance(m, spec.Trainable) and m.train
    }
    check_trainable(trainer.runner, recipe, [*to_train.values(), *[recipe.reader] * train_reader])

    untrained_reader = None
    if train_reader and isinstance(recipe.reader, spec.Reader):
        trainer.recipe = recipe.with_reader(trainer.fit_reader(data.records))
        untrained_reader = recipe.reader if trainer.histories["reader"].best_step else None
    else:
        trainer.recipe = with_usable_reader(recipe)
    plain = store(trainer, data)
    prepared = prepare(trainer, data, to_train.values(), untrained_reader)
    members = recipe.members | {
        # One that reads only the text need not be trained again when the reader changes.
        name: trainer.fit_member(name, prepared if member.needs_answers else plain)
        for name, member in to_train.items()
    }
    trained = trainer.recipe.model_copy(update={"members": members})
    return trained.model_copy(update={"members": Bundle.untuned(trained).members})


def _choose(
    trainer: Trainer, searcher: Searcher, recipe: spec.Recipe, data: Data, output: str
) -> tuple[TunedEnsemble, dict[str, Joined]]:
    """The ensemble, and each member's and its own predictions beside the gold rows."""
    gold, shards = data.records["validation"], store(trainer, data)["validation"]
    predicted = predict(
        trainer.runner, shards, Bundle.untuned(recipe), f"{trainer.work}/predictions"
    )
    systems = {}
    for name in recipe.members:
        rows = member_rows(predicted, name)
        write_rows(rows, f"{output}/validation/{name}.jsonl")
        systems[name] = by_position(gold, rows)
    selection = tune_ensemble(searcher, systems, recipe.ensemble, recipe.seed, trainer.work)
    storage.write_json(f"{output}/ensemble.json", selection.ensemble.model_dump(mode="json"))
    verdicts = out_of_fold_rows(selection, predicted, recipe)
    return selection.ensemble, systems | {BUNDLE: by_position(gold, verdicts)}


def _report(
    path: str,
    trainer: Trainer,
    systems: dict[str, Joined],
    scores: dict[str, Scores],
    ensemble: TunedEnsemble,
) -> None:
    curves = [
        plots.losses(name, run.losses, {step: m["loss"] for step, m in run.validations.items()})
        for name, run in trainer.histories.items()
    ]
    note = "Scores are on the validation rows, except where they say otherwise."
    write_report(path, systems, scores, note, curves, ensemble)
