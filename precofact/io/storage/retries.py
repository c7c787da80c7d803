"""Tries again after a fault that may pass, and only then."""

import errno
import time
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from precofact.schema.errors import PrecofactError

P = ParamSpec("P")
T = TypeVar("T")

PAUSES = (0.5, 2.0, 8.0)  # seconds before each further try
_LASTING = (FileNotFoundError, FileExistsError, PermissionError, IsADirectoryError)
_LASTING_CODES = {errno.ENOSPC, errno.EROFS, errno.ENOTDIR, errno.ENAMETOOLONG}
_LASTING_ON_S3 = ("ACCESS_DENIED", "NO_SUCH_BUCKET", "INVALID_ACCESS_KEY_ID")


def may_pass(error: BaseException | None) -> bool:
    return (
        isinstance(error, OSError)
        and not isinstance(error, _LASTING)
        and error.errno not in _LASTING_CODES
        and not any(code in str(error) for code in _LASTING_ON_S3)
    )


def retried(action: Callable[P, T]) -> Callable[P, T]:
    """Once it has given up, its error no longer passes, so a caller does not try it all again."""

    @wraps(action)
    def attempt(*arguments: P.args, **options: P.kwargs) -> T:
        pauses = iter(PAUSES)
        while True:
            try:
                return action(*arguments, **options)
            except OSError as error:
                if not may_pass(error):
                    raise
                if (pause := next(pauses, None)) is None:
                    raise PrecofactError(f"failed {len(PAUSES) + 1} times: {error}") from None
                time.sleep(pause)

    return attempt
