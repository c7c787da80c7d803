"""Proves a CUDA machine, with random models and no download or Ray. Exits 1 if a check fails.

    python benchmarks/gpu_check.py                                     # one GPU
    torchrun --standalone --nproc-per-node 4 benchmarks/gpu_check.py   # ZeRO over several
    python benchmarks/gpu_check.py --tiny                              # runs on a CPU too

Speed is that of deberta-v3-large with a small vocabulary. The other checks use two of its layers.
"""

import argparse
import gc
import os
import sys
import tempfile
import traceback
from importlib.util import find_spec
from unittest import mock

import torch
import torch.distributed as dist
import transformers as hf
from common import report, timed

from precofact.models.encoders.devices import best_device, c_compiler, choose_device
from precofact.models.encoders.encoder import speed_up_deberta
from precofact.schema.spec import Training
from precofact.training.checkpoints import Checkpoints, Sharding, State, load_weights
from precofact.training.engine import start_engine, trained_weights
from precofact.training.job import History
from precofact.training.single import join_group_of_one

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--tiny", action="store_true", help="small enough for a CPU")
TINY = parser.parse_args().tiny

WIDTH, HEADS, LAYERS, BUCKETS = (32, 2, 2, 16) if TINY else (1024, 16, 24, 256)
TOKENS = [128, 256] if TINY else [128, 256, 512, 1024, 2048, 4096, 8192]
UNEVEN = [100, 30, 7] if TINY else [2400, 300, 33]  # on a GPU, 2,400 tokens take two blocks
PASSES = 1 if TINY else 5
VOCABULARY = 1000
NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}


def random_model(layers, **changes):
    config = hf.DebertaV2Config(
        vocab_size=VOCABULARY,
        hidden_size=WIDTH,
        num_hidden_layers=layers,
        num_attention_heads=HEADS,
        intermediate_size=4 * WIDTH,
        pooler_hidden_size=WIDTH,
        relative_attention=True,
        position_buckets=BUCKETS,
        max_position_embeddings=2 * BUCKETS,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        norm_rel_ebd="layer_norm",
        position_biased_input=False,
        initializer_range=WIDTH**-0.5,  # or attention is so even that its faults would not show
        num_labels=3,
        **changes,
    )
    torch.manual_seed(0)
    return hf.DebertaV2ForSequenceClassification(config)


def prepared(model, system, dtype, training):
    model.to(best_device(), dtype).train(training).requires_grad_(training)
    if training:
        model.activation_checkpointing_enable({"use_reentrant": False})
    encoder = model.base_model.encoder
    if system != "stock":
        with mock.patch.dict(os.environ, PRECOFACT_TRITON=str(int(system == "Triton"))):
            speed_up_deberta(model, frozen=not training)
        # Either would leave a model that it cannot serve as it is, and stock equals stock.
        if model.base_model.encoder is encoder and "forward" not in vars(encoder):
            raise RuntimeError(f"{system} left the stock encoder in place")
    return model


def random_batch(lengths, seed=0):
    torch.manual_seed(seed)  # which decides the dropout that follows, too
    mask = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).long()
    batch = {"input_ids": torch.randint(1, VOCABULARY, mask.shape) * mask, "attention_mask": mask}
    return {name: tensor.to(best_device()) for name, tensor in batch.items()}


def loss_of(logits):
    labels = torch.arange(len(logits), device=logits.device) % 3
    return torch.nn.functional.cross_entropy(logits.float(), labels)


def flat(tensors):
    return torch.cat([tensor.detach().float().flatten().cpu() for tensor in tensors])


def error(found, expected):
    return ((found - expected).double().norm() / expected.double().norm()).item()


def within(limit, **errors):
    if not all(value <= limit for value in errors.values()):  # nor is NaN within it
        raise AssertionError(f"{errors} should be at most {limit:.2g}")
    return errors


def outputs(system, dtype):
    """The logits of a frozen model and of one in training, and each parameter's gradient."""
    batch = random_batch(UNEVEN)
    frozen, trained = (
        prepared(random_model(2, **NO_DROPOUT), system, dtype, training)
        for training in (False, True)
    )
    with torch.inference_mode():
        inferred = frozen(**batch).logits
    logits = trained(**batch).logits
    loss_of(logits).backward()
    gradients = {name: flat([weight.grad]) for name, weight in trained.named_parameters()}
    return flat([inferred, logits]), dict(sorted(gradients.items()))


def equals_stock(system, dtype):
    exact_logits, exact = outputs("stock", torch.float32)
    logits, gradients = outputs(system, dtype)
    if dtype == torch.float32:
        worst = torch.tensor([error(gradients[name], exact[name]) for name in exact]).max().item()
        return within(1e-3, forward=error(logits, exact_logits), backward=worst)
    # In bf16 stock is not exact either, and sets the standard.
    stock = error(flat(outputs("stock", dtype)[1].values()), flat(exact.values()))
    backward = error(flat(gradients.values()), flat(exact.values()))
    return within(max(0.05, 3 * stock), forward=error(logits, exact_logits), backward=backward)


