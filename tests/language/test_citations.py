import time

import pytest

from precofact.language.citations import CITATION, cited_names, cited_numbers


@pytest.mark.parametrize(
    ("mark", "names", "numbers"),
    [
        ("[1, 3-4]", [], (1, 3, 4)),
        ("(manual.pdf, p. 14)", [("manual.pdf", [14])], ()),
        ("[docs/manual_v2.PDF#page=3]", [("docs/manual_v2.PDF", [3])], ()),
        ("(Source: a.md; b.docx, pp. 3–4, 9)", [("a.md", []), ("b.docx", [3, 4, 9])], ()),
        ("(see a.pdf and b.pdf)", [("a.pdf", []), ("b.pdf", [])], ()),
        ("(Annual Report 2023.pdf)", [("Annual Report 2023.pdf", [])], ()),
        ("[annual report.pdf, page 2]", [("annual report.pdf", [2])], ()),
        ("(Staff Handbook, p. 7)", [("Staff Handbook", [7])], ()),
        ("【4:1†manual.pdf】", [("manual.pdf", [])], ()),
        ("【2†source】", [], (2,)),
    ],
)
def test_a_mark_is_read_and_blanked(mark, names, numbers):
    sentence = f"It is old {mark}."
    assert CITATION.sub("", sentence) == "It is old ."
    found = [(c.name, [page for each in c.pages for page in each]) for c in cited_names(sentence)]
    assert (found, cited_numbers(sentence)) == (names, numbers)


@pytest.mark.parametrize(
    "aside",
    [
        "(Node.js)",
        "(it costs 50 in terms.pdf)",
        "(40 percent, p. 14)",
        "(manual.pdf, 14 pages)",
        "[manual.pdf](https://a.example)",
    ],
)
def test_an_aside_is_no_citation(aside):
    assert not CITATION.search(f"It is old {aside}.")


@pytest.mark.parametrize("unit", ["(A.pdf, ", "A.pdf, ", "A.pdf and ", "(A A A A A A ", "(a.md.md"])
def test_a_bracket_that_never_closes_takes_no_time(unit):
    started = time.process_time()
    assert not CITATION.search(("(" + unit * 20) * (5000 // len(unit)))
    assert time.process_time() - started < 2
