"""A comparison of two runs as one HTML file that needs nothing else to open."""

import jinja2

from precofact.io import storage
from precofact.schema.comparison import Comparison


def write_comparison(path: str, comparison: Comparison, old: str, new: str) -> None:
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "pages"), autoescape=True)
    page = pages.get_template("comparison.html").render(comparison=comparison, old=old, new=new)
    storage.write_text(path, page)
