"""Checked texts as one HTML file that needs nothing else to open."""

from collections.abc import Sequence

import jinja2

from precofact.io import storage
from precofact.io.reports.findings import findings_of, pieces_of
from precofact.schema.checked import CheckedText


def render_text(checked: CheckedText, anchor: int) -> str:
    """One text's part of the page, which is far smaller than its row."""
    findings = findings_of(checked)
    return _templates.get_template("text.html").render(
        checked=checked, findings=findings, pieces=pieces_of(checked, findings), anchor=anchor
    )


def write_report(path: str, texts: Sequence[str]) -> None:
    storage.write_text(path, _templates.get_template("report.html").render(texts=texts))


_templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "pages"), autoescape=True)
