"""A training pass of the small model on one long sequence: time, and memory over the idle model."""

import multiprocessing
import resource

import torch
import transformers as hf
from common import SMALL_MODEL, report, timed

from precofact.models.encoders import deberta, linear
from precofact.models.encoders.encoder import load_model


def measure(system, tokens):
    model, _ = load_model(SMALL_MODEL, hf.AutoModelForSequenceClassification)
    model.train().get_input_embeddings().requires_grad_(False)
    if "checkpointing" in system:
        model.activation_checkpointing_enable({"use_reentrant": False})
    if system.startswith("ours"):
        deberta.use_fast_path(model, frozen=False)
        if linear.has_onednn():
            linear.train_linears_on_onednn(model)
    if system.startswith("disentangled-flash"):
        from disentangled_flash import optimize_deberta

        optimize_deberta(model.deberta, backend="torch", inference=False)

    def step(length):
        model(torch.randint(1000, 20000, (1, length)), labels=torch.tensor([0])).loss.backward()
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6

    idle = step(16)
    with timed() as clock:
        peak = step(tokens)
    report(f"{system}, {tokens} tokens", seconds=clock.seconds, gb_over_idle=peak - idle)


if __name__ == "__main__":
    runs = [
        ("stock, checkpointing", 2048),
        ("disentangled-flash, checkpointing", 2048),
        ("ours", 2048),
    ]
    runs += [
        ("ours, checkpointing", 2048),
        ("stock, checkpointing", 4096),
        ("ours, checkpointing", 4096),
        ("ours, checkpointing", 8192),
    ]
    for run in runs:  # a process each, as a peak cannot be reset
        process = multiprocessing.get_context("spawn").Process(target=measure, args=run)
        process.start()
        process.join()
