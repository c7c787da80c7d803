"""The library, Ray Data and Ray Serve give the same rows."""

import pytest
import requests

from precofact import Verifier
from precofact.pipeline.bundle import open_bundle
from tests.servers import finished, free_port, running, wait_until
from tests.tiny import ROOT, read_jsonl, write_jsonl

pytestmark = pytest.mark.slow
TEXTS = [
    {
        "text": "Hi! Zoë won 33 cups [2]. She left.",
        "evidence": ["Zoë won cups.", {"text": "Zoë won."}],
    },
    {
        "text": "No.",
        "prompt": "Did Zoë win?",
        "evidence": "Zoë won cups. " * 99,
        "supported": False,
    },
    {"text": "Zoë won.", "evidence": []},
]


def roughly(value):
    if isinstance(value, dict):
        return {key: roughly(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(roughly, value))
    return pytest.approx(value, abs=1e-4) if isinstance(value, float) else value


# The service's own tests have the bundle with answers.
@pytest.mark.parametrize(("bundled", "answers"), [(True, False), (False, True)])
def test_whole_rows_are_equal(recipe_file, tiny, rows, tmp_path, bundled, answers):
    model = str(ROOT / "tests/fixtures/bundle-v1") if bundled else recipe_file
    given = [
        *rows[:4],
        *({"claim": row["claim"], "evidence": row["evidence"]} for row in rows[4:8]),
        {"claim": "Zoë won 33 cups.", "evidence": ["Zoë won cups.", "Zoë won."], "note": [1]},
        {"claim": "Die Fähre ist gesunken.", "evidence": "a b " * 500, "questions": ["Was?"]},
        {"claim": "a b " * 500, "evidence": "c"},
    ]
    index, options = None, ["--model", model, *["--no-answers"] * (not answers)]
    texts = TEXTS
    if answers:
        corpus = write_jsonl(tmp_path / "corpus.jsonl", [{"text": r["evidence"]} for r in rows])
        index = str(tmp_path / "index")
        finished("precofact", "index", corpus, "-o", index, "--ray", "--encoder", tiny["bert"])
        given += [{"claim": rows[0]["claim"]}, {"claim": "Xerxes sang."}]
        texts = [*texts, {"text": f"{rows[0]['claim']} {rows[9]['claim']}"}]
        options += ["--index", index]
    verifier = Verifier(open_bundle(model), answers=answers, index=index)
    expected = [roughly(verdict.to_row()) for verdict in verifier.verify_many(given)]
    texts = [text | {"id": f"t{number}"} for number, text in enumerate(texts)]
    checked = [roughly(text.to_row()) for text in verifier.check_many(texts)]

    source, output = write_jsonl(tmp_path / "in.jsonl", given), tmp_path / "out.jsonl"
    finished("precofact", "verify", source, "-o", output, "--ray", *options)
    assert read_jsonl(output) == expected
    if answers:  # `check` has no --no-answers
        finished("precofact", "check", write_jsonl(source, texts), "-o", output, "--ray", *options)
        assert read_jsonl(output) == checked

    url = f"http://127.0.0.1:{(port := free_port())}"
    with running("precofact", "serve", "--port", port, *options, log=tmp_path / "log"):
        wait_until(lambda: requests.get(f"{url}/health").ok, what="the service")
        reply = requests.post(f"{url}/v1/verify/batch", json={"records": given})
        replies = [requests.post(f"{url}/v1/check", json=text).json() for text in texts]
    assert reply.json() == {"records": expected}
    assert replies == checked
