"""A bundle's model card."""

from typing import Any

import yaml

from precofact.io import recipes
from precofact.pipeline.bundle import Bundle
from precofact.schema import spec

_SHOWN = {"accuracy": "accuracy", "f1": "token F1", "bleu": "BLEU-4"}
_MEANINGS = """\
Accuracy is of that member alone. Token F1 and BLEU-4 are of the reader alone, on the questions that
have a gold answer, over the claim's side and the evidence's together. A report gives the two sides
apart, and scores answers as verdicts show them: with any that the reader declined, but that plainly
agree with the claim's or differ from it. BLEU-4 needs runs of four words, so short answers score 0
even when right. The score that chose the checkpoint is accuracy, or the mean of F1 and BLEU-4.
"""
_LIMITS = """\
## Limits

- A verdict is about the given evidence, not about the truth.
- English only.
- The scores are on validation rows, which also chose the checkpoint. Other data will score lower.
- Each model keeps the licence of the checkpoint that it started from, and its data's terms.
"""


def model_card(bundle: Bundle, started_from: spec.Recipe) -> str:
    parts: dict[str, Any] = {"reader": started_from.reader} | {
        name: started_from.members.get(name, member)
        for name, member in bundle.recipe.members.items()
    }
    if "marker" in bundle.validation and started_from.marker:
        parts["marker"] = started_from.marker
    on_hub = {
        p.model for p in parts.values() if p.kind != "prompted" and not recipes.is_stored(p.model)
    }
    header = {"language": "en", "library_name": "precofact", "base_model": sorted(on_hub)}
    lines = [
        f"---\n{yaml.safe_dump(header)}---\n",
        "# A precofact verifier\n",
        "It tells whether evidence supports, refutes or is neutral on a claim.\n",
        "    precofact verify claims.jsonl -o verdicts.jsonl --model THIS_FOLDER\n",
        "Classifiers and the reader under `models/` also load with `from_pretrained`. "
        "A classifier takes the evidence first and the claim second. A folder that ends in "
        "`-adapter` holds only what training changed in a checkpoint.\n",
        "## Models\n",
        "| Part | Kind | Started from | On the validation rows |",
        "|---|---|---|---|",
    ]
    for name, part in parts.items():
        scores = bundle.validation.get(name, {})
        shown = [f"{words} {scores[key]:.3f}" for key, words in _SHOWN.items() if key in scores]
        if "untrained_score" in scores:
            before, after = scores["untrained_score"], scores["score"]
            shown += [f"training took its score from {before:.3f} to {after:.3f}"]
        origin = part.model if part.model in on_hub else part.model.rpartition("/")[2]
        lines.append(f"| {name} | {part.kind} | `{origin}` | {', '.join(shown) or 'not trained'} |")
    lines += [f"\nThe verdict uses: {', '.join(bundle.members)}.\n", _MEANINGS]
    if taught := bundle.validation.get("the distillation"):
        lines += [
            f"It agrees with its teacher on {taught['agreement']:.1%} of those rows, which is"
        ]
        lines += ["what its accuracy above means.\n"]
    lines += ["## Data\n"]
    lines += ["| Split | Rows | Fingerprint |", "|---|---|---|"]
    lines += [f"| {s} | {d['rows']:,} | `{d['fingerprint']}` |" for s, d in bundle.data.items()]
    return "\n".join([*lines, "", _LIMITS])
