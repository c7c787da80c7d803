"""The folder in which a run keeps what it has done so far, and which it then deletes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from precofact.io import storage
from precofact.io.storage.locks import exclusive
from precofact.schema.errors import PrecofactError

# All that a run puts there. This is how ours is told from a user's, as format 1 has no mark.
_OURS = {".lock", "input", "output", "answers", "features", "examples", "trials"}
_OURS |= {"predictions", "search"}
_STORED = re.compile(r"\.lock|trials/.*|\w+/(?:[0-9a-f]{20}\.\w+|\.[0-9a-f]{32}\.draft)")


def beside(output: str) -> str:
    return f"{storage.absolute(output)}.work"


def _is_ours(folder: str) -> bool:
    if not storage.is_folder(folder):
        return not storage.exists(folder)
    return set(storage.list_names(folder)) <= _OURS and all(
        map(_STORED.fullmatch, storage.list_files(folder))
    )


@contextmanager
def work_folder(folder: str) -> Iterator[str]:
    """Holds it for this run alone. One that we did not make is refused, as we would delete it."""
    if not _is_ours(folder):
        raise PrecofactError(
            f"{folder} is needed for work in progress, and holds files that precofact did not "
            "make. Move it, or choose another output"
        )
    with exclusive(folder):
        yield folder
