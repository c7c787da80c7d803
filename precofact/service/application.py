"""Builds the Serve application. Every way of starting the service calls `build`."""

from typing import Any

from pydantic import ValidationError
from ray import serve
from ray.serve.config import BackpressureConfig

from precofact.cluster.capacity import Capacity, Workers, worker_environment
from precofact.schema.errors import PrecofactError, describe
from precofact.service import access
from precofact.service.ingress import Ingress
from precofact.service.plan import Plan
from precofact.service.replica import Replica
from precofact.service.settings import ServiceSettings

_ROLLOUT = {"max_surge_percent": 100}  # old replicas serve until their replacements are ready
_SPARE_REQUESTS = 64  # for health checks and refusals, beside the admitted work
_UPLOADS = 2048  # one that has stalled costs next to nothing until it is timed out


def _deployment(
    name: str, plan: Plan, settings: ServiceSettings, workers: Workers, most: int
) -> serve.Application:
    scaling = settings.scaling_of(name)

    def reserved(given: float | None, whole: int) -> float:
        # By default all deployments fit one worker twice over, which a rollout needs.
        return 50 * whole // len(plan.deployments()) / 100 if given is None else given

    gpus = reserved(scaling.gpus, workers.gpus)
    most = scaling.max_replicas or most * (2 if gpus else 1)  # so it takes two to fill a GPU
    return serve.deployment(
        Replica,
        name=name,
        ray_actor_options={
            "num_cpus": reserved(scaling.cpus, workers.cpus),
            "num_gpus": gpus,
            "runtime_env": worker_environment(gpus, shares_cores=True),
        },
        autoscaling_config={
            "min_replicas": scaling.min_replicas,
            "max_replicas": max(most, scaling.min_replicas),
            "target_ongoing_requests": scaling.target_records,
            "upscale_delay_s": scaling.upscale_delay_seconds,
            "downscale_delay_s": scaling.downscale_delay_seconds,
            "look_back_period_s": 12,
        },
        # The ingress bounds the queue. A lower cap here would only cap the batches.
        max_ongoing_requests=2 * settings.max_pending_records + _SPARE_REQUESTS,
        graceful_shutdown_timeout_s=settings.deadline_seconds,
        logging_config={"enable_access_log": False},
        **_ROLLOUT,
    ).bind(name, plan, scaling.threads or workers.cpus, bool(gpus))


def build(args: dict[str, Any]) -> serve.Application:
    try:
        settings = ServiceSettings(**args)
    except ValidationError as error:
        raise PrecofactError(f"the service's args: {describe(error)}") from None
    plan = Plan.of(settings)
    names = plan.deployments()
    for name in settings.deployments.keys() - {
        "Reader",
        "Conflicts",
        *names,
        *plan.bundle.recipe.members,
    }:
        raise PrecofactError(f"deployments.{name} is none of this bundle's: {', '.join(names)}")
    capacity = Capacity.from_environment()
    workers = capacity.for_models()
    deployments = {
        name: _deployment(name, plan, settings, workers, capacity.most(workers)) for name in names
    }
    return serve.deployment(
        Ingress,
        name="Ingress",
        num_replicas=settings.ingress_replicas,
        ray_actor_options={"num_cpus": 0},
        max_ongoing_requests=2 * settings.max_pending_records + _UPLOADS,
        max_queued_requests=_SPARE_REQUESTS,
        backpressure_config=BackpressureConfig(status_code=429, retry_after_s=2),
        graceful_shutdown_timeout_s=settings.deadline_seconds,
        **_ROLLOUT,
    ).bind(plan, settings, access.key_digest(), deployments)
