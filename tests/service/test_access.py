import pytest

from precofact import PrecofactError
from precofact.service.access import check_exposure


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example"])
def test_beyond_loopback_needs_a_key_or_an_opt_out(host):
    with pytest.raises(PrecofactError, match="PRECOFACT_API_KEY"):
        check_exposure(host, None, False)
    check_exposure(host, b"digest", False)
    check_exposure(host, None, True)


def test_the_command_refuses_before_it_starts_anything(cli, monkeypatch):
    monkeypatch.setenv("PRECOFACT_API_KEY", " ")
    assert "lets others in" in cli("serve", "--host", "0.0.0.0", code=1).err
