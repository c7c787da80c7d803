"""Runs the training loop on Ray Train's workers."""

import pickle
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import ray.train
from ray.train.torch import TorchTrainer
from ray.util.queue import Empty, Queue

from precofact.cluster.capacity import Workers, worker_environment
from precofact.io import storage
from precofact.io.progress import log
from precofact.pipeline.collector import collector_paused
from precofact.schema.errors import PrecofactError
from precofact.training.job import Event, TrainingJob

RESTARTS = 3


def _work(config: dict[str, Any]) -> None:
    with collector_paused():
        from precofact.models.encoders.devices import take_resources
        from precofact.training.engine import failing_together
        from precofact.training.loop import fit

    events: Queue = config["events"]
    job: TrainingJob = pickle.loads(config["job"])
    try:
        with failing_together():
            take_resources(config["threads"], job.settings.gpu)
        fit(job, events.put)
    except PrecofactError as error:  # every rank raises it, and a restart would not mend it
        events.put(error)


def fit_on_ray(job: TrainingJob, workers: Workers, on_event: Callable[[Event], None]) -> None:
    log.info("Training on %s", workers)
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    events = Queue(actor_options={"num_cpus": 0, "label_selector": here})
    filesystem, path = storage.locate(f"{job.folder}/ray")
    trainer = TorchTrainer(
        _work,
        # As bytes, so that Ray's controller need not import the task's libraries to pass it on.
        train_loop_config={"job": pickle.dumps(job), "events": events, "threads": workers.cpus},
        scaling_config=ray.train.ScalingConfig(
            num_workers=workers.count,
            use_gpu=bool(workers.gpus),
            resources_per_worker=workers.resources,
        ),
        run_config=ray.train.RunConfig(
            name=uuid.uuid4().hex,  # the loop resumes from its own checkpoints
            storage_path=path,
            storage_filesystem=filesystem,
            failure_config=ray.train.FailureConfig(max_failures=RESTARTS),
            worker_runtime_env=worker_environment(workers.gpus, shares_cores=False),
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
