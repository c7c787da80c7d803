import errno

import pytest

from precofact import PrecofactError
from precofact.io.storage import retries


@pytest.mark.parametrize(
    ("fault", "raised", "tries"),
    [
        (OSError("AWS Error NETWORK_CONNECTION"), PrecofactError, 4),
        (OSError("AWS Error ACCESS_DENIED"), OSError, 1),
        (OSError(errno.ENOSPC, "full"), OSError, 1),
        (FileNotFoundError(), OSError, 1),
    ],
)
def test_tries_are_bounded_even_when_nested(monkeypatch, fault, raised, tries):
    monkeypatch.setattr(retries, "PAUSES", (0, 0, 0))
    calls = []

    def fail():
        calls.append(1)
        raise fault

    with pytest.raises(raised):
        retries.retried(retries.retried(fail))()
    assert len(calls) == tries
