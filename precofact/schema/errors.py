"""The one error that users are meant to see."""

from pydantic import ValidationError


class PrecofactError(Exception):
    """A problem that the user can mend. The command line prints it without a traceback."""


def describe(error: ValidationError) -> str:
    """Name each bad field and its fault, without echoing a value that may be megabytes long."""
    faults = []
    for fault in error.errors():
        field = ".".join(map(str, fault["loc"]))
        reason = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "missing":
            reason = "is missing"
        elif fault["type"] == "extra_forbidden":
            reason = "is not a known key"
        faults.append(f"field '{field}': {reason}" if field else reason)
    return "; ".join(faults)
