"""The library in a few lines: python examples/show_verdicts.py [BUNDLE]"""

import sys

from precofact import Verifier

verifier = Verifier.load(sys.argv[1] if len(sys.argv) > 1 else None)
evidence = "Work on the Harwick bridge began in 1987. It opened to traffic in 1991."
for claim in (
    "The Harwick bridge opened in 1991.",
    "The Harwick bridge opened in 1987.",
    "The Harwick bridge is painted green.",
):
    verdict = verifier.verify(claim, evidence)
    print(f"\n{verdict.label} ({verdict.probabilities[verdict.label]:.0%}): {claim}")
    for aspect in verdict.aspects:
        answers = f"{aspect.claim_answer} / {aspect.evidence_answer or '-'}"
        print(f"  {aspect.status:10}  {aspect.question}  {answers}")
