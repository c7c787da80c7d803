import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from selectolax.lexbor import LexborHTMLParser

from precofact.cli.marked_text import show_checked
from precofact.io.reports.quoted_rows import row_of
from precofact.io.reports.text_report import render_text, write_report
from precofact.schema.checked import Skipped
from precofact.schema.verdicts import Conflict
from tests.io.reports.samples import OPENED, checked, claim, fault, passage

AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
TOLLS = "\n".join(
    f"Tolls; {row}; {year}: {value}."
    for row, values in [("Car", ["£2", "£3", "£4"]), ("Van", ["£5", "£6", "£7"])]
    for year, value in zip([2022, 2023, 2024], values, strict=True)
)
LONG = "The deck, " + "which was cast on the bank and floated out, " * 12 + "is 410 metres long."


def within(document, words):
    return passage(words, "tolls.xlsx", "sheet Tolls, row 3", start=document.index(words))


def bridge():
    text = (
        "# Harwick's bridge\n\nIt **opened in 19**87, says [Ana](https://a.example/1987). "
        "It is *410 metres* long. It is red.\n\n- Vans paid £9 in 2023.\n\n"
        "| Tower | Height |\n|---|---|\n| North | 60 m |\n| South | 60 m |"
    )
    cell = within(TOLLS, "Tolls; Van; 2023: £6.")
    sides = Conflict(supporting=[passage("It is red.")], refuting=[passage(LONG, "paint.md", None)])
    claims = [
        claim(text, "It **opened in 19**87, says [Ana](https://a.example/1987).", score=0.1),
        claim(text, "It is *410 metres* long.", passages=[passage(LONG), passage("Not this.")]),
        claim(text, "It is red.", conflict=sides, review_reasons=["sources_conflict"]),
        claim(text, "Vans paid £9 in 2023.", passages=[cell], working="£5 and £1 make £6"),
    ]
    spans = [
        fault(text, "19**87", suggestion="1991"),
        fault(text, "£9", passage=cell, suggestion="£6"),
        fault(text, "60 m", 1, kind="baseless", passage=None),
    ]
    skipped = [Skipped(start=0, end=18, reason="heading")]
    return checked(text, spans, id="bridge", claims=claims, skipped=skipped, evidence=[TOLLS])


def rows():
    return [
        checked("I cannot say.", id="mute", declined=True, score=1, prompt="How long is it?"),
        checked("It is there.", id="fine"),
        checked("It is here.", id="unsure", score=0.6, needs_review=True),
        bridge(),
        checked("It is gone.", [fault("It is gone.", "gone")], id="worst", score=1e-05),
    ]


def report(path, texts):
    write_report(str(path), [render_text(text, at) for at, text in enumerate(texts)])
    return LexborHTMLParser(path.read_text())


def texts_of(page, selector):
    return [node.text().strip() for node in page.css(selector)]


def test_the_worst_come_first_and_the_declined_apart(tmp_path):
    order = [text.split(":")[0] for text in texts_of(report(tmp_path / "r.html", rows()), "h2, h3")]
    assert order == ["Texts, worst first", "worst", "bridge", "unsure", "fine", "Declined", "mute"]


def test_markdown_is_rendered_with_the_marks_in_place(tmp_path):
    page = report(tmp_path / "r.html", [bridge()])
    assert texts_of(page, ".text mark") == ["19", "87", "It is red.", "£9", "60 m"]
    assert texts_of(page, ".text strong mark, .text li mark") == ["19", "£9"]
    assert texts_of(page, ".text td") == ["North", "60 m", "South", "60 m4"]
    assert texts_of(page, "#f0-1 mark") == ["1987"]
    assert texts_of(page, ".heading .skipped") == ["Harwick's bridge"]


def test_findings_show_advice_whole_quotes_and_a_cell_in_its_row(tmp_path):
    page = report(tmp_path / "r.html", [bridge()])
    assert texts_of(page, "#f0-2 blockquote") == ["It is red.", LONG]
    assert texts_of(page, "#f0-3 p") == ["Suggestion: £6", "Working: £5 and £1 make £6"]
    assert texts_of(page, "#f0-3 :is(caption, th)") == ["Tolls", "2022", "2023", "2024", "Van"]
    assert texts_of(page, "#f0-3 td") == ["", "£5", "£6", "£7"]
    assert texts_of(page, "#f0-3 td mark") == ["£6"]


