"""DeBERTa alone, on the same tokens in fp32, against stock, ONNX Runtime and disentangled-flash."""

import copy
import os
import tempfile

import numpy as np
import torch
import transformers as hf
from common import factify_sample, report, timed
from disentangled_flash import optimize_deberta

from precofact.io.rows.writing import chunked
from precofact.models.encoders import deberta
from precofact.models.encoders.encoder import Encoder, load_model
from precofact.models.encoders.linear import PackedLinear, linear_layers
from precofact.models.inputs import build_input
from precofact.schema import spec
from precofact.schema.cases import Case

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

torch.set_grad_enabled(False)
settings = spec.Recipe().members["text"]
ours = Encoder(settings.model, hf.AutoModelForSequenceClassification, fast=False)
stock, _ = load_model(settings.model, hf.AutoModelForSequenceClassification)
inputs = sorted(
    (build_input(Case.of(r), settings, ours.tokenizer).tokens for r in factify_sample(32)), key=len
)


def in_batches(model, size):
    return lambda: np.vstack(
        [model(**ours.tokenizer.pad(b, "cpu")).logits for b in chunked(inputs, size)]
    )


with tempfile.TemporaryDirectory() as folder:
    example = ours.tokenizer.pad(inputs[-2:], "cpu")
    axes = {name: {0: "rows", 1: "tokens"} for name in example}
    torch.onnx.export(
        stock,
        tuple(example.values()),
        f"{folder}/m.onnx",
        input_names=list(example),
        dynamic_axes=axes,
        dynamo=False,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(f"{folder}/m.onnx", options)
stock.eval()
flash, without_onednn = copy.deepcopy(stock), copy.deepcopy(stock)
optimize_deberta(flash.deberta, backend="torch", sequence_lengths=sorted(set(map(len, inputs))))
deberta.use_fast_path(without_onednn, frozen=True)


def on_flash():
    logits = []
    for tokens in inputs:
        flash.deberta.encoder.activate_shape(len(tokens))
        logits.append(flash(**ours.tokenizer.pad([tokens], "cpu")).logits)
    return np.vstack(logits)


def on_onnx():
    batches = (ours.tokenizer.pad([tokens], "cpu") for tokens in inputs)
    return np.vstack([session.run(None, {k: v.numpy() for k, v in b.items()})[0] for b in batches])


systems = {f"stock, batches of {size}": in_batches(stock, size) for size in (1, 4)} | {
    "disentangled-flash": on_flash,
    "ONNX Runtime": on_onnx,
    "ours without oneDNN": in_batches(without_onednn, 4),
    "ours": lambda: np.array(ours.run(inputs, lambda output: output.logits)[0]),
}
seconds, logits = dict.fromkeys(systems, np.inf), {}
for _ in range(2):
    for name, system in systems.items():
        with timed() as clock:
            logits[name] = system()
        seconds[name] = min(seconds[name], clock.seconds)
tokens = sum(map(len, inputs))
for name, spent in seconds.items():
    difference = float(abs(logits[name] - logits["stock, batches of 1"]).max())
    report(
        name,
        tokens_a_second=tokens / spent,
        ours_is_faster=spent / seconds["ours"],
        logits_differ=difference,
    )

widest, rows = PackedLinear(torch.nn.Linear(768, 3072)), torch.randn(512, 768)
with timed() as clock:
    for _ in range(300):
        widest(rows)
limit = 300 * 2 * 512 * 768 * 3072 / clock.seconds
weights = [layer.weight.numel() for layer in linear_layers(stock.deberta.encoder).values()]
# The last layer computes only its keys and values for every token.
done = 2 * tokens * (sum(weights[:-6]) + 2 * 768 * 768) / seconds["ours"]
report("matrix products", limit_gflops=limit / 1e9, share_in_linear_layers=done / limit)
