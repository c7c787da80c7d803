import time

import pytest

from precofact import PrecofactError
from precofact.io import storage
from precofact.io.storage import locks


@pytest.fixture(autouse=True)
def quick_heartbeat(monkeypatch):
    monkeypatch.setattr(locks, "HEARTBEAT_SECONDS", 0.3)


def test_one_run_at_a_time(tmp_path, bucket):
    for folder in (str(tmp_path), f"{bucket}/run"):
        with (
            locks.exclusive(folder),
            pytest.raises(PrecofactError, match="another run"),
            locks.exclusive(folder),
        ):
            pass
        with locks.exclusive(folder):
            assert storage.exists(f"{folder}/.lock")


def test_a_killed_runs_lease_lapses(bucket):
    storage.write_json(f"{bucket}/run/.lock", "left behind")
    with locks.exclusive(f"{bucket}/run"):
        assert storage.read_json(f"{bucket}/run/.lock") != "left behind"


def test_a_run_that_lost_its_lease_stops_and_leaves_it_to_the_other(bucket):
    with pytest.raises(PrecofactError, match="took over"), locks.exclusive(f"{bucket}/run"):
        for _ in range(500):  # as a rival does, whose write may cross one of ours
            storage.write_json(f"{bucket}/run/.lock", "another's")
            time.sleep(0.02)
    assert storage.read_json(f"{bucket}/run/.lock") == "another's"
