"""Turns a model's name into a folder on this machine."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import huggingface_hub

from precofact.io import recipes, storage
from precofact.io.progress import log
from precofact.schema.errors import PrecofactError

_SETTINGS = ["*.json", "*.txt", "*.model"]
_WEIGHTS = ["model*.safetensors", "pytorch_model*.bin"]  # in order of preference
_OTHER_RUNTIMES = ["onnx/*", "openvino/*"]

# An adapter and a calibration hold for one revision only. `NAME@REVISION` chooses another.
PINNED = {
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli": (
        "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7"
    ),
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    "deepset/roberta-base-squad2": "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    "deepset/tinyroberta-squad2": "12b287c9df677e28b07f0a023850dba68c997dbf",
    "distilbert/distilbert-base-cased-distilled-squad": "564e9b582944a57a3e586bbb98fd6f0a4118db7f",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
}


def model_folder(name: str) -> str:
    """`name` is a folder, an `s3://` folder or a Hub name. A cached model needs no network."""
    if storage.is_remote(name):
        if not storage.list_files(name):
            raise PrecofactError(f"there is no model at {name}")
        return storage.local_copy(name)
    if name.startswith(storage.SHIPPED):
        return storage.locate(name)[1]
    if Path(name).is_dir():
        return name
    if name.startswith(("/", ".", "~")):
        raise PrecofactError(f"there is no model folder at {name}")
    return _from_hub(name)


def _has_weights(folder: str) -> bool:
    return any(any(Path(folder).glob(pattern)) for pattern in _WEIGHTS)


def with_revision(name: str) -> str:
    """`NAME@REVISION`, for what must meet the very same model again."""
    return name if "@" in name else f"{name}@{PINNED.get(name) or Path(_from_hub(name)).name}"


def is_at_hand(name: str) -> bool:
    return recipes.is_stored(name) or bool(_snapshot(name, offline=True))


def _snapshot(name: str, offline: bool) -> str | None:
    repository, _, revision = name.partition("@")
    for weights in _WEIGHTS:
        with suppress(*(OSError, ValueError) * offline):
            folder = huggingface_hub.snapshot_download(
                repository,
                revision=revision or PINNED.get(repository),
                allow_patterns=[*_SETTINGS, weights],
                ignore_patterns=_OTHER_RUNTIMES,
                local_files_only=offline,
            )
            if _has_weights(folder):
                return folder
    return None


@cache
def _from_hub(name: str) -> str:
    if folder := _snapshot(name, offline=True):
        return folder
    log.info("Downloading %s (once)", name)
    try:
        if folder := _snapshot(name, offline=False):
            return folder
    except Exception as error:  # the hub client raises its HTTP library's errors too
        reason = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise PrecofactError(
            f"cannot download the model {name} ({reason}). Check the name and the network, "
            "set HF_TOKEN if it is private, or give a local folder instead."
        ) from error
    raise PrecofactError(f"the model {name} has no PyTorch weights")
