"""The page in Chromium, against the real routes and a scripted checker."""

import io
import json

import docx
import pytest
import requests
from fastapi import HTTPException
from playwright.sync_api import expect

from precofact.io.documents.loading import FORMATS
from precofact.io.rows.reading import RecordReader
from precofact.schema.texts import TextRecord
from precofact.service import access
from tests import samples
from tests.service import pages
from tests.service.pages import add, assert_accessible, check, downloaded, finish

pytestmark = pytest.mark.slow
SOURCE = "The bridge opened to traffic in 1991. The bridge is 410 metres long. Cyclists cross free."
DRAFT = "😀 The bridge opened in 1987. Cyclists cross free. It won awards. It is 400 metres long."
TRUE = "Cyclists cross free. "


@pytest.fixture(scope="module")
def browser():
    with pages.launched("chromium") as browser:
        yield browser


@pytest.fixture(scope="module")
def checker():
    with pages.served(pages.Scripted()) as checker:
        yield checker


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return samples.write_all(tmp_path_factory.mktemp("page") / "sources")


@pytest.fixture
def page(browser, checker):
    checker.reset()
    with pages.opened(browser, checker.url) as page:
        yield page
    checker.stalls = False


def marks(page):
    return page.locator("#marked mark")


def corrections(page, button="#download"):
    return [json.loads(line) for line in downloaded(page, button).splitlines()]


def comments_in(content):
    document = docx.Document(io.BytesIO(content))
    return document, [comment.text for comment in document.comments]


def test_a_file_added_while_a_check_runs_is_kept(page, checker, sources):
    page.fill("#text", "It may stall.")
    page.fill("#source-1", SOURCE)
    page.click("#submit")
    page.set_input_files("#source-files", sources / "mill.html")
    expect(page.locator("#sources")).to_contain_text("mill.html")
    expect(page.locator("#doing")).to_have_text("Checking…")
    checker.stalls = False
    expect(page.locator("#stale")).to_be_visible()
    page.click("#check-again")
    finish(page)
    assert "looms" in checker.evidence[1]


def test_a_file_is_listed_once_and_a_broken_one_is_named(page, sources, tmp_path):
    (tmp_path / "cut.pdf").write_bytes(b"%PDF")
    (tmp_path / "mill.html").write_text("<p>Another mill.")
    add(page, sources / "mill.html")
    add(page, tmp_path / "cut.pdf", sources / "mill.html", tmp_path / "mill.html")
    expect(page.locator("#sources b")).to_have_text(["mill.html", "mill.html (2)"])
    expect(page.locator("#status")).to_have_text("mill.html is already a source.")
    expect(page.locator("#error")).to_contain_text("cut.pdf")
    assert set(page.get_attribute("#source-files", "accept").split(",")) == set(FORMATS) - {""}


