"""Browsers, and the real routes in front of a scripted checker. There is no Ray and no model."""

import asyncio
import re
import shutil
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from precofact.language.sentences import split_sentences
from precofact.schema.checked import CheckedClaim, CheckedText, Fault, Skipped
from precofact.schema.verdicts import Aspect, Conflict, Span, Verdict
from precofact.service import uploads
from precofact.service.api import build_api
from precofact.service.settings import ServiceSettings
from tests.servers import free_port, wait_until

AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")  # .ci/run installs it
INDEXED = ("The Tarn railway closed in 1964.", "The Orla mill has 40 looms.")
_NUMBER = re.compile(r"\d+")
_SKIPS = {"#": "heading", "|-": "heading", "Hello": "pleasantry", "I cannot": "no_answer"}
expect.set_options(timeout=30_000)


def _words(text):
    return set(re.findall(r"\w{3,}", text.lower()))


def _passages(claim, documents):
    """The sentences that share two words or more with the claim, the best first."""
    spans = [
        Span.of(documents, number, *span)
        for number, document in enumerate(documents)
        for span in split_sentences(document)
    ]
    shared = {span: len(_words(claim) & _words(span.text)) for span in spans}
    return sorted((s for s in spans if shared[s] > 1), key=shared.get, reverse=True)[:3]


class Scripted:
    """A sentence's number must be in its closest passage. One that says "never" disputes it."""

    def __init__(self, key_digest=None, index=None):
        self.key_digest, self.settings = key_digest, ServiceSettings(index=index)
        bundle = SimpleNamespace(members={}, data={}, ensemble=SimpleNamespace(review_below=0.5))
        self.plan = SimpleNamespace(bundle=bundle)
        self.reset()

    def reset(self):
        self.checked, self.evidence, self.error = [], None, None
        self.stalls = True  # at a sentence that says "stall"

    async def _judge(self, claim, documents):
        while "stall" in claim and self.stalls:
            await asyncio.sleep(0.02)
        if self.error:
            raise self.error
        passages = _passages(claim, documents)
        against = [span for span in passages if "never" in span.text]
        others = [span for span in passages if span not in against]
        return {
            "claim": claim,
            "label": "Support" if passages else "Neutral",
            "probabilities": {"Support": 0.8, "Neutral": 0.1, "Refute": 0.1},
            "passages": passages,
            "aspects": [],
            "conflict": Conflict(supporting=others, refuting=against) if against else None,
            "needs_review": bool(against),
            "review_reasons": ["sources_conflict"] * bool(against),
            "warnings": [],
        }

    async def verify(self, records):
        [record] = records
        fields = await self._judge(record.claim, record.documents)
        answers = {"claim_answer": "Zoë", "evidence_answer": "Zoë", "status": "agrees"}
        answers |= {"claim_span": None, "evidence_span": None}
        fields["aspects"] = [Aspect(kind="who", question=q, **answers) for q in record.question]
        return [Verdict(**record.to_row() | fields | {"id": 1})]

    async def check(self, record, part):
        self.evidence, text = record.documents, record.text
        spans = [span for span in split_sentences(text) if span[0] in range(*part)]
        sentences = " ".join(text[start:end] for start, end in spans)
        documents = record.documents or tuple(d for d in INDEXED if _passages(sentences, (d,)))
        claims, faults, skipped = [], [], []
        for start, end in spans:
            words = text[start:end]
            if reason := next((r for s, r in _SKIPS.items() if words.startswith(s)), None):
                skipped.append(Skipped(start=start, end=end, reason=reason))
                continue
            fields = await self._judge(words, documents)
            found = self._faults(words, start, fields["passages"])
            fields |= {"start": start, "end": end, "text": words, "score": 0.1 if found else 0.9}
            fields["working"] = "1991 - 1987 = 4 years" if "years" in words else None
            claims.append(CheckedClaim(**fields, miscited=False))
            faults += found
        self.checked += [claim.text for claim in claims]
        return CheckedText(
            **record.to_row() | {"id": 1, "evidence": list(documents), "warnings": []},
            score=0.1 if faults else 0.9,
            supported=not faults,
            declined=not claims and any(part.reason == "no_answer" for part in skipped),
            needs_review=False,
            spans=faults,
            claims=claims,
            skipped=skipped,
        )

    def _faults(self, words, at, passages):
        if not passages:
            return [Fault(start=at, end=at + len(words), kind="baseless", passage=None)]
        given = _NUMBER.findall(passages[0].text)
        about = {"kind": "conflict", "passage": passages[0], "suggestion": next(iter(given), None)}
        wrong = (number for number in _NUMBER.finditer(words) if number.group() not in given)
        return [Fault(start=at + n.start(), end=at + n.end(), **about) for n in wrong]


@contextmanager
def served(service):
    async def in_this_process(work):
        return uploads._result_or_refusal(work)

    port = free_port()
    config = uvicorn.Config(build_api(service), host="127.0.0.1", port=port, log_level="error")
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, daemon=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(uploads, "_run_apart", in_this_process)
        thread.start()
        wait_until(lambda: server.started, 30, "uvicorn")
        service.url = f"http://127.0.0.1:{port}"
        try:
            yield service
        finally:
            server.should_exit, service.stalls = True, False
            thread.join()


@contextmanager
def launched(name):
    if not (program := shutil.which(name)):
        pytest.skip(f"needs {name}")
    with sync_playwright() as playwright:
        if name == "chromium":
            yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        else:
            yield playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=program,
                firefox_user_prefs={"network.dns.disabled": True},  # so that it calls no one
            )


@contextmanager
def opened(browser, url):
    """The page, which must raise no error and ask no other host for anything."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda asked: asked.url.startswith(url) or faults.append(asked.url))
    page.goto(url)
    try:
        yield page
    finally:
        context.close()
    assert [fault for fault in faults if not str(fault).startswith(("data:", "blob:"))] == []


def finish(page):
    expect(page.locator("#cancel")).to_be_hidden()


def check(page, draft=None, source=None):
    for box, text in (("#text", draft), ("#source-1", source)):
        if text is not None:
            page.fill(box, text)
    page.click("#submit")
    finish(page)
    expect(page.locator("#error")).to_be_hidden()


def add(page, *files, to="#source-files"):
    page.set_input_files(to, files)
    finish(page)


def downloaded(page, button):
    """The bytes are taken as the page makes them, as Playwright has no downloads in Firefox."""
    page.evaluate("""() => {
        const make = URL.createObjectURL;
        window.saved = new Promise((resolve) => {
            URL.createObjectURL = (blob) => (resolve(blob), (URL.createObjectURL = make), "data:,");
            setTimeout(resolve, 90_000);
        });
    }""")
    page.click(button)
    return bytes(page.evaluate("async () => [...await (await saved).bytes()]"))


def assert_accessible(page):
    """In both colour schemes, and on a phone as on a laptop."""
    if not AXE.exists():
        pytest.skip("needs axe-core")
    page.evaluate(AXE.read_text())
    for scheme, width in (("light", 1366), ("dark", 360)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 740})
        assert [(v["id"], v["nodes"]) for v in page.evaluate("axe.run()")["violations"]] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
