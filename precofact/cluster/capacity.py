"""What the cluster has, or could get by scaling up."""

from dataclasses import dataclass

import ray
from ray._private.state import state

from precofact.errors import PrecofactError
from precofact.recipes import schema

# For processes that share cores, on which OpenMP's idle threads would spin.
SHARING_CORES = {"env_vars": {"OMP_WAIT_POLICY": "PASSIVE"}}
_UNLIMITED_NODES = 1000
_MOST_THREADS = 8  # past this, more processes beat more threads


@dataclass(frozen=True)
class Node:
    cpus: int
    gpus: int


def possible_nodes() -> list[Node]:
    def node(resources: dict[str, float]) -> Node:
        return Node(int(resources.get("CPU", 0)), int(resources.get("GPU", 0)))

    alive = [node(found["Resources"]) for found in ray.nodes() if found["Alive"]]
    config = state.get_cluster_config()  # only an autoscaler publishes one
    planned = [
        node(dict(group.resources))
        for group in (config.node_group_configs if config else ())
        for _ in range(_UNLIMITED_NODES if group.max_count < 0 else group.max_count)
    ]
    nodes = max(alive, planned, key=lambda found: sum(n.cpus + n.gpus for n in found))
    if not any(found.cpus for found in nodes):
        raise PrecofactError("this Ray cluster has no node with CPUs to work on")
    return [found for found in nodes if found.cpus]


@dataclass(frozen=True)
class Slots:
    """How many model processes fit, and what each one takes."""

    count: int
    cpus: int
    gpus: int


def model_slots() -> Slots:
    nodes = possible_nodes()
    if with_gpus := [node for node in nodes if node.gpus]:
        cpus = max(1, min(4, *(node.cpus // node.gpus for node in with_gpus)))
        return Slots(sum(min(node.gpus, node.cpus // cpus) for node in with_gpus), cpus, 1)
    cpus = min(4, *(node.cpus for node in nodes))
    return Slots(sum(node.cpus // cpus for node in nodes), cpus, 0)


def worker_cpus(training: schema.Training) -> int:
    """The most CPUs that every training worker can have at once."""
    nodes = possible_nodes()
    for cpus in range(4 if training.gpu else _MOST_THREADS, 0, -1):
        fitting = (
            min(node.cpus // cpus, node.gpus) if training.gpu else node.cpus // cpus
            for node in nodes
        )
        if sum(fitting) >= training.workers:
            return cpus
    needs = "one CPU and one GPU" if training.gpu else "one CPU"
    raise PrecofactError(
        f"training asks for {training.workers} worker(s) with {needs} each, but this cluster can "
        f"have at most {sum(n.cpus for n in nodes)} CPUs and {sum(n.gpus for n in nodes)} GPUs. "
        "Lower training.workers, or use --set training.gpu=false or the recipe `small`"
    )
