"""Gathers our Prometheus metrics from the agents of Ray's nodes, which export them."""

from contextlib import closing
from http.client import HTTPConnection
from typing import Any

import ray
from prometheus_client import generate_latest
from prometheus_client.core import Metric
from prometheus_client.parser import text_string_to_metric_families
from ray._private.authentication.http_token_authentication import get_auth_headers_if_auth_enabled

from precofact.io.progress import log


def _exported_by(node: dict[str, Any]) -> str:
    host, port = node["NodeManagerAddress"], node["MetricsExportPort"]
    try:
        with closing(HTTPConnection(host, port, timeout=5)) as agent:
            agent.request("GET", "/metrics", headers=get_auth_headers_if_auth_enabled({}))
            lines = agent.getresponse().read().decode().splitlines()
    except OSError as error:  # it may be on its way out
        log.warning("No metrics from the node %s: %s", host, error)
        return ""
    return "\n".join(line for line in lines if "ray_precofact_" in line)


class _Gathered:
    def collect(self) -> list[Metric]:
        families: dict[str, Metric] = {}
        for node in filter(lambda node: node["Alive"], ray.nodes()):
            for family in text_string_to_metric_families(_exported_by(node)):
                if families.setdefault(family.name, family) is not family:
                    families[family.name].samples += family.samples
        return list(families.values())


def exposition() -> bytes:
    return generate_latest(_Gathered())
