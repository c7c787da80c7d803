"""Prepares a model as the recipe says, and wraps it in a DeepSpeed engine."""

import logging
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import torch
import torch.distributed as dist

from precofact.io.storage.retries import may_pass
from precofact.models.encoders import linear
from precofact.models.encoders.adapters import Adapter
from precofact.models.encoders.encoder import speed_up_deberta, wants_triton
from precofact.schema import spec
from precofact.schema.errors import PrecofactError
from precofact.training.job import TrainingJob

_BUCKET_ELEMENTS = 25_000_000  # DeepSpeed's default reserves 2 GB, whatever the model's size


@contextmanager
def failing_together() -> Iterator[None]:
    """If one rank fails in this block, all raise its error, and none is left waiting for it."""
    fault = None
    try:
        yield
    except (PrecofactError, OSError) as error:  # Ray Train restarts the group after an OSError
        fault = (OSError if may_pass(error) else PrecofactError)(str(error))
    faults: list[Exception | None] = [None] * dist.get_world_size()
    dist.all_gather_object(faults, fault)
    for found in filter(None, faults):
        raise found


def build_model(job: TrainingJob) -> Any:
    """The same model every time, with exactly the parameters to be trained left trainable."""
    settings = job.settings
    torch.manual_seed(job.seed)
    model: Any = job.task.build_model(settings.dropout)
    if not hasattr(model, "base_model"):  # FakeNet: small, and with no pretrained part
        return model
    if settings.freeze_embeddings:
        model.get_input_embeddings().requires_grad_(False)
    if settings.top_layers:
        _freeze_below(model, settings.top_layers)
    return _with_lora(model, settings.lora_rank) if settings.lora_rank else model


def _freeze_below(model: Any, top_layers: int) -> None:
    """The backward pass then ends where the trained layers do."""
    depth = model.config.num_hidden_layers
    layers = next(
        module
        for module in model.base_model.modules()
        if isinstance(module, torch.nn.ModuleList) and len(module) == depth
    )
    for name, parameter in model.base_model.named_parameters():
        parameter.requires_grad_("pooler" in name)
    layers[-top_layers:].requires_grad_(True)


def _with_lora(model: Any, rank: int) -> Any:
    import peft

    def in_body(name: str) -> bool:
        return name.startswith(f"{model.base_model_prefix}.") and "pooler" not in name

    head = [parameter for name, parameter in model.named_parameters() if not in_body(name)]
    targets = [
        name
        for name, layer in linear.linear_layers(model).items()
        if in_body(name) and layer.weight.requires_grad
    ]
    config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets)
    adapted = peft.get_peft_model(model, config)
    for parameter in head:
        parameter.requires_grad_(True)
    return adapted


def adapter_of(model: Any) -> Adapter:
    """What LoRA and the head hold, under the stock model's names."""
    stock, adapter = model.get_base_model(), {}
    for name, layer in stock.named_modules():
        if hasattr(layer, "lora_A"):
            adapter[f"{name}.down"] = layer.lora_A["default"].weight
            adapter[f"{name}.up"] = layer.lora_B["default"].weight * layer.scaling["default"]
    head = {n: p for n, p in stock.named_parameters() if p.requires_grad and "lora_" not in n}
    return adapter | head


def start_engine(model: Any, settings: spec.Training) -> Any:
    os.environ.setdefault("DS_ACCELERATOR", "cuda" if settings.gpu else "cpu")
    import deepspeed

    logging.getLogger("DeepSpeed").setLevel(logging.ERROR)
    # This op is for inference only, and would need a C++ compiler at start-up.
    deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False

    stock = model.get_base_model() if hasattr(model, "get_base_model") else model
    if settings.gradient_checkpointing and getattr(stock, "supports_gradient_checkpointing", False):
        stock.activation_checkpointing_enable({"use_reentrant": False})
    # The kernel's wrapper builds the attention layers anew, which loses LoRA and what was frozen,
    # and it reads the position table behind ZeRO-3's back.
    if wants_triton() and (settings.lora_rank or settings.top_layers or settings.zero_stage == 3):
        raise PrecofactError("PRECOFACT_TRITON=1 does not train with LoRA, top_layers or ZeRO-3")
    speed_up_deberta(stock, frozen=False)
    if not settings.gpu and not settings.bf16 and linear.has_onednn():
        linear.train_linears_on_onednn(model)

    trainable = [parameter for parameter in model.parameters() if parameter.requires_grad]
    groups = [
        {"params": [p for p in trainable if p.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [p for p in trainable if p.ndim <= 1], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, lr=settings.learning_rate, fused=True)
    engine, *_ = deepspeed.initialize(model=model, optimizer=optimizer, config=_config(settings))
    if settings.zero_stage == 0 and dist.get_world_size() == 1:
        engine.enable_backward_allreduce = False  # it would only copy every gradient twice
    return engine


def _config(settings: spec.Training) -> dict[str, Any]:
    zero: dict[str, Any] = {
        "stage": settings.zero_stage,
        "reduce_bucket_size": _BUCKET_ELEMENTS,
        "allgather_bucket_size": _BUCKET_ELEMENTS,
    }
    if settings.offload:
        zero["offload_optimizer"] = {"device": "cpu", "pin_memory": settings.gpu}
        if settings.zero_stage == 3:
            zero["offload_param"] = {"device": "cpu", "pin_memory": settings.gpu}
    return {
        "train_micro_batch_size_per_gpu": 1,  # required, and unused: we batch by tokens
        "managed_gradient_accumulation": False,  # a step has as many passes as its tokens need
        "gradient_clipping": settings.clip_norm,
        "bf16": {"enabled": settings.bf16},
        "zero_optimization": zero,
        "zero_force_ds_cpu_optimizer": False,  # DeepSpeed's own is compiled on first use
    }


def learning_rate(job: TrainingJob, done: int) -> float:
    """A function of the step alone, so a resumed run needs no scheduler state."""
    settings = job.settings
    warmup = round(settings.warmup * job.total_steps)
    if done < warmup:
        return settings.learning_rate * (done + 1) / warmup
    progress = (done - warmup) / (job.total_steps - warmup)
    decay = {
        "linear": 1 - progress,
        "cosine": (1 + math.cos(math.pi * progress)) / 2,
        "constant": 1,
    }
    return settings.learning_rate * decay[settings.schedule]


def trained_weights(engine: Any) -> dict[str, torch.Tensor]:
    """The trainable parameters, whole and in fp32, on rank 0. Every rank must call this."""
    from deepspeed.utils import safe_get_full_fp32_param

    # With bf16 and no ZeRO, the optimizer has fp32 copies that DeepSpeed's helper does not find.
    rounded, exact = (
        chain(*getattr(engine.optimizer, groups, ())) for groups in ("fp16_groups", "fp32_groups")
    )
    masters = dict(zip(rounded, exact, strict=False))
    weights = {}
    for name, parameter in engine.module.named_parameters():
        if parameter.requires_grad:
            full = safe_get_full_fp32_param(parameter)
            if dist.get_rank() == 0:
                whole = masters.get(parameter, parameter) if full is None else full
                weights[name] = whole.detach().to("cpu", torch.float32, copy=True)
    return weights
