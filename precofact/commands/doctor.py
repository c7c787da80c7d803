"""`precofact doctor`: whether this machine can verify and train, found by trying."""

import platform
import shutil
import subprocess
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any, Literal

from precofact.io import recipes, storage
from precofact.pipeline.bundle import open_bundle
from precofact.schema import spec
from precofact.version import __version__

State = Literal["ok", "note", "fault"]
Outcome = tuple[State, str]
_FREE_BYTES = 4 * 2**30  # the default's models, with room to spare


@dataclass(frozen=True)
class Finding:
    subject: str
    state: State
    detail: str


def examine(model: str | None, folder: str | None, mark: str | None = None) -> list[Finding]:
    """`mark` is a file in `folder` that another machine wrote, and this one should see."""
    checks: dict[str, Callable[[], Outcome]] = {
        "versions": _versions,
        "device": _device,
        "driver": _driver,
        "compiler": _compiler,
        "models": partial(_models, model),
        "storage": partial(_storage, folder or str(storage.cache_folder("")), mark),
        "training step": _training_step,
    }
    return [Finding(subject, *_outcome(check)) for subject, check in checks.items()]


def _outcome(check: Callable[[], Outcome]) -> Outcome:
    try:
        return check()
    except Exception as error:  # whatever goes wrong is the finding
        return "fault", (str(error).strip() or type(error).__name__).splitlines()[0]


def _versions() -> Outcome:
    import torch

    python, system = platform.python_version(), f"{platform.system()} {platform.machine()}"
    return "ok", f"precofact {__version__}, torch {torch.__version__}, Python {python}, {system}"


def _device() -> Outcome:
    import torch

    from precofact.models.encoders.devices import choose_device

    chosen = choose_device()
    processor = f"{torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads"
    return "fault" if chosen.wasted_gpu else "ok", f"{chosen} ({processor})"


def _driver() -> Outcome:
    import torch

    if not shutil.which("nvidia-smi"):
        return "ok", "no NVIDIA driver is in sight"
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, timeout=30)
    said = "; ".join((answer.stdout or answer.stderr).strip().splitlines())
    return "fault" if answer.returncode else "ok", f"{said}; torch's CUDA is {torch.version.cuda}"


def _compiler() -> Outcome:
    from precofact.models.encoders.devices import c_compiler
    from precofact.models.encoders.encoder import wants_triton

    if found := c_compiler():
        return "ok", found
    return "fault" if wants_triton() else "ok", "none; only PRECOFACT_TRITON=1 needs one"


def _models(model: str | None) -> Outcome:
    from precofact.models.encoders.hub import is_at_hand

    names: dict[str, str] = {}
    bundle = open_bundle(model)
    recipes.with_models(bundle.recipe, names.setdefault)
    unused = {"questions"} if bundle.recipe.questions.generator != "model" else set()
    if not any(isinstance(member, spec.FakeNet) for member in bundle.members.values()):
        unused |= {"simcse", "mpnet"}
    needed = {name for role, name in names.items() if role not in unused}
    if missing := sorted(name for name in needed if not is_at_hand(name)):
        return "note", f"to be downloaded on first use: {', '.join(missing)}"
    return "ok", f"all {len(needed)} are at hand"


def _storage(folder: str, mark: str | None) -> Outcome:
    if mark and not storage.exists(mark):
        return "fault", f"{folder} is not the folder that the driver sees; it must be shared"
    path = f"{folder}/.{uuid.uuid4().hex}"
    storage.write_json(path, "written")
    try:
        storage.read_json(path)
    finally:
        storage.remove(path)
    if storage.is_remote(folder):
        return "ok", f"wrote, read and deleted a file in {folder}"
    free = shutil.disk_usage(folder).free
    return "ok" if free > _FREE_BYTES else "note", f"{folder} has {free / 2**30:.0f} GB free"


def _training_step() -> Outcome:
    """Through DeepSpeed and our own attention, on a tiny random model."""
    if not find_spec("deepspeed"):
        return "note", "DeepSpeed is not installed, so this machine can verify but not train"
    import torch
    import transformers

    from precofact.models.encoders.devices import best_device
    from precofact.training.engine import start_engine
    from precofact.training.single import join_group_of_one

    sizes: dict[str, Any] = {"hidden_size": 64, "pooler_hidden_size": 64, "intermediate_size": 64}
    config = transformers.DebertaV2Config(
        vocab_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        relative_attention=True,
        share_att_key=True,
        position_buckets=16,
        pos_att_type=["p2c", "c2p"],
        **sizes,
    )
    model = transformers.DebertaV2ForSequenceClassification(config)
    gpu = best_device().type == "cuda"
    join_group_of_one(gpu)
    engine = start_engine(model, spec.Training(gpu=gpu, zero_stage=2, learning_rate=1e-3))
    before = model.classifier.weight.detach().clone()
    ids = torch.arange(1, 33, device=engine.device).view(2, 16)
    engine.backward(engine(input_ids=ids, labels=ids[:, 0] * 0).loss)
    engine.step()
    change = (model.classifier.weight - before).abs().sum().item()
    engine.destroy()
    if not 0 < change < torch.inf:
        return "fault", f"the weights changed by {change}"
    return "ok", f"one update with ZeRO-2 on {engine.device}"
