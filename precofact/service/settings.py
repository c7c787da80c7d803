"""The application's arguments: `args` in a Serve config, or the flags of `precofact serve`."""

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from precofact.schema.spec import Settings

MAX_BODY_BYTES = 8 * 2**20
MAX_BATCH_RECORDS = 64


class Scaling(Settings):
    """For one deployment. What is left out is worked out from the cluster's nodes."""

    cpus: NonNegativeFloat | None = None  # reserved for each replica
    gpus: NonNegativeFloat | None = None
    threads: PositiveInt | None = None
    min_replicas: PositiveInt = 1
    max_replicas: PositiveInt | None = None
    target_records: PositiveFloat = 16  # in flight for each replica
    upscale_delay_seconds: NonNegativeFloat = 15
    downscale_delay_seconds: NonNegativeFloat = 300


class ServiceSettings(Settings):
    model: str | None = None
    overrides: list[str] = []
    index: str | None = None
    answers: bool = True
    fast: bool = False
    allow_unauthenticated: bool = False
    deadline_seconds: PositiveFloat = 120
    max_pending_records: int = Field(default=MAX_BATCH_RECORDS, ge=MAX_BATCH_RECORDS)
    ingress_replicas: PositiveInt = 1
    scaling: Scaling = Scaling()
    deployments: dict[str, Scaling] = {}  # by name, each one's own overrides

    def scaling_of(self, name: str) -> Scaling:
        own = self.deployments.get(name, Scaling())
        return self.scaling.model_copy(update=own.model_dump(exclude_unset=True))