def test_a_dropped_file_becomes_a_source(page):
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["<p>Zoë won.</p>"], "cup.html"));
        const drop = new Event("drop", {bubbles: true, cancelable: true});
        document.querySelector("#source-1").dispatchEvent(Object.assign(drop, {dataTransfer}));
    }""")
    expect(page.locator("#sources")).to_contain_text("cup.html")


def test_results_show_as_they_come_and_outlast_a_cancel_and_a_reload(page, checker):
    page.fill("#text", f"The bridge opened in 1987. {TRUE * 18}It may stall.")
    page.fill("#source-1", SOURCE)
    page.click("#submit")
    expect(marks(page)).to_have_text(["1987"])
    page.click("#cancel")
    expect(page.locator("#status")).to_have_text("Cancelled.")
    page.reload()
    expect(marks(page)).to_have_text(["1987"])
    expect(page.locator("#summary")).to_contain_text("So far, 97% of the draft is checked")
    expect(page.locator("#word-new")).to_be_hidden()
    checker.stalls = False
    page.click("#check-rest")
    expect(marks(page)).to_have_text(["1987", "It may stall."])
    assert checker.checked.count("The bridge opened in 1987.") == 1


def test_the_last_results_stay_until_there_are_new_ones(page):
    check(page, DRAFT, SOURCE)
    page.fill("#text", "It may stall.")
    page.click("#submit")
    page.click("#cancel")
    expect(marks(page)).to_have_count(3)
    expect(page.locator("#stale")).to_be_visible()
    expect(page.locator("#accept")).to_have_count(0)


def test_no_run_of_examples_costs_the_user_their_work(page):
    check(page, DRAFT, SOURCE)
    page.select_option("#example", index=1)
    page.fill("#text", "An example, edited.")
    for example in (2, 3):
        page.select_option("#example", index=example)
    expect(page.locator("#result")).to_be_hidden()
    page.reload()
    for text in ("An example, edited.", DRAFT, "An example, edited.", DRAFT):
        page.click("#undo")
        expect(page.locator("#text")).to_have_value(text)
    expect(page.locator("#source-1")).to_have_value(SOURCE)
    expect(marks(page)).to_have_count(3)


def test_corrections_on_a_long_source_are_kept_listed_and_removed(page, tmp_path):
    (tmp_path / "long.txt").write_text((samples.FILLER * 5 + "\n\n") * 900)
    add(page, tmp_path / "long.txt")
    check(page, " ".join(f"Claim {number} is new." for number in range(20)))
    page.keyboard.type("dn" * 20)
    page.reload()
    expect(page.locator("#correction-list li")).to_have_count(20)
    expect(page.locator("#label")).to_have_text("Supported")
    page.get_by_label("Remove the correction of “Claim 7 is new.”").click()
    expect(marks(page)).to_have_text(["Claim 7 is new."])
    with page.expect_download() as download:
        page.click("#download")
    rows = [json.loads(line) for line in download.value.path().read_text().splitlines()]
    assert len(rows) == 19 and all(len(row["evidence"][0]) > 400_000 for row in rows)


def test_the_page_says_when_the_browser_has_no_room(page):
    page.evaluate("sessionStorage.other = 'x'.repeat(5_200_000)")
    page.fill("#source-1", "Long. " * 10_000)
    expect(page.locator("#unsaved")).to_be_visible()
    page.fill("#source-1", "Short.")
    expect(page.locator("#unsaved")).to_be_hidden()


def test_corrections_are_labelled_rows(page):
    page.click("#asking summary")
    page.fill("#prompt", "What of the bridge?")
    check(
        page,
        f"# Facts\n\n{DRAFT}\n\n| Bridge | Metres |\n|---|---|\n| bridge is long | 9 |",
        SOURCE,
    )
    page.keyboard.type("a")
    finish(page)
    page.keyboard.type("nd")
    page.locator("#marked .claim", has_text="Cyclists").click()
    page.select_option("#verdict", "Neutral")
    marks(page).last.click()
    page.select_option("#verdict", "Refute")
    rows = corrections(page)
    assert [
        (row["supported"], [(row["text"][s["start"] : s["end"]], s["kind"]) for s in row["spans"]])
        for row in rows
    ] == [
        (False, [("1987", "conflict")]),
        (True, []),
        (False, [("Cyclists cross free.", "baseless")]),
        (False, [("9", "conflict")]),
    ]
    assert rows[1]["prompt"] == "What of the bridge?\n# Facts\nCyclists cross free."
    assert rows[3]["text"].startswith("| Bridge | Metres |\n|---|---|\n")
    assert all(TextRecord(**row).documents == (SOURCE,) for row in rows)


def test_the_keyboard_goes_from_mark_to_mark_and_mends_them(page, checker):
    check(page, DRAFT, SOURCE)
    for key, words in zip("nnnp", ["It won awards.", "400", "1987", "400"], strict=True):
        page.keyboard.press(key)
        expect(page.locator("#marked :focus")).to_have_text(words)
    checker.checked.clear()
    page.keyboard.press("a")
    expect(page.locator("#text")).to_have_value(DRAFT.replace("400", "410"))
    finish(page)
    assert checker.checked == ["It is 410 metres long."]
    page.keyboard.press("u")
    expect(page.locator("#text")).to_have_value(DRAFT)
    expect(page.locator("#corrections")).to_be_hidden()
    finish(page)
    page.keyboard.type("pd")
    expect(marks(page)).to_have_text(["1987", "400"])
    page.keyboard.type("pe1991")
    expect(page.locator("#text")).to_have_value(DRAFT.replace("1987", "1991"))
    check(page, DRAFT.replace("Cyclists", "Walkers and cyclists"))  # the dismissal holds
    expect(marks(page)).to_have_text(["1987", "400"])


LONG = """# Bridge

One is 😀{0}. Two is so{0}. Three is so{0}. Four is so{0}.

They are:

- Five is so.
- Six is so.
- Seven is so.

# Mill