def speed(model, tokens, may_run_out):
    batch = random_batch([tokens] * (max(TOKENS) // tokens))

    def run(passes):
        for _ in range(passes):
            with torch.inference_mode(not model.training):
                loss = loss_of(model(**batch).logits)
            if model.training:
                loss.backward()
                model.zero_grad()
        if not loss.isfinite():  # reading it waits for the GPU
            raise AssertionError(f"the loss is {loss.item()}")

    try:
        run(1)  # kernels are compiled and tuned on first use
        with timed() as clock:
            run(PASSES)
    except torch.OutOfMemoryError:
        if not may_run_out:
            raise
        model.zero_grad()
        return {"out_of_memory": True}
    peak = torch.cuda.max_memory_allocated() / 1e9 if GPU else None
    return {"tokens_a_second": round(PASSES * max(TOKENS) / clock.seconds), "peak_gb": peak}


def speeds(system, dtype, training):
    model = prepared(random_model(LAYERS), system, dtype, training)
    job = "forward and backward" if training else "forward"
    for tokens in TOKENS:
        check(f"{job}, {dtype}, {system}, {tokens} tokens", speed, model, tokens, system != "ours")


def resumes(stage, folder, updates):
    """The third step is the same after a checkpoint as without one, and the same as ZeRO-0's."""
    ranks, bf16 = dist.get_world_size(), torch.bfloat16 in DTYPES
    settings = Training(
        gpu=GPU, bf16=bf16, zero_stage=stage, workers=ranks, gradient_checkpointing=True
    )
    checkpoints = Checkpoints(f"{folder}/zero-{stage}")

    def step(engine, number):
        batch = random_batch(UNEVEN, seed=number * ranks + dist.get_rank())
        loss = loss_of(engine(**batch).logits)
        engine.backward(loss)
        engine.step()
        return loss.item()

    def third_step(engine):
        before = trained_weights(engine)
        step(engine, 2)
        after = trained_weights(engine)
        engine.destroy()
        return flat(after[name] - before[name] for name in after) if after else None

    engine = start_engine(random_model(2).train(), settings)
    history = History(losses=[step(engine, number) for number in range(2)])
    checkpoints.save(engine, State(history=history, sharding=Sharding.of(settings)))
    updates[stage] = third_step(engine)

    model = random_model(2).train()
    load_weights(model, f"{checkpoints.at(history.step)}/weights.safetensors")
    engine = start_engine(model, settings)
    checkpoints.load_optimizer(engine, history.step)
    resumed = third_step(engine)
    if resumed is None:  # only rank 0 is given the weights
        return None
    # A GPU sums in no fixed order, and in bf16 ZeRO-0 starts Adam's count at one, which is an
    # error of about 0.1. Losing the optimizer's moments is one of more than 1.
    first = next(iter(updates.values()))
    return within(0.3, resumed=error(resumed, updates[stage]), stages=error(updates[stage], first))


def check(name, action, *arguments):
    """One failure does not hide what the other checks would say."""
    gc.collect()
    if GPU:
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
    try:
        figures = action(*arguments)
    except Exception:
        traceback.print_exc()
        print(f"{name}: FAILED", flush=True)
        FAILED.append(name)
    else:
        if figures and dist.get_rank() == 0:
            report(name, **figures)


GPU, FAILED = best_device().type == "cuda", []
if not GPU and not TINY:
    sys.exit(f"There is no GPU to check: {choose_device().reason}. --tiny runs on a CPU.")
os.environ.pop("PRECOFACT_TRITON", None)  # the kernel has its own rows
if GPU:
    torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
if "RANK" in os.environ:
    dist.init_process_group("nccl" if GPU else "gloo")
else:
    join_group_of_one(GPU)

DTYPES, SYSTEMS = [torch.float32], ["ours"]
print(f"{choose_device()}; torch {torch.__version__}")
if not GPU or torch.cuda.is_bf16_supported(including_emulation=False):
    DTYPES.append(torch.bfloat16)
else:
    print("bf16: skipped, as this GPU has none")
if GPU and find_spec("disentangled_flash") and find_spec("triton") and c_compiler():
    SYSTEMS.append("Triton")
else:
    print("Triton: skipped, as it needs a GPU, the `triton` extra and a C compiler")

for system in SYSTEMS:
    for dtype in DTYPES:
        check(f"{system} equals stock, {dtype}", equals_stock, system, dtype)
for dtype, training in [*((dtype, False) for dtype in DTYPES), (DTYPES[-1], True)]:
    for system in [*SYSTEMS, "stock"]:
        check(f"speed of {system}", speeds, system, dtype, training)
with tempfile.TemporaryDirectory() as own:  # last, as what DeepSpeed keeps would count as memory
    folders, updates = [own], {}
    dist.broadcast_object_list(folders)
    for stage in range(4):
        check(f"ZeRO-{stage} steps and resumes", resumes, stage, folders[0], updates)
    dist.barrier()

dist.destroy_process_group()
if FAILED:
    sys.exit(f"Failed: {'; '.join(FAILED)}")
print("Every check passed.")
