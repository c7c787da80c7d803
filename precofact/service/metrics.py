"""Gathers our Prometheus metrics from the agents of Ray's nodes, which export them."""

import urllib.request
from contextlib import suppress

import ray
from prometheus_client import generate_latest
from prometheus_client.core import Metric
from prometheus_client.parser import text_string_to_metric_families

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class _Gathered:
    def collect(self) -> list[Metric]:
        families: dict[str, Metric] = {}
        for node in ray.nodes():
            address = f"http://{node['NodeManagerAddress']}:{node['MetricsExportPort']}/metrics"
            if not node["Alive"]:
                continue
            with suppress(OSError), _direct.open(address, timeout=5) as page:  # it may be leaving
                ours = [
                    line for line in page.read().decode().splitlines() if "ray_precofact_" in line
                ]
                for family in text_string_to_metric_families("\n".join(ours)):
                    if families.setdefault(family.name, family) is not family:
                        families[family.name].samples += family.samples
        return list(families.values())


def exposition() -> bytes:
    return generate_latest(_Gathered())
