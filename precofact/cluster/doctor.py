"""`precofact doctor --ray`: the same checks on every node."""

import uuid
from typing import Any

import ray
from ray.exceptions import RayError

from precofact.cluster.capacity import Capacity
from precofact.commands.doctor import Finding, examine
from precofact.io import storage

_SECONDS = 300


def examine_nodes(
    capacity: Capacity, model: str | None, folder: str | None
) -> dict[str, list[Finding]]:
    capacity.for_models()  # a cluster that scales from zero has no worker to examine yet
    mark = folder and f"{folder}/.{uuid.uuid4().hex}"
    if mark:
        storage.write_text(mark, "")
    try:
        started = {
            f"{node['NodeManagerHostname']} ({node['NodeID'][:8]})": _on(node).remote(
                model, folder, mark
            )
            for node in ray.nodes()
            if node["Alive"]
        }
        return {name: _findings(task) for name, task in started.items()}
    finally:
        if mark:
            storage.remove(mark)


def _on(node: dict[str, Any]) -> Any:
    gpus = 0.01 * ("GPU" in node["Resources"])
    return ray.remote(
        num_cpus=0,
        num_gpus=gpus,
        max_calls=1,  # the step leaves a process group behind
        label_selector={"ray.io/node-id": node["NodeID"]},
    )(examine)


def _findings(task: ray.ObjectRef) -> list[Finding]:
    try:
        return ray.get(task, timeout=_SECONDS)
    except RayError as error:  # precofact may not be installed there, or its GPUs all be taken
        return [Finding("start", "fault", str(error).strip().splitlines()[-1])]
