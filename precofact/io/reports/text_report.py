"""Checked texts as one HTML file that needs nothing else to open."""

import base64
import hashlib
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote as as_url
from urllib.request import url2pathname

import jinja2

from precofact.io import storage
from precofact.io.reports.findings import deciding_quotes, findings_of
from precofact.io.reports.markup import Mark, marked_html
from precofact.schema.checked import CheckedText
from precofact.schema.verdicts import Span

_STATES = {  # worst first
    "unsupported": "Not supported",
    "review": "Supported, but needs review",
    "supported": "Supported",
    "declined": "Declined",
}
# Users' quotation marks are escaped, so these match only what the template wrote.
_RANK = re.compile(r'data-state="(\w+)" data-score="([^"]+)"')
_FILE_LINK = re.compile(r'(?<=href=")file://([^"#]+)')


def render_text(checked: CheckedText, anchor: int) -> str:
    """One text's part of the page, which is far smaller than its row."""
    findings = findings_of(checked)
    marks = [Mark(s.start, s.end, "skipped", title=_why(s.reason)) for s in checked.skipped]
    for number, claim in enumerate(checked.claims, 1):
        marks.append(Mark(claim.start, claim.end, "claim", f"c{anchor}-{number}"))
    for number, found in enumerate(findings, 1):
        marks.append(Mark(found.start, found.end, found.kind, f"f{anchor}-{number}", number))
    marked, words = marked_html(checked.text, marks)
    return _templates.get_template("text.html").render(
        checked=checked,
        state=_state(checked),
        findings=findings,
        claims=[(claim, deciding_quotes(checked, claim)) for claim in checked.claims],
        marked=marked,
        words=words,
        anchor=anchor,
    )


def write_report(path: str, texts: Sequence[str]) -> None:
    """The worst texts come first, and the declined ones last, apart."""
    ranked = sorted(((*_rank(text), text) for text in texts), key=lambda each: each[:2])
    names = list(_STATES)
    script = _templates.get_template("filter.js").render()
    page = _templates.get_template("report.html").render(
        answers=[text for state, _, text in ranked if names[state] != "declined"],
        declined=[text for state, _, text in ranked if names[state] == "declined"],
        counts=Counter(names[state] for state, _, _ in ranked),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    storage.write_text(path, page if storage.is_remote(path) else _with_relative_links(page, path))


def _state(checked: CheckedText) -> str:
    if checked.declined:
        return "declined"
    if not checked.supported:
        return "unsupported"
    return "review" if checked.needs_review else "supported"


def _rank(text: str) -> tuple[int, float]:
    state, score = next(_RANK.finditer(text)).groups()
    return list(_STATES).index(state), float(score)


def _why(reason: str) -> str:
    return f"Not checked: {reason.replace('_', ' ')}"


def _pdf_link(passage: Span) -> str | None:
    """Only to a file on this machine: a source's name may be any text, an address too."""
    source, page = passage.source or "", re.match(r"pages? (\d+)", passage.place or "")
    is_local_pdf = source.lower().endswith(".pdf") and not re.match(r"[/\\]{2}", source)
    if not (is_local_pdf and os.path.isfile(source)):
        return None
    return Path(os.path.abspath(source)).as_uri() + (f"#page={page[1]}" if page else "")


def _with_relative_links(page: str, path: str) -> str:
    """So that they hold when the report and its sources are moved together."""
    folder = os.path.dirname(storage.absolute(path))

    def relative(link: re.Match[str]) -> str:
        return as_url(os.fsencode(Path(os.path.relpath(url2pathname(link[1]), folder)).as_posix()))

    return _FILE_LINK.sub(relative, page)


_templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "pages"), autoescape=True)
_templates.globals.update(states=_STATES, pdf_link=_pdf_link)
