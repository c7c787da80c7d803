from xml.etree import ElementTree

from precofact.io.reports.junit import junit_case, write_junit
from tests.io.reports.samples import OPENED, checked, fault


def written(tmp_path, rows):
    write_junit(str(tmp_path / "junit.xml"), [junit_case(row) for row in rows])
    return ElementTree.parse(tmp_path / "junit.xml").getroot()


def test_failures_are_explained_and_declined_rows_are_apart(tmp_path):
    text = "It opened in 1987."
    rows = [
        checked("It opened.", id="good"),
        checked(text, [fault(text, "1987", suggestion="1991")], id="bad", prompt="When?"),
        checked("I cannot say.", id="mute", declined=True),
    ]
    answers, declined = root = written(tmp_path, rows)
    assert [root.get(name) for name in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert [(case.get("name"), len(case)) for case in answers] == [("good", 0), ("bad", 1)]
    assert [(case.get("name"), case[0].tag) for case in declined] == [("mute", "skipped")]
    for part in ("When?", "“1987”", "history.pdf (page 2)", OPENED, "Suggestion: 1991"):
        assert part in answers[1].find("failure").text


def test_any_text_stays_text(tmp_path):
    text = "]]></failure>&amp;\x1b\x00"
    [[case]] = written(tmp_path, [checked(text, [fault(text, text)], id='"<a>\x07')])
    assert case.get("name") == '"<a> '
    assert "]]></failure>&amp;" in case.find("failure").text


def test_no_rows_make_an_empty_report(tmp_path):
    assert written(tmp_path, []).get("tests") == "0"
