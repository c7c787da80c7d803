"""`precofact run`: the paper's Figure 1 from labelled rows to a bundle, as one job."""

from dataclasses import dataclass

from precofact import storage
from precofact.bundle import Bundle, check_replaceable, write_bundle
from precofact.ensemble.selection import TunedEnsemble, check_enough_claims
from precofact.evaluation import plots
from precofact.evaluation.metrics import JointSettings, Scores, score
from precofact.evaluation.report import confident_mistakes, write_report
from precofact.evaluation.rows import Joined
from precofact.files.reading import Reading
from precofact.files.writing import write_rows
from precofact.recipes import schema
from precofact.records import Record
from precofact.storage.locks import exclusive
from precofact.storage.shards import Shard, read_shards
from precofact.workflows.card import model_card
from precofact.workflows.ensembling import Searcher, tune_ensemble
from precofact.workflows.fitting import Workshop, for_each_split
from precofact.workflows.predicting import out_of_fold_rows, pair_up, predict_members
from precofact.workflows.preparing import add_answers
from precofact.workflows.runner import Runner
from precofact.workflows.training import Data, check_trainable, prepare, with_usable_reader
from precofact.workflows.verifying import save_skipped, verify_shards

BUNDLE, TESTED = "bundle, out of fold", "bundle, on test"


@dataclass(frozen=True)
class Outcome:
    ensemble: TunedEnsemble
    scores: dict[str, Scores]  # each member's and the bundle's


def run_pipeline(
    runner: Runner,
    searcher: Searcher,
    recipe: schema.Recipe,
    sources: tuple[str, str, str | None],
    output: str,
    reading: Reading,
) -> Outcome:
    output = storage.absolute(output)
    check_replaceable(f"{output}/bundle")
    train, validation, test = sources
    data = Data.read(train, validation, reading)
    check_enough_claims(
        len({record.claim for record in data.records["validation"]}), recipe.ensemble
    )
    workshop = Workshop(runner, recipe, f"{output}/work")
    with exclusive(workshop.work):
        test_shards = (
            workshop.store("test", (r.to_row() for r in reading.records(test))) if test else []
        )
        save_skipped(reading, f"{output}/rows")
        trained, prepared = _train_all(workshop, data)

        ensemble, systems = _choose(workshop, searcher, trained, prepared, data, output)

        validation_scores = {name: history.best for name, history in workshop.histories.items()}
        validation_scores["the ensemble"] = ensemble.findings.model_dump(mode="json")
        bundle = Bundle(trained, ensemble, data.described(), validation_scores)
        write_bundle(bundle, f"{output}/bundle", model_card(bundle, recipe))

        verdicts = _verify(workshop, bundle, test_shards, systems[BUNDLE])
        if test_shards:
            write_rows(read_shards(verdicts), f"{output}/test.jsonl")
            tested = pair_up(
                map(Record.model_validate, read_shards(test_shards)), read_shards(verdicts)
            )
            systems |= {TESTED: tested} if tested.pairs else {}
        scores = {name: score(joined, JointSettings()) for name, joined in systems.items()}
        _report(f"{output}/report.html", workshop, systems, scores, ensemble)
    return Outcome(ensemble, scores)


def _train_all(workshop: Workshop, data: Data) -> tuple[schema.Recipe, list[Shard]]:
    """The recipe with every model trained, and the validation rows as its members read them."""
    recipe = workshop.recipe
    answered = all(
        any(any(record.claim_answer + record.evidence_answer) for record in records)
        for records in data.records.values()
    )
    train_reader = answered and isinstance(recipe.reader, schema.Reader) and recipe.reader.train
    to_train = {
        n: m for n, m in recipe.members.items() if isinstance(m, schema.Trainable) and m.train
    }
    check_trainable(workshop.runner, recipe, [*to_train.values(), *[recipe.reader] * train_reader])

    if train_reader:
        workshop.recipe = recipe.model_copy(update={"reader": workshop.fit_reader(data.records)})
    else:
        workshop.recipe = with_usable_reader(recipe)
    plain = data.store(workshop)
    prepared = prepare(workshop, plain, recipe.members.values())
    members = recipe.members | {
        # One that reads only the text need not be trained again when the reader changes.
        name: workshop.fit_member(name, prepared if member.needs_answers else plain)
        for name, member in to_train.items()
    }
    trained = workshop.recipe.model_copy(update={"members": members})
    usable = Bundle.untuned(trained).members
    if answered and not any(m.needs_answers for m in members.values()):  # for the report's BLEU
        folder = f"{workshop.work}/answers"
        prepared["validation"] = add_answers(workshop.runner, plain["validation"], trained, folder)
    return trained.model_copy(update={"members": usable}), prepared["validation"]


def _choose(
    workshop: Workshop,
    searcher: Searcher,
    recipe: schema.Recipe,
    validation: list[Shard],
    data: Data,
    output: str,
) -> tuple[TunedEnsemble, dict[str, Joined]]:
    """The ensemble, and each member's and its own predictions beside the gold rows."""
    gold = data.records["validation"]
    predictions = predict_members(workshop, recipe, validation)
    for name, rows in predictions.items():
        write_rows(rows, f"{output}/validation/{name}.jsonl")
    systems = {name: pair_up(gold, rows) for name, rows in predictions.items()}
    selection = tune_ensemble(searcher, systems, recipe.ensemble, recipe.seed, workshop.work)
    storage.write_json(f"{output}/ensemble.json", selection.ensemble.model_dump(mode="json"))
    answers = next(iter(predictions.values()))  # the same for every member
    return selection.ensemble, systems | {
        BUNDLE: pair_up(gold, out_of_fold_rows(selection, answers))
    }


def _verify(
    workshop: Workshop, bundle: Bundle, test: list[Shard], validation: Joined
) -> list[Shard]:
    """Verdicts on the test rows. The same pass gives aspects to the report's mistakes."""
    mistakes = confident_mistakes(validation)
    rows = (gold.model_dump(include={"claim", "evidence", "question"}) for gold, _ in mistakes)
    verdicts = for_each_split(
        {"mistakes": workshop.store("mistakes", rows), "test": test},
        lambda shards: verify_shards(workshop.runner, shards, bundle, f"{workshop.work}/verdicts"),
    )
    for (_, predicted), verdict in zip(mistakes, read_shards(verdicts["mistakes"]), strict=True):
        predicted.aspects = verdict["aspects"]
    return verdicts["test"]


def _report(
    path: str,
    workshop: Workshop,
    systems: dict[str, Joined],
    scores: dict[str, Scores],
    ensemble: TunedEnsemble,
) -> None:
    curves = [
        plots.losses(name, run.losses, {step: m["loss"] for step, m in run.validations.items()})
        for name, run in workshop.histories.items()
    ]
    note = "Scores are on the validation rows, except where they say otherwise."
    write_report(path, systems, scores, note, curves, ensemble)
