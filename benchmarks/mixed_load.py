"""A small request's latency: alone, beside a batch of 64, a huge record, and stalled uploads."""

import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import requests
from common import evenly, records, report, served, timed

PORT = 8733
SMALL = {
    "claim": "The bridge opened in 1987.",
    "evidence": "It opened in 1991.",
    "question": ["When did the bridge open?"],
}
rows = evenly(records("scifact/dev.jsonl"), 64)
BATCH = [{"claim": r.claim, "evidence": r.evidence, "question": ["What happens?"]} for r in rows]
HUGE = SMALL | {"evidence": " ".join(r.evidence for r in records("wice/dev.jsonl"))[:600_000]}


def post(path, body):
    with timed() as clock:
        reply = requests.post(f"http://127.0.0.1:{PORT}/v1/verify{path}", json=body, timeout=180)
    return reply.status_code, clock.seconds


def small_requests(name, go_on):
    replies = []
    while go_on(len(replies)):
        replies.append(post("", SMALL))
        time.sleep(0.5)
    statuses, seconds = zip(*replies, strict=True)
    p50, p95 = np.quantile(seconds, [0.5, 0.95])
    report(name, statuses=dict(Counter(statuses)), p50=p50, p95=p95)


with served(PORT), ThreadPoolExecutor() as pool:
    post("", SMALL)
    small_requests("alone", lambda sent: sent < 10)
    for name, path, body in (
        ("a batch", "/batch", {"records": BATCH}),
        ("a huge record", "", HUGE),
    ):
        large = pool.submit(post, path, body)
        time.sleep(0.1)
        small_requests(f"beside {name}", lambda _, large=large: not large.done())
        report(name, status=large.result()[0], seconds=large.result()[1])
    with ExitStack() as uploads:
        for _ in range(200):
            upload = uploads.enter_context(socket.create_connection(("127.0.0.1", PORT)))
            upload.sendall(b"POST /v1/verify HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{")
        small_requests("beside 200 stalled uploads", lambda sent: sent < 10)