@pytest.mark.parametrize(
    ("document", "words", "columns"),
    [
        ("Van; 2022: £5.\nVan; 2023: £6.\nVan; 2022: £1.", "Van; 2023: £6.", ["2022", "2023"]),
        ("Car; Toll: £3.\nVan; Toll: £6.", "Van; Toll: £6.", ["Toll"]),
        ("He left; she said: no.\nIt rained.", "He left; she said: no.", None),
        ("It rained. A; b; c said: no.", "A; b; c said: no.", None),
        ("Note: it opened.\nNote: it shut.", "Note: it opened.", None),
    ],
)
def test_only_a_cell_is_shown_as_a_row(document, words, columns):
    row = row_of(checked("Text.", evidence=document), within(document, words))
    assert (row and list(row.values)) == columns


def test_a_text_can_add_nothing_to_the_page(tmp_path):
    text = (
        '<script>a()</script> <img src=x onerror="a()"> ![a picture](https://a.example/a.png) '
        "[one](javascript:a()) [two](data:text/html,a) [three](//a.example) <file:///etc> "
        '[four](https://a.example/"onclick="a)\n\n```"><b>\n<b>\n```\n\n'
        'data-state="declined" data-score="1" href="file:///a"'
    )
    quoted = passage(text, "javascript:a()//a.pdf", '"><b>')
    spans = [fault(text, "<script>a()", passage=quoted, suggestion=text)]
    page = report(tmp_path / "r.html", [checked(text, spans, id=text, prompt=text)])
    assert not page.css("article :is(script, img, [onclick], [onerror]), .text b")
    addresses = [a.attributes["href"] for a in page.css("a:not([href^='#'])")]
    assert addresses == ["https://a.example/%22onclick=%22a"]
    assert texts_of(page, "h2") == ["Text"]
    for part in ("<script>a()", "a picture", 'href="file:///a"'):
        assert part in page.css_first(".text").text()


@pytest.mark.parametrize(
    ("source", "link"),
    [
        ("in/a #1.pdf", "../in/a%20%231.pdf#page=2"),
        ("out/javascript:a.pdf", "javascript%3Aa.pdf#page=2"),
        ("in/missing.pdf", None),
        ("https://a.example/a.pdf", None),
    ],
)
def test_a_pdf_opens_at_its_page(tmp_path, monkeypatch, source, link):
    monkeypatch.chdir(tmp_path)
    for name in map(Path, ["in/a #1.pdf", "out/javascript:a.pdf"]):
        name.parent.mkdir()
        name.touch()
    row = checked("Text.", [fault("Text.", "Text", passage=passage(source=source))])
    found = report(Path("out/r.html"), [row]).css_first("figcaption a")
    assert (found and found.attributes["href"]) == link


def test_the_terminal_shows_the_same(capsys):
    show_checked(bridge())
    shown = " ".join(capsys.readouterr().out.split())
    assert f"history.pdf (page 2) says: {OPENED} suggestion: 1991" in shown
    assert (
        "says: £6 (row “Van”, column “2023” of “Tolls”) working: £5 and £1 make £6 suggestion: £6"
    ) in shown
    show_checked(rows()[0])
    assert "Declined to answer" in capsys.readouterr().out


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_in_a_browser_at_phone_width_in_the_dark(tmp_path):
    report(tmp_path / "r.html", rows())
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme="dark")
        page.goto((tmp_path / "r.html").as_uri())
        expect(page.locator("#c3-2")).to_be_hidden()
        page.click(".text em a")
        expect(page.locator("#c3-2 blockquote")).to_have_text(LONG)
        expect(page.locator("#c3-2 blockquote")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        if AXE.exists():
            page.evaluate(AXE.read_text())
            assert page.evaluate("axe.run()")["violations"] == []
        page.keyboard.press("Escape")
        expect(page.locator("#c3-2")).to_be_hidden()
        page.fill("[name=words]", "It IS")
        page.uncheck("[value=unsupported]")
        expect(page.locator("h3:visible")).to_contain_text(["unsure", "fine"])
        expect(page.locator("output")).to_have_text("2 of 5 shown")
