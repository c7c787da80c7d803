"""The library, Ray Data and Ray Serve give the same rows."""

import pytest
import requests

from precofact import Verifier
from precofact.bundle import open_bundle
from tests.servers import finished, free_port, running, wait_until
from tests.tiny import ROOT, read_jsonl, write_jsonl

pytestmark = pytest.mark.slow


# The service's own tests have the bundle with answers.
@pytest.mark.parametrize(("bundled", "answers"), [(True, False), (False, True), (False, False)])
def test_whole_rows_are_equal(recipe_file, rows, tmp_path, bundled, answers):
    model = str(ROOT / "tests/fixtures/bundle-v1") if bundled else recipe_file
    given = [
        *rows[:4],
        *({"claim": row["claim"], "evidence": row["evidence"]} for row in rows[4:8]),
        {"claim": "Zoë won 33 cups.", "evidence": ["Zoë won cups.", "Zoë won."], "note": [1]},
        {"claim": "Die Fähre ist gesunken.", "evidence": "a b " * 500, "questions": ["Was?"]},
        {"claim": "a b " * 500, "evidence": "c"},
    ]
    expected = [
        verdict.to_row() | {"probabilities": pytest.approx(verdict.probabilities, abs=1e-4)}
        for verdict in Verifier(open_bundle(model), answers=answers).verify_many(given)
    ]
    options = ["--model", model, *["--no-answers"] * (not answers)]

    source, output = write_jsonl(tmp_path / "in.jsonl", given), tmp_path / "out.jsonl"
    finished("precofact", "verify", source, "-o", output, "--ray", *options)
    assert read_jsonl(output) == expected

    url = f"http://127.0.0.1:{(port := free_port())}"
    with running("precofact", "serve", "--port", port, *options, log=tmp_path / "log"):
        wait_until(lambda: requests.get(f"{url}/health").ok, what="the service")
        reply = requests.post(f"{url}/v1/verify/batch", json={"records": given})
    assert reply.json() == {"records": expected}