Eight is so. Nine is so. Ten is so. Last is so.""".format(", and so on" * 6)
# What is replaced, by what, and the first word of each sentence that must be checked again.
EDITS = [
    ("One", "One", ""),
    ("Two is so", "Two is not so", "Two Three"),
    ("😀", "😎", "One Two"),
    ("Nine is so. ", "", "Eight Ten Last"),  # short sentences are read several at a time
    ("Last is so.", "Last is so. More is so.", "Last More"),
    ("on. Three", "on Three", "Two Four"),
    ("They are:", "They are not:", "They Five Six Seven"),
    ("# Bridge", "# Old bridge", "One Two Three Four They Five Six Seven"),
    ("# Mill\n\n", "", "Seven Eight Nine Ten Last"),
]


def test_only_what_changed_is_checked_again(page, checker):
    def shown():
        return page.locator("#marked [data-stop]").evaluate_all(
            "(nodes) => nodes.map((node) => [node.textContent, node.tagName, node.dataset.stop])"
        )

    check(page, LONG, SOURCE)
    at_first = shown()
    for old, new, checked in EDITS:
        checker.checked.clear()
        check(page, LONG.replace(old, new))
        assert [claim.strip("- ").split()[0] for claim in checker.checked] == checked.split()
        check(page, LONG)
        assert shown() == at_first
    checker.checked.clear()
    page.click("#check-all")
    finish(page)
    assert len(checker.checked) == 12


def test_a_new_source_or_question_has_all_checked_again(page, checker):
    check(page, DRAFT, SOURCE)
    check(page, source=f"{SOURCE} It won awards.")
    page.click("#asking summary")
    page.fill("#prompt", "When?")
    check(page)
    assert len(checker.checked) == 12


def test_one_click_leads_to_the_sentence_and_another_to_the_pdfs_page(page, sources, tmp_path):
    (tmp_path / "long.txt").write_text((samples.FILLER + "\n\n") * 60)
    add(page, tmp_path / "long.txt", sources / "bridge.pdf")
    check(page, "It won awards. The bridge opened to traffic four years after the work began.")
    page.reload()
    page.locator("#marked .claim").click()
    expect(page.locator("#card h3")).to_have_text("Supported")
    expect(page.locator("#working")).to_have_text("Working: 1991 - 1987 = 4 years")
    expect(page.locator("#place")).to_have_text("bridge.pdf, page 2")
    page.locator("#evidence").scroll_into_view_if_needed()
    expect(page.locator("#evidence .chosen")).to_contain_text("opened to traffic in 1991")
    expect(page.locator("#evidence .chosen")).to_be_in_viewport()
    with page.context.expect_page() as opening:
        page.get_by_text("Open at page 2").click()
    opening.value.wait_for_url("blob:**/*#page=2")
    assert opening.value.evaluate("document.contentType") == "application/pdf"


def test_a_tables_cell_is_shown_in_its_row_under_the_headers(page, checker, sources):
    page.fill("#source-1", "| Mill | Looms |\n|---|---|\n| Old Orla mill | 40 |\n| Other | 3 |")
    add(page, sources / "fares.xlsx")
    check(page, "The Tarn discount is 30%. The old Orla mill has 41.")
    assert "Discount: 25%." in checker.evidence[1]
    expect(page.locator(".quote th")).to_have_text(["Fare", "Discount", "Since"])
    expect(page.locator(".quote tbody tr")).to_contain_text(["Tarn"])
    expect(page.locator(".quote mark")).to_have_text("25%")
    expect(page.locator("#place")).to_have_text("fares.xlsx, sheet Ferries, row 5")
    assert_accessible(page)
    page.click("#next")
    expect(page.locator(".quote :is(th, td)")).to_have_text(
        ["Mill", "Looms", "Old Orla mill", "40"]
    )


def test_sources_that_disagree_are_quoted_whole(page):
    quotes = [
        f"The railway {verb}, {'and so on, ' * 35}as all know."
        for verb in ("closed", "never closed")
    ]
    check(page, "The railway closed.", " ".join(quotes))
    expect(page.locator("#card h3")).to_have_text("The sources disagree")
    expect(page.locator(".quote p")).to_have_text(quotes)
    expect(page.locator("#review")).to_be_visible()


def test_markdown_is_rendered_and_harmless(page, checker):
    hostile = (
        "<img src=/seen onerror=window.ran=1> <script>window.ran=1</script> "
        "[a link](javascript:window.ran=(1)) ![a picture](/seen.png)"
    )
    draft = f"# Bridge\n\nThe **bridge *opened* in 1987**, 2*3*4 `a_b_`.\n\n1. {hostile}\n   - Deep"
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    check(page, f"{draft}\n\n> Quoted\n\n```\n**raw**\n```", f"{SOURCE}\n\n{hostile}")
    for selector, words in {
        ".heading": "Bridge",
        "strong": "bridge opened in 1987",
        "strong em": "opened",
        "strong mark": "1987",
        "code": "a_b_",
        "ol ul li": "Deep",
        "blockquote": "Quoted",
        "pre": "**raw**",
    }.items():
        expect(page.locator(f"#marked {selector}")).to_have_text(words)
    expect(page.locator("#marked")).to_contain_text("2*3*4")
    for pane in ("#marked", "#evidence"):
        expect(page.locator(pane)).to_contain_text("<script>window.ran=1</script> a link a picture")
        page.locator(f"{pane} .link").first.click()
    assert page.locator("main :is(img, script, a)").count() == 0
    assert not page.evaluate("window.ran") and not any("seen" in url for url in asked)
    assert_accessible(page)


def test_a_word_draft_comes_back_with_comments(page, sources):
    add(page, sources / "library.docx", to="#draft-file")
    check(page, source="It holds 35 medieval maps.")
    page.reload()
    document, comments = comments_in(downloaded(page, "#word-own"))
    assert document.sections[0].header.paragraphs[0].text == "Draft, do not circulate"
    assert "Source 1 says: “It holds 35 medieval maps.”" in comments[0] and len(comments) == 3
    expect(page.locator("#word-new")).to_be_hidden()

    page.click("#accept")
    finish(page)
    page.click("#next")
    page.click("#dismiss")
    _, comments = comments_in(downloaded(page, "#word-own"))
    assert "Suggestion: 35" in comments[0] and len(comments) == 2
    document, comments = comments_in(downloaded(page, "#word-new"))
    assert "It holds 35 medieval maps." in [p.text for p in document.paragraphs]
    assert len(comments) == 1


def test_comments_are_refused_for_a_bad_row_or_file(checker):
    row = requests.post(f"{checker.url}/v1/check", json={"text": DRAFT, "evidence": SOURCE}).json()
    for body, status, words in (
        ({"checked": row | {"text": "Short."}}, 422, "outside its text"),
        ({"checked": row, "draft": "bm90IFdvcmQ="}, 422, "does not open as a Word document"),
        ({"checked": row, "draft": "A"}, 422, "Base64"),
    ):
        reply = requests.post(f"{checker.url}/v1/comments", json=body)
        assert reply.status_code == status and words in reply.text


def test_what_is_skipped_says_why_and_a_refusal_is_no_answer(page):
    check(page, "Hello there. I cannot say.", SOURCE)
    expect(page.locator("#label")).to_have_text("No answer")
    assert "a pleasantry" in page.locator("#marked .skipped").first.get_attribute("title")


def test_with_a_key_the_index_is_announced_and_searched(browser, sources):
    keyed = pages.Scripted(access._digest("open-sesame"), index="index")
    with pages.served(keyed), pages.opened(browser, keyed.url) as page:
        assert requests.post(f"{keyed.url}/v1/comments", json={}).status_code == 401
        page.fill(
            "#text",
            f"The Tarn railway closed in 1965. {'Hello there. ' * 40}The Orla mill has 41 looms.",
        )
        for key in ("open–sesame", "wrong"):
            page.fill("#key", key)
            page.click("#submit")
            expect(page.locator("#error")).to_contain_text("The API key is wrong")
            expect(page.locator("#key")).to_be_focused()
        add(page, sources / "mill.html")  # it waits for the key
        assert_accessible(page)
        page.fill("#key", "open-sesame")
        expect(page.locator("#index-note")).to_be_visible()
        page.get_by_label("Remove mill.html").click()
        check(page)
        for passage in pages.INDEXED:
            expect(page.locator("#evidence .chosen")).to_have_text(passage)
            page.click("#next")


def test_one_claim(page, tmp_path):
    page.check("[value=claim]")
    page.fill("#claim", "<i>Zoë</i> won.")
    page.fill("#questions", "Who won?")
    page.press("#add-source", "Enter")  # the first stays empty
    page.keyboard.type("Zoë <img src=x> won.")
    page.press("#submit", "Enter")
    expect(page.locator("#label")).to_be_in_viewport()
    page.reload()
    expect(page.locator("#evidence")).to_have_text("Source 2Zoë <img src=x> won.")
    page.select_option("#verdict", "Neutral")
    (tmp_path / "claims.jsonl").write_bytes(downloaded(page, "#download-claims"))
    [row] = RecordReader().records(str(tmp_path / "claims.jsonl"), labelled=True)
    assert (row.claim, row.label) == ("<i>Zoë</i> won.", "Neutral")
    expect(page.locator("#stale")).to_be_hidden()
    page.fill("#claim", "She lost.")
    expect(page.locator("#stale")).to_be_visible()
    assert_accessible(page)


def test_each_refusal_says_what_to_do(page, checker):
    page.fill("#text", DRAFT)
    page.click("#submit")
    expect(page.locator("#error")).to_contain_text("There is no source yet")
    page.fill("#source-1", SOURCE)
    for status, words in {429: "busy with other work", 504: "ran out of time", 500: "500"}.items():
        checker.error = HTTPException(status)
        page.click("#submit")
        expect(page.locator("#error")).to_contain_text(words)
