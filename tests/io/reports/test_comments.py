import io
import zipfile

import docx
import pytest
from docx.oxml.ns import qn
from lxml import etree

from precofact.io.documents.loading import read_draft
from precofact.io.reports.comments import AUTHOR, commented
from precofact.schema.errors import PrecofactError
from tests.io.reports.drafts import awkward_draft
from tests.io.reports.samples import OPENED, checked, claim, fault

STORIES = ("word/document.xml", "word/footnotes.xml")


def parts(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def elements(content):
    stories = (xml for name, xml in sorted(parts(content).items()) if name in STORIES)
    return [element for xml in stories for element in etree.fromstring(xml).iter()]


def bracketed(content):
    """All of the text, with each commented part «so»."""
    signs = {qn("w:commentRangeStart"): "«", qn("w:commentRangeEnd"): "»", qn("w:p"): "\n"}
    return "".join(
        (e.text or "") if e.tag == qn("w:t") else signs.get(e.tag, "") for e in elements(content)
    )


def our_comments(content):
    return [c.text for c in docx.Document(io.BytesIO(content)).comments if c.author == AUTHOR]


def letters(content):
    """Each character with its format, and all that it is inside of."""
    return [
        (letter, [(a.tag, dict(a.attrib)) for a in e.iterancestors()], look)
        for e in elements(content)
        if e.tag in (qn("w:t"), qn("w:delText"), qn("w:instrText"))
        for look in [[p.tag for p in e.getparent().iterfind(qn("w:rPr") + "//*")]]
        for letter in e.text
    ]


@pytest.fixture(scope="module")
def draft():
    return awkward_draft()


@pytest.fixture(scope="module")
def text(draft, tmp_path_factory):
    path = tmp_path_factory.mktemp("draft") / "draft.docx"
    path.write_bytes(draft)
    return read_draft(str(path), "utf-8", 100_000)


PLACES = [
    ("1987", 0, "opened in «1987» and"),
    ("designed", 0, "was «designed» here"),
    ("$4.5 million.", 0, "cost «$4.5 million.» It"),
    ("It is red.", 0, " «It is red.»\nIt is about"),
    ("410 metres", 0, "about «410 metres» long"),
    ("Cyclists cross for free.", -1, "free. «Cyclists cross for free.»\n"),
    ("2019", 0, "the «2019» survey"),
    ("six lanes in", 0, "has «six lanes in» all"),
    ("12%", 0, "by «12%»last"),
    ("2 towers", 1, "towers.\nPaint «2 towers».\nPaint"),
    ("£3", 1, "Van\n«£3»"),
    ("two", 0, "«It won «two» awards.»"),
    ("2003", 0, "audit was in «2003»."),
]


@pytest.mark.parametrize(("words", "nth", "expected"), PLACES)
def test_a_comment_is_on_its_words(draft, text, words, nth, expected):
    assert expected in bracketed(commented(checked(text, [fault(text, words, nth)]), draft))


def test_all_else_stays_as_it_was(draft, text):
    result = commented(checked(text, [fault(text, words, nth) for words, nth, _ in PLACES]), draft)
    assert letters(result) == letters(draft)
    assert len(our_comments(result)) == len(PLACES)
    earlier = next(iter(docx.Document(io.BytesIO(result)).comments))
    assert (earlier.author, earlier.text) == ("Ana", "Which?")
    changed = {name for name, content in parts(draft).items() if parts(result)[name] != content}
    assert changed == {*STORIES, "word/comments.xml"}
    for tag in ("w:commentRangeStart", "w:commentRangeEnd", "w:commentReference"):
        ids = [int(e.get(qn("w:id"))) for e in elements(result) if e.tag == qn(tag)]
        assert sorted(ids) == list(range(len(PLACES) + 1))
    changes = [e.get(qn("w:id")) for e in elements(result) if e.tag == qn("w:rPrChange")]
    assert len(set(changes)) == len(changes) == 2


def test_a_comment_says_what_is_wrong_and_how_we_know():
    text = "It opened in 1987."
    claims = [claim(text, text, working="2021 less 30 is 1991")]
    row = checked(text, [fault(text, "1987", suggestion="1991")], claims=claims)
    assert our_comments(commented(row, None)) == [
        "Conflict: a source says otherwise.\nSuggestion: 1991\n"
        f"history.pdf (page 2) says: “{OPENED}”\n"
        "Working: 2021 less 30 is 1991"
    ]


@pytest.mark.parametrize("mark", ["⁷", "[7]", "^7", ""])
def test_struck_and_raised_words_do_not_mislead(draft, mark):
    text = f"It has six lanes in all.\n\nIt has 9 piers since 1950{mark}"
    row = checked(text, [fault(text, "9 piers"), fault(text, "1950")])
    assert "It has 8 piers«9 piers» since «1950»7" in bracketed(commented(row, draft))


def test_notes_with_a_comment_point_to_the_comments_as_libreoffice_needs(draft, text):
    result = commented(checked(text, [fault(text, "2003")]), draft)
    assert b'Target="comments.xml"' in parts(result)["word/_rels/footnotes.xml.rels"]


def test_a_text_box_gets_its_comment_as_a_whole(draft, text):
    result = commented(checked(text, [fault(text, "900 tonnes")]), draft)
    assert "stands here.«\nThe deck weighs 900 tonnes.\nThe deck weighs 900 tonnes.»" in bracketed(
        result
    )
    assert "“900 tonnes”, in the text box" in our_comments(result)[0]


@pytest.mark.parametrize("text", ["The bridge opened in 1987. Zebras graze.", "Zebras graze."])
def test_words_that_the_file_lacks_still_get_a_comment(draft, text):
    result = commented(checked(text, [fault(text, "Zebras graze.")]), draft)
    assert "“Zebras graze.”, which could not be marked" in our_comments(result)[0]
    assert bracketed(result).count("«") == 2


def test_markdown_becomes_a_new_file():
    text = (
        "# Tolls\n\nIt **opened in 19**87\x1b, says [Ana](https://a.example/1987).\n\n"
        "3. Cars pay 4.\n4. Vans pay 4.\n\n| Van | Bus |\n|---|---|\n| 5 | 5 |\n\n"
        "<b>Raw</b> `code`\n\n[1]: note.pdf"
    )
    spans = [fault(text, "opened in 19**87"), fault(text, "4", 2), fault(text, "5", 1)]
    result = commented(checked(text, spans), None)
    assert bracketed(result) == (
        "\nTolls\nIt «opened in 1987» , says Ana (https://a.example/1987)."
        "\n3.Cars pay 4.\n4.Vans pay «4».\nVan\nBus\n5\n«5»\n\n<b>Raw</b> code\n[1]: note.pdf"
    )
    heading, first, *_ = docx.Document(io.BytesIO(result)).paragraphs
    assert heading.style.name == "Heading 1"
    assert [run.text for run in first.runs if run.bold] == ["opened in 19"]


def test_a_draft_that_is_not_word_is_refused():
    with pytest.raises(PrecofactError, match="does not open as a Word document"):
        commented(checked("Text."), b"%PDF-1.7")
