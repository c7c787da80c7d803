"""Runs the training loop on Ray Train's workers."""

import pickle
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import ray.data
import ray.train
from ray.train.torch import TorchTrainer
from ray.util.queue import Empty, Queue

from precofact import storage
from precofact.cluster.capacity import worker_cpus
from precofact.cluster.data import example_dataset, examples_of
from precofact.errors import PrecofactError
from precofact.training.job import Event, TrainingJob

RESTARTS = 3


def _work(config: dict[str, Any]) -> None:
    import torch

    from precofact.training.loop import fit

    torch.set_num_threads(config["threads"])
    events: Queue = config["events"]
    try:
        fit(
            pickle.loads(config["job"]),
            lambda split: examples_of(ray.train.get_dataset_shard(split)),
            events.put,
        )
    except PrecofactError as error:  # every rank raises it, and a restart would not mend it
        events.put(error)


def fit_on_ray(job: TrainingJob, on_event: Callable[[Event], None]) -> None:
    settings = job.settings
    cpus = worker_cpus(settings)
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    events = Queue(actor_options={"num_cpus": 0, "label_selector": here})
    filesystem, path = storage.locate(f"{job.folder}/ray")
    trainer = TorchTrainer(
        _work,
        # As bytes, so that Ray's controller need not import the task's libraries to pass it on.
        train_loop_config={"job": pickle.dumps(job), "events": events, "threads": cpus},
        scaling_config=ray.train.ScalingConfig(
            num_workers=settings.workers,
            use_gpu=settings.gpu,
            resources_per_worker={"CPU": cpus} | ({"GPU": 1} if settings.gpu else {}),
        ),
        datasets={split: example_dataset(shards) for split, shards in job.shards.items()},
        # Ray's own split would drop rows or leave ranks uneven. Each rank sees the same stream,
        # and the loop takes its own share.
        dataset_config=ray.train.DataConfig(
            datasets_to_split=[], execution_options=ray.data.ExecutionOptions(preserve_order=True)
        ),
        run_config=ray.train.RunConfig(
            name=uuid.uuid4().hex,  # the loop resumes from its own checkpoints
            storage_path=path,
            storage_filesystem=filesystem,
            failure_config=ray.train.FailureConfig(max_failures=RESTARTS),
        ),
    )
    failures: list[Exception] = []

    def run() -> None:
        try:
            trainer.fit()
        except Exception as error:
            failures.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    refusal = None
    while thread.is_alive() or not events.empty():
        with suppress(Empty):
            event = events.get(timeout=0.5)
            if isinstance(event, PrecofactError):
                refusal = event
            else:
                on_event(event)
    events.shutdown()
    storage.remove(f"{job.folder}/ray")
    if refusal:
        raise refusal
    for failure in failures:
        raise PrecofactError(
            f"training failed, and again after each of {RESTARTS} restarts:\n{failure}"
        ) from failure
