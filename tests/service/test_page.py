"""The page, in Chromium and Firefox, against a real service whose member we can hold up."""

import json
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from uuid import uuid4

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from precofact.io.rows.reading import RecordReader
from tests import samples
from tests.servers import finished, free_port, running, wait_until

pytestmark = pytest.mark.slow
KEY = "open-sesame"
AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")  # .ci/run installs it
SERVE = """
import json, sys
from precofact.service.launch import serve_until_stopped
from precofact.service.settings import ServiceSettings
serve_until_stopped(ServiceSettings(**json.loads(sys.argv[1])), "127.0.0.1", int(sys.argv[2]))
"""
released = threading.Event()
expect.set_options(timeout=30_000)


class Member(BaseHTTPRequestHandler):
    """It refutes "in 1987" at a claim's end, and keeps a claim that says "stall" waiting."""

    def do_POST(self):
        asked = self.rfile.read(int(self.headers["Content-Length"]))
        if b"stall" in asked:
            released.wait(60)
        message = {"role": "assistant", "content": "Refute" if b"in 1987." in asked else "Support"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        self.wfile.write(json.dumps({"choices": [choice]}).encode())


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return samples.write_all(tmp_path_factory.mktemp("page") / "sources")


@pytest.fixture(scope="module")
def url(recipe_file, sources):
    folder, port = sources.parent, free_port()
    finished("precofact", "index", sources, "-o", folder / "index", "--no-vectors")
    with ThreadingHTTPServer(("127.0.0.1", 0), Member) as member:
        threading.Thread(target=member.serve_forever, daemon=True).start()
        llm = {"kind": "prompted", "model": "m", "prompt": "zero-shot"}
        llm["base_url"] = f"http://127.0.0.1:{member.server_port}/v1"
        settings = {"model": recipe_file, "overrides": [f"members={json.dumps({'llm': llm})}"]}
        settings |= {"index": str(folder / "index"), "deadline_seconds": 12}
        environment = {"PRECOFACT_API_KEY": KEY, "XDG_CACHE_HOME": str(folder)}
        command = ["python", "-c", SERVE, json.dumps(settings), port]
        with running(*command, log=folder / "log", env=environment):
            wait_until(lambda: requests.get(f"http://127.0.0.1:{port}/health").ok, what="it")
            yield f"http://127.0.0.1:{port}"
        member.shutdown()


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    if not (program := shutil.which(request.param)):
        pytest.skip(f"needs {request.param}")
    with sync_playwright() as playwright:
        if request.param == "chromium":
            yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        else:
            yield playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=program,
                firefox_user_prefs={"network.dns.disabled": True},  # so that it calls no one
            )


@pytest.fixture
def page(browser, url):
    context = browser.new_context(viewport={"width": 1366, "height": 650})
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda asked: asked.url.startswith(url) or faults.append(asked.url))
    page.goto(url)
    page.click("#key-section summary")
    page.fill("#key", KEY)
    released.clear()
    yield page
    released.set()
    context.close()
    assert [fault for fault in faults if not str(fault).startswith(("data:", "blob:"))] == []


def ask(page, claim, source="It is there."):
    page.check("[value=claim]")
    page.fill("#claim", claim)
    page.fill("#source-1", source)
    page.press("#submit", "Enter")


def assert_accessible(page):
    if AXE.exists():
        page.evaluate(AXE.read_text())
        found = page.evaluate("axe.run()")["violations"]
        assert [
            (v["id"], v["nodes"]) for v in found if v["impact"] in ("serious", "critical")
        ] == []


