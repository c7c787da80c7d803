"""A frozen model with its tokenizer, ready for inference."""

import os
import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
import safetensors
import torch
import transformers

from precofact.models.encoders import deberta, linear, quantise
from precofact.models.encoders.adapters import apply_adapter
from precofact.models.encoders.devices import best_device
from precofact.models.encoders.hub import model_folder
from precofact.models.encoders.tokens import Tokenizer, Tokens, batch_by_length
from precofact.schema.errors import PrecofactError

Result = TypeVar("Result")


def tokens_per_batch() -> int:
    return 1024 if best_device().type == "cpu" else 16384


def load_model(name: str, auto_class: Any, **settings: Any) -> tuple[Any, list[str]]:
    """A stock fp32 model, and the names of the weights that the checkpoint did not supply."""
    transformers.logging.disable_progress_bar()
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # callers judge missing weights for themselves
    try:
        # Without a dtype, a checkpoint stored in fp16 would run in fp16.
        model, report = auto_class.from_pretrained(
            model_folder(name), dtype=torch.float32, output_loading_info=True, **settings
        )
    except (OSError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
        raise PrecofactError(f"cannot load the model {name}: {error}") from error
    finally:
        transformers.logging.set_verbosity(verbosity)
    return model, sorted(report["missing_keys"])


def wants_triton() -> bool:
    return best_device().type == "cuda" and os.environ.get("PRECOFACT_TRITON") == "1"


def speed_up_deberta(model: Any, *, frozen: bool) -> None:
    config = getattr(model, "config", None)
    if not isinstance(config, transformers.PreTrainedConfig) or not deberta.has_fast_path(config):
        return
    if not wants_triton():
        deberta.use_fast_path(model, frozen=frozen)
        return
    try:
        from disentangled_flash import optimize_deberta
    except ImportError:
        raise PrecofactError("PRECOFACT_TRITON=1 needs the `triton` extra installed") from None
    # Its inference mode must be told every length beforehand; the other mode takes any.
    optimize_deberta(model.base_model, backend="triton", inference=False)


def freeze(model: Any, fast: bool = False) -> Any:
    """Ready `model` for inference on the best device. It can no longer be trained or saved."""
    device = best_device()
    model.eval().requires_grad_(False)
    model.to(device, torch.bfloat16 if fast and device.type == "cuda" else torch.float32)
    speed_up_deberta(model, frozen=True)
    if device.type == "cpu" and linear.has_onednn():
        if fast:
            quantise.quantise_linears(model)
        linear.pack_linears(model)
    return model


class Encoder:
    def __init__(self, name: str, auto_class: Any, fast: bool, adapter: str | None = None) -> None:
        self.tokenizer = Tokenizer(name)
        model, missing = load_model(name, auto_class)
        if untrained := [key for key in missing if not key.startswith("pooler.")]:
            raise PrecofactError(
                f"{name} has no weights for {untrained[0]}, so its output would be random. "
                "Fine-tune it first with `precofact train`."
            )
        if adapter:
            apply_adapter(model, adapter)
        self.model = freeze(model, fast)
        self.device = best_device()
        self.batch_tokens = tokens_per_batch()

    def run(
        self, inputs: Sequence[Tokens], *picks: Callable[[Any], torch.Tensor]
    ) -> list[list[np.ndarray]]:
        """For each `pick(output)`, an array for each input.

        One that has a row for each token is padded; `Tokens.second` finds the text's own rows.
        """

        def picked(batch: list[Tokens]) -> Iterable[tuple[np.ndarray, ...]]:
            output = self.model(**self.tokenizer.pad(batch, self.device))
            return zip(*(pick(output).float().cpu().numpy() for pick in picks), strict=True)

        rows = self.in_batches(inputs, picked)
        return [[row[number] for row in rows] for number in range(len(picks))]

    @torch.inference_mode()
    def in_batches(
        self, inputs: Sequence[Tokens], compute: Callable[[list[Tokens]], Iterable[Result]]
    ) -> list[Result]:
        """What `compute` gives for each input. Equal inputs are computed once."""
        keys = [(tuple(tokens.ids), tokens.second_starts, tokens.placed_from) for tokens in inputs]
        distinct = list(dict(zip(keys, inputs, strict=True)).items())
        results = {}
        lengths = [len(tokens) for _, tokens in distinct]
        # With few inputs, short ones would be padded to long ones; another pass costs less.
        for batch in batch_by_length(lengths, self.batch_tokens, self.batch_tokens // 16):
            rows = compute([distinct[i][1] for i in batch])
            results.update({distinct[i][0]: row for i, row in zip(batch, rows, strict=True)})
        return [results[key] for key in keys]


_loaded: weakref.WeakValueDictionary[tuple[Any, ...], Encoder] = weakref.WeakValueDictionary()
_loading = threading.Lock()


def shared_encoder(name: str, auto_class: Any, fast: bool, adapter: str | None = None) -> Encoder:
    """Steps that name the same model share one copy, for as long as any of them lives."""
    folders = [model_folder(part) for part in (name, adapter) if part]
    changed = [os.stat(folder).st_mtime_ns for folder in folders]  # a retrained model is another
    key = (*folders, *changed, auto_class, fast)
    with _loading:
        encoder = _loaded.get(key) or Encoder(name, auto_class, fast, adapter)
        _loaded[key] = encoder
        return encoder
