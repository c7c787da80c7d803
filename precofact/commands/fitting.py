"""Stages that train one model: store its examples, then run the loop unless it has finished."""

import random
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from precofact.commands.runner import Runner, Step, settings_key
from precofact.commands.splits import Records
from precofact.io import storage
from precofact.io.progress import log, progress_bar
from precofact.io.storage import fingerprint
from precofact.io.storage.shards import Shard, identity, read_shards, write_shards
from precofact.io.storage.spool import Spool
from precofact.models.features.names import NAMES
from precofact.models.features.scaling import Scaler
from precofact.schema import spec
from precofact.schema.errors import PrecofactError
from precofact.schema.labels import Label
from precofact.schema.records import Row
from precofact.training.job import Event, History, Task, TrainingJob

Splits = dict[str, list[Shard]]

# These decide how a step is computed, not what it computes. A run resumes across them.
_HOW_IT_RUNS = {
    "workers",
    "gpu",
    "zero_stage",
    "offload",
    "micro_batch_tokens",
    "gradient_checkpointing",
    "checkpoint_every",
}


def for_each_split(splits: Splits, stage: Callable[[list[Shard]], list[Shard]]) -> Splits:
    """Runs a stage once over all splits, so that its models load once."""
    results = iter(stage(list(chain(*splits.values()))))
    return {split: [next(results) for _ in shards] for split, shards in splits.items()}


