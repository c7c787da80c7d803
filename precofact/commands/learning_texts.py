"""`train`, `calibrate` and `run`, where the rows are whole texts with `supported`."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from precofact.commands.batch import save_skipped
from precofact.commands.calibrating import FEWEST_ROWS
from precofact.commands.card import model_card
from precofact.commands.checking import check_shards
from precofact.commands.fitting import Trainer
from precofact.commands.overwriting import models_of, refuse_overwriting
from precofact.commands.runner import Runner
from precofact.commands.splits import Data, described, linked_groups
from precofact.commands.training import check_trainable
from precofact.io import storage
from precofact.io.rows.reading import RecordReader
from precofact.io.rows.writing import write_rows
from precofact.io.storage.locks import exclusive
from precofact.io.storage.shards import read_shards, write_shards
from precofact.io.storage.work import beside, work_folder
from precofact.language.intake import Text
from precofact.pipeline.bundle import Bundle, check_replaceable, write_bundle
from precofact.pipeline.score import TextScore
from precofact.schema import spec
from precofact.schema.errors import PrecofactError
from precofact.training.ensemble.calibration import assign_folds
from precofact.training.marked_texts import MarkedText, marked_texts
from precofact.training.text_calibration import TextCalibration, calibrate_texts

_FOLDS = 10
Sources = tuple[str, str | None]  # of the rows to train on, and of those to validate on


def train_marker(
    runner: Runner, recipe: spec.Recipe, sources: Sources, output: str, files: RecordReader
) -> Bundle:
    check_replaceable(output)
    files.outputs.append(output)
    data, trainer = _read(sources, files, recipe), Trainer(runner, recipe, beside(output))
    with exclusive(trainer.work):
        save_skipped(files, output)
        bundle = _trained(trainer, data)
        write_bundle(bundle, output, model_card(bundle, recipe))
    return bundle


def calibrate_score(
    runner: Runner,
    bundle: Bundle,
    source: str,
    target_error: float,
    output: str,
    files: RecordReader,
) -> TextCalibration:
    check_replaceable(output)
    files.outputs.append(output)
    _check_enough(texts := list(marked_texts(source, files)), source)
    with work_folder(beside(output)) as work:
        save_skipped(files, output)
        calibrated, found = _calibrated(runner, bundle, texts, target_error, work)
        write_bundle(calibrated, output, model_card(calibrated, bundle.recipe))
    storage.remove(work)
    return found


def run_on_texts(
    runner: Runner,
    recipe: spec.Recipe,
    sources: Sources,
    test: str | None,
    output: str,
    files: RecordReader,
) -> tuple[Bundle, TextCalibration]:
    """Trains the marker, fits the score on the validation rows, and checks the test rows."""
    output = storage.absolute(output)
    check_replaceable(f"{output}/bundle")
    written = {f"the run's {name}": f"{output}/{name}" for name in ("bundle", "test.jsonl")}
    refuse_overwriting(written, [*sources, test, *models_of(recipe)])
    files.outputs += [*written.values(), f"{output}/work"]
    data, trainer = _read(sources, files, recipe), Trainer(runner, recipe, f"{output}/work")
    _check_enough(texts := list(data.records["validation"]), "the validation part")
    with exclusive(trainer.work):
        tested = files.texts(test, Text.model_validate) if test else ()
        shards = trainer.store("test", (text.to_row() for text in tested))
        save_skipped(files, f"{output}/rows")
        error = recipe.ensemble.target_error
        bundle, found = _calibrated(runner, _trained(trainer, data), texts, error, trainer.work)
        write_bundle(bundle, f"{output}/bundle", model_card(bundle, recipe))
        if shards:
            checked = check_shards(runner, shards, bundle, f"{trainer.work}/verdicts")
            write_rows(read_shards(checked), f"{output}/test.jsonl")
    return bundle, found


def _read(sources: Sources, files: RecordReader, recipe: spec.Recipe) -> Data:
    def read(source: str) -> Iterable[MarkedText]:
        return marked_texts(source, files)

    return Data.of(read, *sources, recipe.seed, MarkedText.model_validate)


def _trained(trainer: Trainer, data: Data) -> Bundle:
    recipe = trainer.recipe
    if not recipe.marker:
        raise PrecofactError("the recipe's `marker` is null, so there is none to train")
    check_trainable(trainer.runner, recipe, [recipe.marker])
    rows = {split: (text.to_row() for text in texts) for split, texts in data.records.items()}
    marker = trainer.fit_marker(recipe.marker, {s: trainer.store(s, rows[s]) for s in rows})
    return replace(
        Bundle.untuned(recipe.model_copy(update={"marker": marker})),
        data=data.described(),
        validation={"marker": trainer.histories["marker"].scores},
        text_score=TextScore(members=None),
    )


def _check_enough(texts: list[MarkedText], source: str) -> None:
    if (count := len({text.text for text in texts})) < FEWEST_ROWS:
        raise PrecofactError(
            f"{source} has {count} different texts; calibrating needs {FEWEST_ROWS} at the least"
        )
    if len({text.supported for text in texts}) == 1:
        kind = "supported" if texts[0].supported else "unsupported"
        raise PrecofactError(f"every text of {source} is {kind}; add some of the other kind")


def _calibrated(
    runner: Runner, bundle: Bundle, texts: list[MarkedText], target_error: float, work: str
) -> tuple[Bundle, TextCalibration]:
    shards = write_shards((text.to_row() for text in texts), f"{work}/input")
    checked = read_shards(check_shards(runner, shards, bundle, f"{work}/predictions"))
    scores, supported = [row["score"] for row in checked], np.array([t.supported for t in texts])
    folds = assign_folds(linked_groups(texts, _FOLDS), _FOLDS, bundle.recipe.seed)
    found = calibrate_texts(bundle.text_score, scores, supported, folds, target_error)
    calibrated = replace(
        bundle,
        text_score=found.score,
        data=bundle.data | {"calibration of texts": described(texts)},
        validation=bundle.validation | {"the calibration of texts": found.after},
    )
    return calibrated, found
