"""The library, Ray Data and Ray Serve give the same rows."""

import json

import pytest

from precofact import Verifier
from precofact.io import storage
from precofact.pipeline.bundle import open_bundle
from tests.servers import running
from tests.tiny import EXAMPLES, read_jsonl, write_jsonl

ROWS = read_jsonl(EXAMPLES / "validation.jsonl")
CLAIMS = [
    *ROWS[:4],
    *({"claim": row["claim"], "evidence": row["evidence"]} for row in ROWS[4:8]),
    {"claim": "Zoë won 33 cups.", "evidence": ["😀", "Zoë won cups.", "Zoë won."], "note": [1]},
    {"claim": "Die Fähre ist gesunken.", "evidence": "a b " * 500, "questions": ["Was?"]},
    {"claim": "a b " * 500, "evidence": "c"},
    {"claim": ROWS[0]["claim"]},
    {"claim": "Xerxes sang."},
]
TEXTS = [
    {
        "id": "conversation",
        "messages": [
            {"role": "user", "content": "I am Zoë. Did I win?"},
            {"role": "tool", "content": "Zoë won 33 cups."},
            {"role": "assistant", "content": "You won 34 cups."},
        ],
    },
    {
        "id": "cited",
        "text": "Hi! Zoë won 33 cups [2]. She left.",
        "evidence": ["Zoë won cups.", {"text": "Zoë won."}],
    },
    {
        "id": "answer",
        "text": "No.",
        "prompt": "Did Zoë win?",
        "evidence": "Zoë won cups. " * 99,
        "supported": False,
    },
    {"id": "nothing retrieved", "text": "Zoë won.", "evidence": []},
    {"id": "searched for", "text": f"{ROWS[0]['claim']} {ROWS[9]['claim']}"},
]


def roughly(value):
    if isinstance(value, dict):
        return {key: roughly(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(roughly, value))
    return pytest.approx(value, abs=1e-4) if isinstance(value, float) else value


def rows_of(results):
    return [roughly(result.to_row()) for result in results]


@pytest.fixture(scope="session")
def library(served_model, served_index):
    return Verifier(open_bundle(served_model), index=served_index)


def test_served_verdicts(library, service):
    expected = rows_of(library.verify_many(CLAIMS))
    assert service.post("/v1/verify/batch", {"records": CLAIMS}).json() == {"records": expected}
    assert service.post("/v1/verify", CLAIMS[0]).json() == expected[0]


def test_served_texts(library, service):
    replies = [service.post("/v1/check", text).json() for text in TEXTS]
    assert replies == rows_of(library.check_many(TEXTS))


def test_a_verify_job_whose_worker_comes_late(
    library, cluster, served_model, served_index, bucket, tmp_path
):
    claims = CLAIMS + [{"claim": f"It has {n} looms.", "evidence": "It has 40."} for n in range(60)]
    job = ["jobs/verify.py", write_jsonl(tmp_path / "in.jsonl", claims), "-o", f"{bucket}/o.json"]
    job += ["--model", served_model, "--index", served_index]
    cluster.resize(0)
    with running("ray", *cluster.submit(*job), log=tmp_path / "log", env=cluster.env) as client:
        cluster.grow_when_asked()
        assert client.wait(600) == 0
    assert "Waiting up to 900 s" in (tmp_path / "log").read_text()
    assert storage.read_json(f"{bucket}/o.json") == rows_of(library.verify_many(claims))


def test_texts_against_an_index_that_ray_built(
    library, cluster, served_model, served_sources, tiny, tmp_path
):
    index, output = tmp_path / "index", tmp_path / "out.jsonl"
    cluster.run(
        "precofact", "index", *served_sources, "-o", index, "--encoder", tiny["bert"], "--ray"
    )
    options = ["-o", output, "--model", served_model, "--index", index, "--ray"]
    cluster.run("precofact", "check", write_jsonl(tmp_path / "in.jsonl", TEXTS), *options)
    assert read_jsonl(output) == rows_of(library.check_many(TEXTS))


def test_one_text_on_a_worker(library, cluster, served_model, served_index):
    text = TEXTS[-1]["text"]
    options = ["--model", served_model, "--index", served_index, "--json", "--ray"]
    printed = cluster.run("precofact", "check", "--text", text, *options)
    assert "Ray's logs" in printed and "Running on" not in printed  # the driver loads no model
    assert [json.loads(printed.splitlines()[0])] == rows_of(library.check_many([{"text": text}]))
