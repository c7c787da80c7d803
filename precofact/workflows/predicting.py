"""The members' predictions on validation rows, in the form that scoring reads."""

from collections.abc import Iterable
from functools import partial

from precofact.ensemble.selection import Selection
from precofact.evaluation.rows import Joined, ScoredRow
from precofact.recipes import schema
from precofact.records import LABELS, Case, Record, Row
from precofact.storage.shards import Shard, read_shards
from precofact.workflows.fitting import Workshop
from precofact.workflows.runner import Step, Transform, settings_key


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


def predict_members(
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


def out_of_fold_rows(selection: Selection, answers: list[Row]) -> list[Row]:
    threshold = selection.ensemble.review_below
    return [
        row | _verdict(probabilities) | {"needs_review": max(probabilities) < threshold}
        for row, probabilities in zip(answers, selection.out_of_fold.tolist(), strict=True)
    ]


def pair_up(gold: Iterable[Record], predicted: Iterable[Row]) -> Joined:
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
