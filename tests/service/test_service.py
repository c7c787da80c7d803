"""`precofact serve`, with a key and an index. tests/test_ways_in.py checks its rows."""

import http.client
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests

from tests import samples
from tests.servers import Service, finished, still_running, wait_until

KEY = {"Authorization": f"Bearer {Service.key}"}
RECORD = {"claim": "A very private claim.", "evidence": "Some evidence.", "question": ["Who?"]}


def test_info(service):
    assert service.get("/v1/info").json()["members"] == {"text": "classifier", "fakenet": "fakenet"}


def test_the_key(service):
    for headers in ({}, {"Authorization": "Bearer wrong"}):
        assert (
            requests.post(f"{service.url}/v1/verify", json=RECORD, headers=headers).status_code
            == 401
        )
    assert requests.get(f"{service.url}/metrics").status_code == 401
    assert requests.get(f"{service.url}/health").ok


@pytest.mark.parametrize(
    ("path", "body", "where"),
    [
        ("", {"evidence": "a"}, ["claim"]),
        ("", RECORD | {"claim": "\ud83d"}, ["claim"]),
        ("", RECORD | {"evidence": "x" * 2_000_001}, ["evidence"]),
        ("/batch", {"records": [RECORD] * 65}, ["records"]),
        ("/batch", {"records": [RECORD, RECORD | {"question": [1]}]}, ["records", 1, "question"]),
    ],
)
def test_invalid_input_names_its_field_and_is_not_echoed(service, path, body, where):
    reply = service.post(f"/v1/verify{path}", body)
    assert (reply.status_code, reply.json()["detail"][0]["loc"]) == (422, ["body", *where])
    assert len(reply.content) < 300


def test_a_large_body_is_refused_before_it_has_all_been_sent(service):
    for header, start in (
        ({"Content-Length": "9000000"}, b"{"),
        ({"Transfer-Encoding": "chunked"}, b"900000\r\n" + b" " * 0x900000),
    ):
        connection = http.client.HTTPConnection("127.0.0.1", service.port, timeout=30)
        connection.request(
            "POST", "/v1/verify", start, KEY | header | {"Content-Type": "application/json"}
        )
        assert connection.getresponse().status == 413
        connection.close()


def test_a_huge_record_holds_up_no_other(service):
    huge = RECORD | {
        "evidence": "Who spoke then? " * 120_000,
        "question": [f"Who {n}?" for n in range(64)],
    }
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(service.post, "/v1/verify", huge)
        time.sleep(0.5)
        assert service.post("/v1/verify", RECORD).ok and not slow.done()
        assert slow.result().ok


def test_small_requests_are_served_beside_a_full_batch(service):
    records = [RECORD | {"evidence": f"Who spoke on day {n}? " * 2000} for n in range(64)]
    with ThreadPoolExecutor() as pool:
        batch, statuses = pool.submit(service.post, "/v1/verify/batch", {"records": records}), []
        while not batch.done():
            statuses.append(service.post("/v1/verify", RECORD).status_code)
    assert batch.result().ok and set(statuses) == {200} and len(statuses) > 2


def test_stalled_uploads_block_no_one_and_are_timed_out(service):
    uploads = [
        http.client.HTTPConnection("127.0.0.1", service.port, timeout=60) for _ in range(150)
    ]
    for upload in uploads:
        upload.request("POST", "/v1/verify", b"{", KEY | {"Content-Length": "99"})
    assert service.post("/v1/verify", RECORD).ok
    assert {upload.getresponse().status for upload in uploads} == {408}
    for upload in uploads:
        upload.close()


def test_overload_is_shed_and_passes(service, rows):
    with ThreadPoolExecutor(8) as pool:
        replies = list(
            pool.map(lambda _: service.post("/v1/verify/batch", {"records": rows}), range(8))
        )
    assert {reply.status_code for reply in replies} == {200, 429}
    assert all(reply.ok or reply.headers["Retry-After"] for reply in replies)
    assert service.post("/v1/verify", RECORD).ok


def test_metrics(service):
    service.post("/v1/verify", RECORD)
    names = ["requests_total", "verdicts_total", "batch_records_bucket", "stage_seconds_bucket"]
    wait_until(
        lambda: all(f"ray_precofact_{name}" in service.get("/metrics").text for name in names),
        60,
        "metrics",
    )


def test_schemathesis_finds_no_server_error(service):
    output = finished(
        "schemathesis",
        "run",
        f"{service.url}/openapi.json",
        "-H",
        f"Authorization: {KEY['Authorization']}",
        "--checks",
        "not_a_server_error,response_schema_conformance",
        "--max-examples",
        10,
        "--seed",
        0,
        "--phases",
        "examples,coverage,fuzzing",
        "--generation-database",
        "none",
    )
    operations = sum(map(len, service.get("/openapi.json").json()["paths"].values()))
    assert f"Tested: {operations}" in output


def test_an_upload_is_read_and_its_name_is_never_opened(service, tmp_path):
    def upload(name, content):
        address = f"{service.url}/v1/documents"
        return requests.post(address, content, params={"name": name}, headers=KEY, timeout=90)

    read = upload("a.xlsx", samples.write_excel(tmp_path / "a.xlsx").read_bytes()).json()
    last = read["places"][-1]
    assert (last["place"], read["text"][last["start"] :][:6]) == ("sheet Ferries, row 5", "| Tarn")
    assert "is empty" in upload(str(tmp_path / "a.xlsx"), b"").json()["detail"]


@pytest.mark.stops_the_service
def test_no_text_is_logged_and_ctrl_c_leaves_nothing(service):
    service.post("/v1/verify", RECORD)
    family = service.process.children(recursive=True)
    service.process.send_signal(signal.SIGINT)
    assert service.process.wait(90) == 0
    wait_until(lambda: not still_running(family), 30, "Ray to end")
    logs = Path(re.search(r"Ray's logs: (.*)", service.log.read_text())[1])
    assert not any(
        b"very private" in path.read_bytes()
        for path in [service.log, *logs.rglob("*")]
        if path.is_file()
    )
