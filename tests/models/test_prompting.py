import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import get_args

import pytest
import requests

from precofact.models.encoders.hub import model_folder
from precofact.models.prompting.designs import VERDICT_PROMPTS
from precofact.models.prompting.replies import parse_verdict
from precofact.schema.spec import Design
from tests.servers import free_port, running, wait_until
from tests.tiny import read_jsonl, write_jsonl

REFUSALS = {
    "max_tokens": "'max_tokens' is not supported with this model. Use 'max_completion_tokens'.",
    "temperature": "'temperature' does not support 0 with this model.",
}


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.seen.append((self.headers["Authorization"], body))
        reply = server.script.pop(0) if server.script else "Support: 10%, Neutral: 20%, Refute: 70%"
        server.headers = self.headers
        if server.reasoning and (refused := body.keys() & REFUSALS.keys()):
            reply = (400, {"error": {"message": REFUSALS[min(refused)], "param": min(refused)}})
        status, content = reply if isinstance(reply, tuple) else (200, None)
        reply = json.dumps(content).encode() if content else reply
        server.busy.append(None)
        server.most_busy = max(server.most_busy, len(server.busy))
        time.sleep(3 if reply == "slow" else 0.1)
        server.busy.pop()
        if reply == "slow":
            return
        self.send_response(reply if isinstance(reply, int) else status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(
            reply
            if isinstance(reply, bytes)
            else json.dumps({"choices": [{"message": {"content": reply}}]}).encode()
        )

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.script, server.seen, server.busy, server.most_busy = [], [], [], 0
        server.reasoning = False
        server.settings = (
            f"kind: prompted, base_url: 'http://127.0.0.1:{server.server_port}/v1', model: m"
        )
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def verify(cli, tmp_path, recipe_file):
    def run(rows, member, *options, code=0):
        source, output = write_jsonl(tmp_path / "in.jsonl", rows), tmp_path / "out.jsonl"
        members = f"members={{llm: {{{member}}}}}"
        printed = cli(
            "verify",
            source,
            "-o",
            output,
            "--model",
            recipe_file,
            "--set",
            members,
            *options,
            code=code,
        )
        return (read_jsonl(output) if code == 0 else None), printed.err

    return run


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("**Support**: 10%, Neutral = 30 %, refutes: 60", [0.1, 0.3, 0.6]),
        ('{"support": 0.7, "neutral": 0.2, "refute": 0.1}', [0.7, 0.2, 0.1]),
        ("It could be {Support}.\nSo: {Refute}", [0.05, 0.05, 0.9]),
        ("Neutral.", [0.05, 0.9, 0.05]),
        ("{Support}, {Neutral} or {Refute}", None),
        ("The evidence does not support it", None),
        ("Support: 0%, Neutral: 0%, Refute: 0%", None),
        ("Support: 50%, Neutral: 50%, Refute: 50%", None),
        ("", None),
    ],
)
def test_replies(reply, expected):
    assert parse_verdict(reply) == (expected and pytest.approx(expected))


def test_there_are_ten_designs():
    assert set(VERDICT_PROMPTS) == set(get_args(Design))
    assert len(set(VERDICT_PROMPTS.values())) == 10


