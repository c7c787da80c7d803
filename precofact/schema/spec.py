"""Every setting, with its default. An empty recipe has the checkpoints as published."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

DEFAULT_VERDICT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"

Part = Literal["classifier", "reader", "fakenet", "marker"]  # what can be trained
Scaling = Literal["none", "0..1", "-1..1"]


def added_later(default: Any) -> Any:
    """A key that format 1 did not have. Its default must do what was done without it.

    At its default it is left out of what is stored, so older run folders keep their fingerprints.
    """
    return Field(default=default, exclude_if=lambda value: value == default)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Training(Settings):
    epochs: PositiveInt = 2
    max_steps: PositiveInt | None = None
    batch_size: PositiveInt = 32  # rows per optimizer step, over all workers
    micro_batch_tokens: PositiveInt = 8192  # per worker and pass; the rest is accumulated
    learning_rate: PositiveFloat = 2e-5
    schedule: Literal["linear", "cosine", "constant"] = "linear"
    warmup: float = Field(default=0.06, ge=0, le=1)
    weight_decay: float = Field(default=0.01, ge=0)
    clip_norm: float = Field(default=1.0, ge=0)
    dropout: float | None = Field(default=None, ge=0, lt=1)  # None keeps the checkpoint's
    class_weights: bool = False
    freeze_embeddings: bool = False
    top_layers: PositiveInt | None = added_later(None)  # all below them are frozen
    lora_rank: PositiveInt | None = None
    save_adapter: bool = added_later(False)  # an NLI classifier's LoRA, not merged in
    gradient_checkpointing: bool = False
    bf16: bool = False
    zero_stage: Literal[0, 1, 2, 3] = 0
    offload: bool = False
    workers: PositiveInt = 1
    gpu: bool = False  # one for each worker
    validate_every: PositiveInt | None = None  # steps; every epoch ends with a validation too
    checkpoint_every: PositiveInt = 200
    patience: PositiveInt | None = None  # validations without a new best before stopping

    @model_validator(mode="after")
    def _offload_needs_zero(self) -> Self:
        if self.offload and self.zero_stage == 0:
            raise ValueError("offload needs zero_stage 1, 2 or 3")
        return self


class Trainable(Settings):
    model: str
    train: bool = True
    training: Training = Training()  # only the keys that it names override the recipe's

    def training_under(self, shared: Training) -> Training:
        return Training(**shared.model_dump() | self.training.model_dump(exclude_unset=True))


class Lengths(Settings):
    """Characters kept of each field, as in the paper's Table 5. None keeps all."""

    claim: PositiveInt | None = None
    evidence: PositiveInt | None = None
    question: PositiveInt | None = None
    claim_answer: PositiveInt | None = None
    evidence_answer: PositiveInt | None = None


class ReadsEvidence(Settings):
    policy: Literal["select", "truncate", "context"] = "select"
    max_tokens: int = Field(default=512, ge=32, le=8192)
    selected_tokens: PositiveInt | None = None  # of evidence that does not fit; None fills all
    meaning: str | None = added_later(None)  # with `context`: a sentence encoder, for paraphrases
    glosses: bool = added_later(False)  # with `context`: values are put in the claim's terms


class Classifier(Trainable, ReadsEvidence):
    kind: Literal["classifier"] = "classifier"
    model: str = DEFAULT_VERDICT_MODEL
    adapter: str | None = added_later(None)  # a folder of what training changed in `model`
    layout: Literal["text", "answers", "both", "compared"] = "text"
    lengths: Lengths = Lengths()

    @property
    def needs_answers(self) -> bool:
        return self.layout != "text"


class FakeNet(Trainable, ReadsEvidence):
    kind: Literal["fakenet"] = "fakenet"
    model: str = "microsoft/deberta-v3-large"  # the frozen backbone
    weights: str | None = None  # the folder that training wrote
    use_features: bool = True
    scaling: Scaling = "-1..1"
    width: PositiveInt = 256
    heads: PositiveInt = 2
    feature_width: PositiveInt = 32

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        return self

    @property
    def needs_answers(self) -> bool:
        return True


class Endpoint(Settings):
    """An OpenAI-compatible server. There is no default one."""

    base_url: str = Field(pattern=r"^https?://[^@?]+$")  # no credentials: recipes are stored
    model: str
    key_variable: str = Field(default="PRECOFACT_LLM_KEY", pattern=r"^[A-Z][A-Z0-9_]*$")
    evidence_words: PositiveInt = 1000
    max_reply_tokens: PositiveInt = 600
    concurrency: PositiveInt = 4
    retries: NonNegativeInt = 4
    timeout_seconds: PositiveFloat = 120


