"""Builds a shipped marker: heads on the frozen states of the default, or of its small model.

The inputs, the targets and the loss are those of `precofact train marker`. But the encoder runs
only once and its states are kept, so the same command again resumes, and takes a minute.
"""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize

from precofact.io import storage
from precofact.io.rows.writing import chunked
from precofact.models.encoders.tokens import Tokens
from precofact.models.marker.heads import Heads, Logits, save_heads
from precofact.models.marker.sentence_input import MarkerInput
from precofact.schema import spec
from precofact.schema.cases import Case
from precofact.schema.labels import LABELS
from precofact.schema.records import Row
from precofact.training.tasks.marker import as_read, sentences_of
from precofact.training.tasks.marking_loss import Targets, sentence_losses, targets_of
from weights import marked_rows
from weights.marker_states import States
from weights.mixture import SEED
from weights.written_rows import TRAINED, written_rows

# Sentences that fail, and that do not, of each of RAGTruth's tasks.
_RAGTRUTH = {"qa": (200, 1000), "summary": (120, 800), "data2txt": (400, 1200)}
_SUMMEDITS = 450, 390
_WEIGHT_OF_A_SURE_FAULT = 1.5  # one that was planted
_EPOCHS, _BATCH, _RATE = 3, 32, 1e-3
Placed = tuple[Row, Case]


@dataclass(frozen=True)
class Sentence:
    tokens: Tokens
    clues: torch.Tensor
    targets: Targets
    weight: float


def sentence(row: Row, case: Case, given: MarkerInput) -> Sentence:
    targets = targets_of(case, given.tokens, row)
    if "label" in row:  # a template knows its verdict, and that it asserts something
        targets |= {"verdict": LABELS.index(row["label"]), "role": 0}
    elif row["set"] in ("ragtruth", "summedits") and _is_inside(row, case):
        targets["role"] = 0
    is_planted = targets["verdict"] and row["set"] not in ("ragtruth", "summedits")
    weight = _WEIGHT_OF_A_SURE_FAULT if is_planted else 1.0
    return Sentence(given.tokens, torch.tensor(given.clues), targets, weight)


def _is_inside(row: Row, case: Case) -> bool:
    """Those sets do not mark chatter, which a summary has only at its ends."""
    assert case.origin
    inside = case.origin.start > 0 and case.origin.end < len(row["text"].rstrip())
    return row["set"] == "summedits" or (
        row["task"] != "qa" and inside and case.claim.endswith(".")
    )


def placed(rows: Iterable[Row]) -> list[Placed]:
    return [(row, case) for row in rows for case in sentences_of(row)]


def _sample(rows: Iterable[Row], failing: int, fine: int) -> list[Placed]:
    def fails(row: Row, case: Case) -> bool:
        assert case.origin
        return any(
            s["start"] < case.origin.end and case.origin.start < s["end"] for s in row["spans"]
        )

    found = placed(rows)
    random.Random(SEED).shuffle(found)
    found = list({(case.claim, case.documents): (row, case) for row, case in found}.values())
    return [x for x in found if fails(*x)][:failing] + [x for x in found if not fails(*x)][:fine]


def _training_sentences() -> list[Placed]:
    ragtruth = marked_rows.ragtruth_rows()
    return [
        *placed(written_rows(TRAINED)),
        *(
            x
            for task, counts in _RAGTRUTH.items()
            for x in _sample((r for r in ragtruth if r["task"] == task), *counts)
        ),
        *_sample(marked_rows.summedits_rows(), *_SUMMEDITS),
        *(placed([row])[-1] for row in marked_rows.table_rows()),
        *(placed([row])[0] for row in marked_rows.template_rows() if len(placed([row])) == 1),
        *placed(marked_rows.unrelated_rows()),
    ]


def _prepared(found: list[Placed], states: States) -> list[Sentence]:
    sentences = [sentence(row, *as_read(case, states.settings)) for row, case in found]
    states.add([each.tokens for each in sentences])
    return sentences


def distinct(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Twins share the sentences before the one in which they differ."""
    return list({tuple(each.tokens.ids): each for each in sentences}.values())


@torch.no_grad()
def calibrate(heads: Heads, states: States, texts: list[list[Sentence]], rows: list[Row]) -> None:
    """Shifts and softens the verdict, so that a text's weakest sentence gives the text's chance."""
    logits = [_logits(heads, states, text).verdict.double() for text in texts]
    signs = np.array([1 if row["supported"] else -1 for row in rows])
    kinds = [row["set"] if row["set"] in ("ragtruth", "summedits") else "written" for row in rows]
    weights = np.array([1 / kinds.count(kind) for kind in kinds])

    def loss(line: np.ndarray) -> float:
        scaled = (line[0] * each for each in logits)
        least = np.array([(each[:, 0] - each[:, 1:].logsumexp(1)).min() for each in scaled])
        return float(weights @ np.logaddexp(0, -signs * (least + line[1])))

    scale, shift = minimize(loss, [1.0, 0.0], method="Nelder-Mead").x
    heads.verdict.weight.mul_(scale)
    heads.verdict.bias.mul_(scale)
    heads.verdict.bias[0] += shift


def _logits(heads: Heads, states: States, batch: Sequence[Sentence]) -> Logits:
    stock = torch.stack([states.of(each.tokens, "logits") for each in batch])
    return heads([states.of(s.tokens, "read") for s in batch], [s.clues for s in batch], stock)


def fit_heads(sentences: Sequence[Sentence], states: States) -> Heads:
    torch.manual_seed(SEED)
    heads = Heads(states.of(sentences[0].tokens, "read").shape[-1])
    optimizer = torch.optim.AdamW(heads.parameters(), weight_decay=0.05)
    orders = (random.Random(epoch).sample(sentences, len(sentences)) for epoch in range(_EPOCHS))
    batches = [batch for order in orders for batch in chunked(order, _BATCH)]
    for step, batch in enumerate(batches):
        optimizer.param_groups[0]["lr"] = _RATE * min((step + 1) / 15, 1 - step / len(batches))
        losses = sentence_losses(_logits(heads, states, batch), [each.targets for each in batch])
        (losses @ torch.tensor([each.weight for each in batch]) / len(batch)).backward()
        torch.nn.utils.clip_grad_norm_(heads.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    return heads.eval()


def build_marker(settings: spec.Marker, work: Path) -> None:
    states = States(work / "states", settings)
    heads = fit_heads(distinct(_prepared(_training_sentences(), states)), states)
    rows = marked_rows.calibration_texts()
    calibrate(heads, states, [_prepared(placed([row]), states) for row in rows], rows)
    assert settings.heads
    (shipped := Path(storage.locate(settings.heads)[1])).mkdir(parents=True, exist_ok=True)
    save_heads(heads.state_dict(), str(shipped))
