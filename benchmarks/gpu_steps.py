"""Times training steps of a randomly initialised deberta-v3-large in bf16, at each ZeRO stage.

    python benchmarks/gpu_steps.py                                    # one GPU
    torchrun --nproc-per-node 4 benchmarks/gpu_steps.py               # several
    python benchmarks/gpu_steps.py --layers 1 --tokens 64 --steps 1   # checks the script on a CPU

It downloads nothing. PRECOFACT_TRITON=1 times the optional Triton kernel in place of our path.
"""

import argparse
import gc
import itertools
import os
from unittest import mock

import torch
import torch.distributed as dist
import transformers as hf
from common import report, timed

from precofact.models.encoders.encoder import speed_up_deberta
from precofact.schema.spec import Training
from precofact.training import engine as engines
from precofact.training.single import join_group_of_one

parser = argparse.ArgumentParser()
parser.add_argument("--tokens", type=int, nargs="+", default=[512, 1024, 2048, 4096, 8192])
parser.add_argument("--layers", type=int, default=24)
parser.add_argument("--steps", type=int, default=5)
options = parser.parse_args()

GPU = torch.cuda.is_available()
CONFIG = hf.DebertaV2Config(
    hidden_size=1024,
    num_hidden_layers=options.layers,
    num_attention_heads=16,
    intermediate_size=4096,
    pooler_hidden_size=1024,
    relative_attention=True,
    position_buckets=256,
    share_att_key=True,
    pos_att_type=["p2c", "c2p"],
    norm_rel_ebd="layer_norm",
    position_biased_input=False,
    num_labels=3,
)
if "RANK" in os.environ:
    dist.init_process_group("nccl" if GPU else "gloo")
else:
    join_group_of_one(GPU)


def seconds_a_step(engine, tokens):
    def step():
        ids = torch.randint(1000, 20000, (1, tokens), device=engine.device)
        engine.backward(engine(ids).logits.float().logsumexp(-1).mean())
        engine.step()
        if GPU:
            torch.cuda.synchronize()

    step()
    with timed() as clock:
        for _ in range(options.steps):
            step()
    return clock.seconds / options.steps


for stage, (system, patch) in itertools.product(
    range(4), {"ours": speed_up_deberta, "stock": mock.Mock()}.items()
):
    settings = Training(gpu=GPU, bf16=True, zero_stage=stage, gradient_checkpointing=True)
    with mock.patch.object(engines, "speed_up_deberta", patch):
        engine = engines.start_engine(
            hf.DebertaV2ForSequenceClassification(CONFIG).train(), settings
        )
    for tokens in options.tokens:
        name = f"rank {dist.get_rank()}, {system}, ZeRO-{stage}, {tokens} tokens"
        try:
            seconds = seconds_a_step(engine, tokens)
        except torch.OutOfMemoryError:
            report(name, out_of_memory=True)
            break
        report(
            name, seconds=seconds, peak_gb=torch.cuda.max_memory_allocated() / 1e9 if GPU else None
        )
    engine.destroy()
    del engine
    gc.collect()
    if GPU:
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
