"""Latency and throughput over loopback, against the offline batch, and then an overload."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import requests
from common import factify_sample, report, served, timed

from precofact import Verifier

URL = "http://127.0.0.1:8731"
rows = [record.to_row() for record in factify_sample(96)]
np.random.default_rng(0).shuffle(rows)


def post(row):
    with timed() as clock:
        status = requests.post(f"{URL}/v1/verify", json=row, timeout=180).status_code
    return status, clock.seconds


def memory_gb():
    return (
        sum(
            p.memory_full_info().uss
            for p in server.children(recursive=True)
            if p.status() != psutil.STATUS_ZOMBIE
        )
        / 1e9
    )


verifier = Verifier.load("stock")
verifier.verify_many(rows[:2])
with timed() as offline:
    verifier.verify_many(rows)
report("offline", per_second=len(rows) / offline.seconds)
del verifier

with served(URL.rpartition(":")[2], "--model", "stock") as server:
    post(rows[0])
    for clients in (1, 8, 32):
        sent = rows[::3] if clients == 1 else rows
        with timed() as clock, ThreadPoolExecutor(clients) as pool:
            statuses, seconds = zip(*pool.map(post, sent), strict=True)
        assert set(statuses) == {200}
        p50, p95 = np.quantile(seconds, [0.5, 0.95])
        speed = len(sent) / clock.seconds
        report(
            f"{clients} clients",
            p50=p50,
            p95=p95,
            per_second=speed,
            of_offline=speed * offline.seconds / len(rows),
        )

    memory, replies = [memory_gb()], []
    with ThreadPoolExecutor(128) as pool:
        for _ in range(4):  # ten seconds each, at ten times the rate that it can serve
            for _ in range(int(100 * speed)):
                replies.append(pool.submit(post, rows[len(replies) % len(rows)]))
                time.sleep(0.1 / speed)
            memory.append(memory_gb())
    statuses = dict(Counter(reply.result()[0] for reply in replies))
    report(
        "overload",
        statuses=statuses,
        memory_gb=np.round(memory, 2).tolist(),
        afterwards=post(rows[0]),
    )