def test_a_draft_against_files_and_then_a_correction(page, sources, tmp_path):
    (tmp_path / "cut.pdf").write_bytes(b"%PDF")
    page.set_input_files("#source-files", [tmp_path / "cut.pdf", sources / "bridge.pdf"])
    expect(page.locator("#error")).to_contain_text("cut.pdf: it is broken")
    draft = "😀 Hello! " + "It is <b>there</b>. " * 25 + "The bridge opened to traffic in 1987."
    page.fill("#text", draft)
    page.click("#submit")
    expect(page.locator("#label")).to_have_text("Not supported")
    expect(page.locator("#marked")).to_have_text(draft)
    page.locator("#marked .conflict", has_text="1987").press("Enter")
    expect(page.locator("#place")).to_have_text("bridge.pdf, page 2")
    expect(page.locator("#evidence .chosen")).to_contain_text("opened to traffic in 1991")
    expect(page.locator("#evidence .chosen")).to_be_in_viewport()
    assert page.locator("#marked b").count() == 0
    for scheme in ("dark", "light"):
        page.evaluate(f"document.documentElement.style.colorScheme = '{scheme}'")
        assert_accessible(page)

    page.locator("article", has_text="in 1987").locator("select").select_option("Neutral")
    # The file's bytes are taken as the page makes them: Playwright has no downloads in Firefox.
    page.evaluate("URL.createObjectURL = (blob) => ((window.saved = blob), 'data:,')")
    page.click("#download")
    (tmp_path / "corrections.jsonl").write_text(page.evaluate("saved.text()"), encoding="utf-8")
    [row] = RecordReader().records(str(tmp_path / "corrections.jsonl"), labelled=True)
    assert (row.claim[-8:], row.label) == ("in 1987.", "Neutral") and "1991" in row.documents[0]


def test_a_dropped_file_becomes_a_source(page):
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["<p>Zoë won.</p>"], "cup.html"));
        const drop = new Event("drop", {bubbles: true, cancelable: true});
        document.querySelector("#source-1").dispatchEvent(Object.assign(drop, {dataTransfer}));
    }""")
    expect(page.locator("#sources")).to_contain_text("cup.html")


def test_with_no_sources_the_index_is_searched(page):
    page.fill("#text", "The Harwick bridge opened to traffic in 1987. Xerxes sang.")
    page.click("#submit")
    expect(page.locator("article").first).to_contain_text("bridge.pdf, page")
    expect(page.locator("article").last).to_contain_text("Nothing in the sources is about this")


def test_a_claim_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 720})
    page.check("[value=claim]")
    page.fill("#claim", "<i>Zoë</i> won.")
    page.fill("#questions", "Who won?")
    page.press("#add-source", "Enter")  # the first stays empty
    page.keyboard.type("Zoë <img src=x> won.")
    page.press("#submit", "Enter")
    expect(page.locator("#label")).to_be_in_viewport()
    expect(page.locator("#evidence")).to_have_text("Source 2Zoë <img src=x> won.")
    expect(page.locator("#aspects td").first).to_have_css("display", "block")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert_accessible(page)
    expect(page.locator("#stale")).to_be_hidden()
    page.fill("#claim", "She lost.")
    expect(page.locator("#stale")).to_be_visible()


def test_what_was_typed_is_never_lost(page):
    page.fill("#text", "My draft.")
    page.fill("#source-1", "My source.")
    for example in (1, 3):
        page.select_option("#example", index=example)
    page.reload()
    page.click("#undo")
    expect(page.locator("#text")).to_have_value("My draft.")
    expect(page.locator("#source-1")).to_have_value("My source.")


@pytest.mark.parametrize("key", ["wrong", "open–sesame"])
def test_a_wrong_key(page, key):
    page.fill("#key", key)
    ask(page, "It is.")
    expect(page.locator("#error")).to_contain_text("The API key is wrong")
    expect(page.locator("#key")).to_be_focused()


def test_cancelling_overload_and_the_deadline(page, url):
    ask(page, f"It may stall {uuid4()}.")
    expect(page.locator("#progress")).to_be_visible()
    page.click("#cancel")
    expect(page.locator("#status")).to_have_text("Cancelled.")
    page.click("#submit")
    expect(page.locator("#error")).to_contain_text("ran out of time")

    def crowd(_):
        record = {"claim": "It may stall.", "evidence": str(uuid4()), "question": [" "]}
        reply = requests.post(
            f"{url}/v1/verify", json=record, headers={"Authorization": f"Bearer {KEY}"}
        )
        return reply.status_code == 429 and full.set()

    full = threading.Event()
    with ThreadPoolExecutor(70) as pool:
        pool.map(crowd, range(70))
        assert full.wait(30)
        page.click("#submit")
        expect(page.locator("#error")).to_contain_text("busy with other work")
        released.set()
