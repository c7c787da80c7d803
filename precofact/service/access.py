"""Who may call the service."""

import hashlib
import hmac
import ipaddress
import os

from precofact.schema.errors import PrecofactError

KEY_VARIABLE = "PRECOFACT_API_KEY"


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.strip().encode()).digest()


def key_digest() -> bytes | None:
    """Only this travels to the replicas, so the key shows in no Serve config or log."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    return _digest(key) if key else None


def matches(key: str, digest: bytes) -> bool:
    return hmac.compare_digest(_digest(key), digest)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_exposure(host: str, digest: bytes | None, allow_unauthenticated: bool) -> None:
    if not (_is_loopback(host) or digest or allow_unauthenticated):
        raise PrecofactError(
            f"listening on {host} lets others in. Set {KEY_VARIABLE}, or opt out with "
            "--allow-unauthenticated (in a Serve config: allow_unauthenticated: true)"
        )