Design = Literal[
    "zero-shot",
    "few-shot",
    "probability",
    "summarized",
    "defined",
    "characterized",
    "chain-of-thought",
    "socratic",
    "with-qa",
    "qa-only",
]


class Prompted(Endpoint):
    kind: Literal["prompted"] = "prompted"
    prompt: Design = "probability"

    @property
    def needs_answers(self) -> bool:
        return self.prompt in ("with-qa", "qa-only")


class Reader(Trainable):
    kind: Literal["extractive"] = "extractive"
    model: str = "deepset/roberta-base-squad2"
    evidence_tokens: PositiveInt | None = 160  # selected for each question; None reads it all
    window_tokens: int = Field(default=384, ge=32, le=8192)
    stride: NonNegativeInt = 128  # tokens that one window shares with the next
    max_answer_tokens: PositiveInt = 30
    length_bonus: float = 0.0  # added to a span's score for each token
    no_answer_threshold: float = 0.0  # how far "no answer" must outscore the best span
    claim_guesses: bool = added_later(False)  # a value that it declines in the claim may stand
    always_answer: bool = False


class PromptedReader(Endpoint):
    kind: Literal["prompted"] = "prompted"


class Questions(Settings):
    generator: Literal["model", "cloze", "none"] = "model"
    model: str = "google/flan-t5-base"
    limit: int = Field(default=5, ge=1, le=64)
    fluent: bool = added_later(False)  # drop those that do not read as questions


class Judge(Settings):
    model: str = DEFAULT_VERDICT_MODEL
    adapter: str | None = added_later(None)
    glosses: bool = added_later(False)
    by_source: bool = True  # conflicts: each source is read with its context, not by sentence


class Marker(Trainable):
    """The model that reads each sentence of a text in its place, and marks the words that fail."""

    kind: Literal["marker"] = "marker"
    model: str = DEFAULT_VERDICT_MODEL
    adapter: str | None = "shipped://default"
    heads: str | None = "shipped://marker"  # a folder; None only to train new ones
    meaning: str | None = "sentence-transformers/all-MiniLM-L6-v2"
    selected_tokens: PositiveInt = 224
    max_tokens: int = Field(default=1024, ge=32, le=8192)
    kept_share: float = Field(default=1, gt=0, le=1)  # of the evidence, in the upper layers
    bf16: bool = True  # on a CPU that has it

    @model_validator(mode="before")
    @classmethod
    def _shipped_weights_suit_one_model(cls, keys: Any) -> Any:
        is_other = (
            isinstance(keys, dict)
            and keys.get("model", DEFAULT_VERDICT_MODEL) != DEFAULT_VERDICT_MODEL
        )
        return {"adapter": None, "heads": None} | keys if is_other else keys


class Features(Settings):
    simcse: str = "princeton-nlp/sup-simcse-bert-base-uncased"
    simcse_pooling: Literal["cls", "mean"] = "cls"
    mpnet: str = "sentence-transformers/all-mpnet-base-v2"


class Search(Settings):
    trials: PositiveInt = 24
    folds: int = Field(default=5, ge=2)
    target_error: float = Field(default=0.1, gt=0, lt=1)


Member = Annotated[Classifier | FakeNet | Prompted, Field(discriminator="kind")]
MemberName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,39}$")]


class Recipe(Settings):
    seed: NonNegativeInt = 0
    questions: Questions = Questions()
    reader: Annotated[Reader | PromptedReader, Field(discriminator="kind")] = Reader()
    judge: Judge = Judge()
    members: dict[MemberName, Member] = Field(
        default={"text": Classifier(selected_tokens=224)}, min_length=1
    )
    marker: Marker | None = added_later(Marker())  # None: members judge whole sentences, and all
    features: Features = Features()
    training: Training = Training()
    train_on_gold_answers: bool = False
    ensemble: Search = Search()
    fast: dict[str, Any] = added_later({})  # keys that `--fast` sets, as in `reader.model: NAME`
    review_on: list[Literal["aspects_contradict", "evidence_left_out"]] = [
        "aspects_contradict",
        "evidence_left_out",
    ]

    def with_reader(self, reader: Reader) -> "Recipe":
        """One that has been trained, which `--fast` must not swap for another."""
        fast = {key: value for key, value in self.fast.items() if not key.startswith("reader")}
        return self.model_copy(update={"reader": reader, "fast": fast})
