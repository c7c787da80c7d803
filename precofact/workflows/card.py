"""A bundle's model card."""

import yaml

from precofact import recipes
from precofact.bundle import Bundle
from precofact.recipes import schema

_SHOWN = ("accuracy", "bleu", "f1", "untrained_score")
_LIMITS = """\
## Limits

- A verdict is about the given evidence, not about the truth.
- English only.
- The scores are on validation rows, which also chose the checkpoint. Other data will score lower.
- Each model keeps the licence of the checkpoint that it started from, and its data's terms.
"""


def model_card(bundle: Bundle, started_from: schema.Recipe) -> str:
    parts = {"reader": started_from.reader} | {
        name: started_from.members.get(name, member)
        for name, member in bundle.recipe.members.items()
    }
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
        "| Part | Kind | Started from | Validation |",
        "|---|---|---|---|",
    ]
    for name, part in parts.items():
        scores = bundle.validation.get(name, {})
        shown = [f"{key} {scores[key]:.3f}" for key in _SHOWN if key in scores]
        origin = part.model if part.model in on_hub else part.model.rpartition("/")[2]
        lines.append(f"| {name} | {part.kind} | `{origin}` | {', '.join(shown) or 'not trained'} |")
    lines += [f"\nThe verdict uses: {', '.join(bundle.members)}.\n", "## Data\n"]
    lines += ["| Split | Rows | Fingerprint |", "|---|---|---|"]
    lines += [f"| {s} | {d['rows']:,} | `{d['fingerprint']}` |" for s, d in bundle.data.items()]
    return "\n".join([*lines, "", _LIMITS])
