"""The members' predictions on labelled rows, in the form that scoring reads."""

from collections.abc import Iterable

from precofact.commands.runner import Runner, settings_key
from precofact.commands.steps import steps_of
from precofact.io.storage.shards import Shard, read_shards
from precofact.pipeline.bundle import Bundle
from precofact.pipeline.flow import stages_for
from precofact.pipeline.review import with_odds
from precofact.schema import spec
from precofact.schema.cases import Case
from precofact.schema.labels import LABELS
from precofact.schema.records import Record, Row
from precofact.training.ensemble.selection import Selection
from precofact.training.evaluation.joining import Joined, ScoredRow

_KEPT = {"id", "claim_answer", "evidence_answer", "aspects", "review_reasons"}


def _opinions(case: Case) -> Row:
    assert case.verdict
    opinions = {name: opinion.probabilities for name, opinion in case.opinions.items()}
    return case.verdict.model_dump(mode="json", include=_KEPT) | {"opinions": opinions}


def predict(
    runner: Runner, shards: list[Shard], bundle: Bundle, folder: str, answers: bool = True
) -> list[Row]:
    """For each record, what the flow found, with each member's own probabilities."""
    steps = steps_of(stages_for(bundle, answers=answers), Case.of, _opinions)
    key = settings_key(bundle.recipe, list(bundle.members), answers)
    return list(read_shards(runner.map("Predicting", shards, steps, key, folder)))


def member_rows(predicted: list[Row], name: str) -> list[Row]:
    """As `evaluate` and `tune ensemble` read them."""
    return [
        {key: row[key] for key in ("id", "claim_answer", "evidence_answer")}
        | _verdict(row["opinions"][name])
        for row in predicted
    ]


def _verdict(probabilities: list[float] | None) -> Row:
    named = dict(zip(LABELS, probabilities, strict=True)) if probabilities else None
    return {"label": named and max(named, key=named.__getitem__), "probabilities": named}


def out_of_fold_rows(selection: Selection, predicted: list[Row], recipe: spec.Recipe) -> list[Row]:
    """Each row's verdict under an ensemble that was chosen without it."""
    rows = []
    for row, odds, below in zip(
        predicted, selection.out_of_fold.tolist(), selection.review_below, strict=True
    ):
        statuses = [aspect["status"] for aspect in row["aspects"]]
        reasons = with_odds(row["review_reasons"], statuses, odds, below, recipe.review_on)
        rows.append(row | _verdict(odds) | {"needs_review": bool(reasons)})
    return rows


def by_position(gold: Iterable[Record], predicted: Iterable[Row]) -> Joined:
    """So that ids need not be unique. Rows with no gold label are left out."""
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