@dataclass
class Trainer:
    """Where one recipe's models are trained."""

    runner: Runner
    recipe: spec.Recipe
    work: str
    on_event: Callable[[Event], None] = lambda _: None
    subfolder: str = "training"
    keep_better: bool = True  # whether the model as it starts competes with the checkpoints
    histories: dict[str, History] = field(default_factory=dict)

    def store(self, split: str, rows: Iterable[Row]) -> list[Shard]:
        if split == "train":  # files are often sorted by label or by source
            spooled = Spool.of(rows, dict)
            order = array("q", range(len(spooled)))
            random.Random(self.recipe.seed).shuffle(order)
            rows = spooled.take(np.array(order, dtype=np.int64))
        return write_shards(rows, f"{self.work}/input")

    def fit_reader(self, records: dict[str, Records], name: str = "reader") -> spec.Reader:
        from precofact.training.tasks.reader import DECODING_CHOICES, ReaderTask, questions_of

        settings = self.recipe.reader
        if not isinstance(settings, spec.Reader):
            raise PrecofactError("a prompted reader cannot be trained")
        splits = {}
        for split, found in records.items():
            questions = Spool.of(chain.from_iterable(map(questions_of, found)), dict)
            lost = sum(question["lost"] for question in questions)
            log.info(
                "%s: %d of %d gold answers could not be found in their text",
                split,
                lost,
                len(questions),
            )
            if lost == len(questions):
                raise PrecofactError(f"the {split} rows have no answers to teach the reader with")
            # Validation keeps them, as a reader is marked on them too.
            kept = (q for q in questions if not (q["lost"] and split == "train"))
            splits[split] = self.store(split, (q | {"training": split == "train"} for q in kept))
        task = ReaderTask(settings)
        model = self._fit(name, task, settings, splits, Step(lambda: task.encode, uses_model=False))
        tuned = {key: self.histories[name].best[key] for key in DECODING_CHOICES}
        return spec.Reader.model_validate(
            settings.model_dump(exclude={"training"}) | tuned | {"model": model}
        )

    def fit_member(self, name: str, splits: Splits) -> spec.Member:
        """The member's settings, now pointing at what was trained."""
        from precofact.models.encoders.adapters import ADAPTER_FILE
        from precofact.training.tasks.classifier import ClassifierTask
        from precofact.training.tasks.fakenet import FakeNetTask

        settings = self.recipe.members[name]
        assert not isinstance(settings, spec.Prompted)
        weights = self._class_weights(settings, splits["train"])
        if isinstance(settings, spec.Classifier):
            classifier = ClassifierTask(settings, weights)
            step = Step(lambda: classifier.encode, uses_model=bool(settings.meaning))
            model = self._fit(name, classifier, settings, splits, step)
            if storage.exists(f"{model}/{ADAPTER_FILE}"):
                learned = self.histories[name].best_step > 0
                return settings.model_copy(update={"adapter": model} if learned else {})
            return settings.model_copy(update={"model": model, "adapter": None})
        scaler = Scaler()
        if settings.use_features:
            features = ([row[name] for name in NAMES] for row in read_shards(splits["train"]))
            scaler = Scaler.fit(settings.scaling, features)
        fakenet = FakeNetTask(settings, weights, scaler)
        model = self._fit(name, fakenet, settings, splits, Step(fakenet.encoder))
        return settings.model_copy(update={"weights": model})

    def fit_marker(self, settings: spec.Marker, splits: Splits) -> spec.Marker:
        from precofact.models.encoders.adapters import ADAPTER_FILE
        from precofact.training.tasks.marker import MarkerTask

        task = MarkerTask(settings)
        step = Step(lambda: task.encode, uses_model=bool(settings.meaning))
        model = self._fit("marker", task, settings, splits, step)
        if self.histories["marker"].best_step == 0:
            return settings
        is_adapter = storage.exists(f"{model}/{ADAPTER_FILE}")
        trained = {"adapter": model} if is_adapter else {"model": model, "adapter": None}
        return settings.model_copy(update=trained | {"heads": model})

    def _class_weights(self, settings: spec.Trainable, shards: list[Shard]) -> dict[Label, float]:
        from precofact.training.tasks.common import class_weights

        if not settings.training_under(self.recipe.training).class_weights:
            return {}
        return class_weights(Label(row["label"]) for row in read_shards(shards))

    def _fit(
        self, name: str, task: Task, settings: spec.Trainable, splits: Splits, encode: Step
    ) -> str:
        training = settings.training_under(self.recipe.training)
        examples_key = settings_key(task.example_settings())
        key = fingerprint(
            settings_key(settings),
            training.model_dump(exclude=_HOW_IT_RUNS),
            self.recipe.seed,
            [identity(shards) for shards in splits.values()],
        )
        folder = f"{self.work}/{self.subfolder}/{name}/{key}"
        if storage.exists(f"{folder}/history.json"):
            log.info("%s: already trained with this recipe and data", name)
        else:
            if set(storage.list_names(f"{self.work}/{self.subfolder}/{name}")) - {key}:
                log.warning(
                    "%s: the recipe or data differ from an earlier run's, which is not resumed",
                    name,
                )
            examples = for_each_split(
                splits,
                lambda shards: self.runner.map(
                    f"Encoding for {name}",
                    shards,
                    [encode],
                    examples_key,
                    f"{self.work}/examples",
                    ".parquet",
                ),
            )
            if cut := sum(sum(shard.column("claim_cut")) for shard in chain(*examples.values())):
                log.warning("%s: %d claims are longer than it reads, and are cut", name, cut)
            count = sum(len(shard.column("length")) for shard in examples["train"])
            job = TrainingJob(task, training, self.recipe.seed, examples, count, folder)
            self._run(name, replace(job, score_start=self.keep_better and task.starts_usable()))
        self.histories[name] = History.model_validate(storage.read_json(f"{folder}/history.json"))
        if self.histories[name].best_step == 0:
            log.warning("%s: training did not beat the model as it started, so that is kept", name)
        return f"{folder}/model"

    def _run(self, name: str, job: TrainingJob) -> None:
        log.info("%s: TensorBoard logs go to %s/tensorboard", name, job.folder)
        with progress_bar(f"Training {name}", job.total_steps, unit="steps") as bar:

            def show(event: Event) -> None:
                if event.loss is not None:
                    bar.set_postfix(loss=f"{event.loss:.3f}", refresh=False)
                bar.update(event.step - bar.n)
                if event.notice:
                    log.warning("%s: %s", name, event.notice)
                if event.validation:
                    scores = ", ".join(
                        f"{key} {value:.4g}" for key, value in event.validation.items()
                    )
                    log.info("%s: validation at step %d: %s", name, event.step, scores)
                self.on_event(event)

            self.runner.fit(job, show)
