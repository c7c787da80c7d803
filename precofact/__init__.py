"""Tell whether evidence supports, refutes or is neutral on a claim, and show why."""

from typing import TYPE_CHECKING, Any

from precofact.schema.checked import CheckedText
from precofact.schema.errors import PrecofactError
from precofact.schema.labels import Label
from precofact.schema.verdicts import Verdict

if TYPE_CHECKING:
    from precofact.pipeline.verifier import Verifier

__all__ = ["CheckedText", "Label", "PrecofactError", "Verdict", "Verifier"]


def __getattr__(name: str) -> Any:
    # Verifier brings in torch, which takes seconds that `precofact --help` should not wait for.
    if name == "Verifier":
        from precofact.pipeline.verifier import Verifier

        return Verifier
    raise AttributeError(f"module 'precofact' has no attribute {name!r}")