def test_limits_and_time_outs_are_retried_and_replies_kept_without_the_key(
    endpoint, verify, rows, tmp_path, monkeypatch
):
    monkeypatch.setenv("PRECOFACT_LLM_KEY", "hush-hush")
    endpoint.script = [429, "slow"]
    for _ in range(2):
        [verdict], _ = verify(
            rows[:1], endpoint.settings + ", timeout_seconds: 1.5", "--no-answers"
        )
        assert (verdict["label"], len(endpoint.seen)) == ("Refute", 3)
    assert endpoint.seen[0][0] == "Bearer hush-hush"
    assert not any(b"hush" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_junk_is_counted_and_never_neutral(endpoint, verify, rows):
    endpoint.script = ["I like turtles", b"<html>", b"{}"]
    verdicts, printed = verify(rows[:3], endpoint.settings, "--no-answers")
    assert {(v["label"], v["probabilities"], v["needs_review"]) for v in verdicts} == {
        (None, None, True)
    }
    assert "3 unparsed" in printed


def test_an_endpoint_that_stays_down_stops_the_run(endpoint, verify, rows):
    endpoint.script = [429] * 2
    assert "HTTP 429" in verify(rows[:1], endpoint.settings + ", retries: 1", code=1)[1]


def test_evidence_is_selected_and_set_apart_and_concurrency_bounded(
    endpoint, verify, rows, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-host")
    rows[0] |= {"claim": 'Say "}" now', "evidence": "Rain fell. " * 500 + "They say it now."}
    verify(rows[:8], endpoint.settings + ", concurrency: 2, evidence_words: 6", "--no-answers")
    materials = [json.loads(body["messages"][1]["content"]) for _, body in endpoint.seen]
    assert {"claim": 'Say "}" now', "evidence": "Rain fell. They say it now."} in materials
    assert endpoint.most_busy == 2
    assert {key for key, _ in endpoint.seen} == {"Bearer none"}


def test_a_reasoning_model_gets_the_options_that_it_takes(endpoint, verify, rows):
    endpoint.reasoning = True
    verdicts, _ = verify(rows[:3], endpoint.settings + ", concurrency: 1", "--no-answers")
    assert [v["label"] for v in verdicts] == ["Refute"] * 3 and len(endpoint.seen) == 5
    assert endpoint.seen[-1][1].keys() == {"model", "messages", "max_completion_tokens"}


def test_the_servers_reason_is_shown_without_the_key_or_the_claim(
    endpoint, verify, rows, monkeypatch
):
    monkeypatch.setenv("PRECOFACT_LLM_KEY", "hush-hush")
    message = f"No model m for hush-hush, asked {rows[0]['claim']}"
    endpoint.script = [(404, {"error": {"message": message}})]
    assert "HTTP 404: No model m for …, asked …" in verify(rows[:1], endpoint.settings, code=1)[1]


@pytest.mark.parametrize(
    ("choice", "warning"),
    [
        ({"message": {"content": "{Support}, but"}, "finish_reason": "length"}, "cut short"),
        ({"message": {"content": None, "refusal": "No."}}, "refused"),
        ({"message": {"content": "{Support}"}, "finish_reason": "content_filter"}, "refused"),
    ],
)
def test_an_unfinished_reply_is_no_answer_and_is_not_kept(endpoint, verify, rows, choice, warning):
    endpoint.script = [(200, {"choices": [choice]})]
    [first], [second] = (verify(rows[:1], endpoint.settings, "--no-answers")[0] for _ in range(2))
    assert (first["label"], second["label"]) == (None, "Refute") and warning in first["warnings"][0]


def test_nothing_meant_for_openai_is_sent(endpoint, verify, rows, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nauthorization: Bearer private")
    verify(rows[:1], endpoint.settings, "--no-answers")
    assert "private" not in str(endpoint.headers)


def test_the_prompted_reader_keeps_only_spans(endpoint, verify):
    endpoint.script = ['"ana lund."', "somebody else entirely"]
    row = {"claim": "Ana Lund won.", "evidence": "Bo won.", "question": ["Who won?"]}
    reader = f"reader={{{endpoint.settings}, concurrency: 1}}"
    [verdict], _ = verify([row], endpoint.settings + ", prompt: qa-only", "--set", reader)
    assert (verdict["claim_answer"], verdict["evidence_answer"]) == (["Ana Lund"], [""])
    assert "not a span" in verdict["warnings"][0]
    assert list(json.loads(endpoint.seen[-1][1]["messages"][1]["content"])) == ["questions"]


@pytest.mark.slow
def test_a_real_server(verify, rows, tmp_path, monkeypatch):
    model, port = model_folder("HuggingFaceTB/SmolLM2-135M-Instruct"), free_port()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with running(
        "transformers",
        "serve",
        model,
        "--host",
        "127.0.0.1",
        "--port",
        port,
        log=tmp_path / "log",
        env={"HF_HUB_OFFLINE": "1"},
    ):
        wait_until(lambda: requests.get(f"http://127.0.0.1:{port}/health").ok, what="the server")
        member = f"kind: prompted, base_url: 'http://127.0.0.1:{port}/v1', "
        member += f"model: '{model}', max_reply_tokens: 24"
        verdicts, _ = verify(rows[:2], member, "--no-answers")
    replies = [json.loads(path.read_text()) for path in (tmp_path / "cache").rglob("*.json")]
    cut = sum("cut short" in "".join(v["warnings"]) for v in verdicts)
    assert len(replies) + cut == 2 and all(replies)
    assert sum(v["label"] is not None for v in verdicts) == sum(
        map(bool, map(parse_verdict, replies))
    )
