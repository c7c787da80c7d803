"""Tiny random models, built without a download."""

import json
import re
import string
import tracemalloc
from pathlib import Path

import pytest
import torch
import transformers as hf
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from precofact.io import storage
from precofact.models.marker.heads import Heads, save_heads
from precofact.schema.cases import ROLES

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 64,
}
NLI_LABELS = {0: "contradiction", 1: "entailment", 2: "neutral"}  # not our order, on purpose


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def write_jsonl(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def assert_same_verdicts(path, expected):
    with storage.open_file(path) as file:
        rows = [json.loads(line) for line in file.read().splitlines()]
    assert rows == [
        v.to_row() | {"probabilities": pytest.approx(v.probabilities, abs=1e-4)} for v in expected
    ]


def tokenizer():
    words = sorted(set(re.findall(r"[a-z]{2,}", (EXAMPLES / "train.jsonl").read_text().lower())))
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *string.punctuation]
    pieces += [f"##{letter}" for letter in letters] + words[::3]
    backend = Tokenizer(models.WordPiece({p: i for i, p in enumerate(pieces)}, unk_token="[UNK]"))
    backend.normalizer = normalizers.BertNormalizer()
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    special = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep")}
    return hf.PreTrainedTokenizerFast(tokenizer_object=backend, **special)


def deberta_config(**changes):
    return hf.DebertaV2Config(
        **SIZES
        | {
            "vocab_size": 600,
            "relative_attention": True,
            "share_att_key": True,
            "position_biased_input": False,
            "pos_att_type": ["p2c", "c2p"],
            "norm_rel_ebd": "layer_norm",
            "position_buckets": 16,
            "max_position_embeddings": 48,  # so that far distances saturate in short tests
            "pooler_hidden_size": 32,
            "initializer_range": 0.2,
            "id2label": NLI_LABELS,
        }
        | changes
    )


def build_models(folder):
    torch.manual_seed(0)
    bert = hf.BertConfig(vocab_size=600, initializer_range=0.2, **SIZES)
    t5 = hf.T5Config(
        vocab_size=600,
        d_model=32,
        d_kv=16,
        d_ff=64,
        num_layers=1,
        num_heads=2,
        decoder_start_token_id=0,
    )
    gpt2 = hf.GPT2Config(
        vocab_size=600, n_embd=32, n_layer=1, n_head=2, bos_token_id=2, eos_token_id=3
    )
    built = {
        "nli": hf.DebertaV2ForSequenceClassification(deberta_config()),
        "reader": hf.BertForQuestionAnswering(bert),
        "bert": hf.BertModel(bert),
        "t5": hf.T5ForConditionalGeneration(t5),
        "gpt2": hf.GPT2LMHeadModel(gpt2),
    }
    shared = tokenizer()
    for name, model in built.items():
        model.save_pretrained(folder / name)
        shared.save_pretrained(folder / name)
    for role in ("asserts", "no_answer"):  # heads that take every sentence to have that role
        (folder / role).mkdir()
        heads = Heads(SIZES["hidden_size"])
        heads.role.bias.data[ROLES.index(role)] = 9
        save_heads(heads.state_dict(), str(folder / role))
    return {name: str(folder / name) for name in (*built, "asserts", "no_answer")}


def marker_of(tiny, role="asserts"):
    """As an override: the tiny recipe itself has no marker."""
    return f"marker={{model: {tiny['nli']}, heads: {tiny[role]}, meaning: null}}"


def recipe_content(tiny):
    return {
        "questions": {"generator": "cloze"},
        "reader": {"model": tiny["reader"], "always_answer": True},
        "judge": {"model": tiny["nli"]},
        "marker": None,
        "members": {
            "text": {"model": tiny["nli"], "max_tokens": 128},
            "both": {"model": tiny["nli"], "max_tokens": 192, "layout": "both"},
            "fakenet": {"kind": "fakenet", "model": tiny["bert"], "max_tokens": 64, "width": 16},
        },
        "features": {"simcse": tiny["bert"], "mpnet": tiny["bert"]},
        "training": {"epochs": 1, "batch_size": 16, "learning_rate": 1e-3},
        "ensemble": {"trials": 5, "folds": 2},
    }


def peak_bytes(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
