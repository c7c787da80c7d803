"""An editor's whole job in each browser, against `precofact serve` with tiny models."""

import io
import json

import docx
import pytest
from playwright.sync_api import expect

from tests import samples
from tests.service import pages
from tests.service.pages import add, check, downloaded

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["chromium", "firefox"])
def test_from_a_word_file_back_to_a_word_file(service, name, tmp_path):
    with pages.launched(name) as browser, pages.opened(browser, service.url) as page:
        page.fill("#key", service.key)
        expect(page.locator("#index-note")).to_be_visible()
        add(page, samples.write_word(tmp_path / "library.docx"), to="#draft-file")
        add(page, samples.write_pdf(tmp_path / "bridge.pdf"))
        check(page)
        page.reload()
        page.fill("#key", service.key)
        # The tiny models' verdicts mean nothing, so the editor gives one.
        page.locator("#marked [data-stop]", has_text="medieval").click()
        page.select_option("#verdict", "Refute")
        expect(page.locator("#card h3")).to_have_text("A source says otherwise")
        expect(page.locator("#evidence")).to_contain_text("opened to traffic in 1991")

        document = docx.Document(io.BytesIO(downloaded(page, "#word-own")))
        assert document.sections[0].header.paragraphs[0].text == "Draft, do not circulate"
        assert any(comment.text.startswith("Conflict") for comment in document.comments)
        row = json.loads(downloaded(page, "#download"))
        assert (row["text"], row["supported"]) == ("It holds 33 medieval maps.", False)
