"""`precofact run`: the paper's Figure 1 from labelled rows to a bundle, as one job."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from precofact import storage
from precofact.bundle import Bundle, check_replaceable, write_bundle
from precofact.ensemble.selection import Selection, TunedEnsemble, check_enough_claims
from precofact.evaluation import plots
from precofact.evaluation.metrics import JointSettings, Scores, score
from precofact.evaluation.report import confident_mistakes, write_report
from precofact.evaluation.rows import Joined, ScoredRow
from precofact.files.reading import Reading
from precofact.files.writing import write_rows
from precofact.recipes import schema
from precofact.records import LABELS, Case, Record, Row
from precofact.storage.locks import exclusive
from precofact.storage.shards import Shard, read_shards
from precofact.workflows.card import model_card
from precofact.workflows.ensembling import Searcher, tune_ensemble
from precofact.workflows.fitting import Workshop, for_each_split
from precofact.workflows.preparing import add_answers
from precofact.workflows.runner import Runner, Step, Transform, settings_key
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

        gold = data.records["validation"]
        predictions = _predict(workshop, trained, prepared)
        systems = {name: _joined(gold, rows) for name, rows in predictions.items()}
        selection = tune_ensemble(searcher, systems, recipe.ensemble, recipe.seed, workshop.work)
        for name, rows in predictions.items():
            write_rows(rows, f"{output}/validation/{name}.jsonl")
        storage.write_json(f"{output}/ensemble.json", selection.ensemble.model_dump(mode="json"))
        systems[BUNDLE] = _joined(gold, _out_of_fold(selection, next(iter(predictions.values()))))
        scores = {name: score(joined, JointSettings()) for name, joined in systems.items()}

        validation_scores = {name: history.best for name, history in workshop.histories.items()}
        validation_scores["the ensemble"] = selection.ensemble.findings.model_dump(mode="json")
        bundle = Bundle(trained, selection.ensemble, data.described(), validation_scores)
        write_bundle(bundle, f"{output}/bundle", model_card(bundle, recipe))

        mistakes = confident_mistakes(systems[BUNDLE])
        to_explain = (
            {"claim": row.claim, "evidence": row.evidence, "question": row.question}
            for row, _ in mistakes
        )
        splits = {"mistakes": workshop.store("mistakes", to_explain), "test": test_shards}
        verdicts = for_each_split(
            splits, lambda s: verify_shards(runner, s, bundle, f"{workshop.work}/verdicts")
        )
        for (_, predicted), verdict in zip(
            mistakes, read_shards(verdicts["mistakes"]), strict=True
        ):
            predicted.aspects = verdict["aspects"]
        if test_shards:
            write_rows(read_shards(verdicts["test"]), f"{output}/test.jsonl")
            if tested := _labelled(test_shards, verdicts["test"]):
                systems[TESTED] = tested
                scores[TESTED] = score(tested, JointSettings())
        _report(f"{output}/report.html", workshop, systems, scores, selection.ensemble)
    return Outcome(selection.ensemble, scores)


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


def _predictor(recipe: schema.Recipe) -> Transform:
    from precofact.models.members import load_member

    members = {name: load_member(m, recipe.features, False) for name, m in recipe.members.items()}

    def predict(rows: list[Row]) -> list[Row]:
        cases = [Case.with_answers_of(Record.model_validate(row)) for row in rows]
        opinions = {name: member(cases) for name, member in members.items()}
        return [
            row | {"opinions": {n: given[index].probabilities for n, given in opinions.items()}}
            for index, row in enumerate(rows)
        ]

    return predict


def _predict(
    workshop: Workshop, recipe: schema.Recipe, shards: list[Shard]
) -> dict[str, list[Row]]:
    """Each member's rows, as `evaluate` and `tune ensemble` read them."""
    step, key = Step(partial(_predictor, recipe)), settings_key(recipe)
    predicted = workshop.runner.map(
        "Predicting", shards, [step], key, f"{workshop.work}/predictions"
    )
    # Gold answers that went through training untouched must not be scored as predictions.
    kept = ["id"] if recipe.train_on_gold_answers else ["id", "claim_answer", "evidence_answer"]
    rows: dict[str, list[Row]] = {name: [] for name in recipe.members}
    for row in read_shards(predicted):
        for name, probabilities in row["opinions"].items():
            rows[name].append({key: row[key] for key in kept} | _verdict(probabilities))
    return rows


def _verdict(probabilities: list[float] | None) -> Row:
    named = dict(zip(LABELS, probabilities, strict=True)) if probabilities else None
    return {"label": named and max(named, key=named.__getitem__), "probabilities": named}


def _out_of_fold(selection: Selection, answers: list[Row]) -> list[Row]:
    threshold = selection.ensemble.review_below
    return [
        row | _verdict(probabilities) | {"needs_review": max(probabilities) < threshold}
        for row, probabilities in zip(answers, selection.out_of_fold.tolist(), strict=True)
    ]


def _joined(gold: Iterable[Record], predicted: Iterable[Row]) -> Joined:
    """By position, so that ids need not be unique. Rows with no gold label are left out."""
    pairs = [
        (
            ScoredRow.model_validate(
                record.model_dump(include=set(Record.model_fields)) | {"label": record.gold}
            ),
            ScoredRow.model_validate(row),
        )
        for record, row in zip(gold, predicted, strict=True)
        if record.gold
    ]
    return Joined(pairs, missing=[], unexpected=[])


def _labelled(records: list[Shard], verdicts: list[Shard]) -> Joined | None:
    joined = _joined(map(Record.model_validate, read_shards(records)), read_shards(verdicts))
    return joined if joined.pairs else None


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
