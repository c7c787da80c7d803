import numpy as np
import pytest

from precofact.language.citations import cited_numbers
from precofact.pipeline.miscitations import cites_some, find_miscited
from precofact.schema.cases import Case, Origin, Provenance
from precofact.schema.texts import documents_of, own_name, own_place

CLAIM, OTHER = "The mill is old.", "The dam is new."


class LiteralJudge:
    """Support is the claim's very words."""

    class tokenizer:
        count = staticmethod(lambda text: len(text.split()))

    def __call__(self, pairs):
        return np.array([[claim in text, claim not in text, 0] for text, claim in pairs])


def should_cite(mark, *evidence):
    case = Case(
        CLAIM,
        documents_of(list(evidence)),
        origin=Origin(0, 1, cited_numbers(mark), f"The mill is old {mark}."),
        provenance=tuple(Provenance(own_name(each), own_place(each)) for each in evidence),
    )
    return find_miscited(LiteralJudge(), [case])[0].should_cite if cites_some(case) else ()


def page(text, source, **metadata):
    return {"text": text, "metadata": {"source": source} | metadata}


FILES = [page(OTHER, "docs/dams.pdf", page=1), page(CLAIM, "docs/mill_guide.pdf", page=3)]
PAGES = [page(OTHER, "a.pdf", page=14), page(CLAIM, "a.pdf", page=3)]
LABELLED = [f"[a.pdf, page 14] {OTHER}", f"[a.pdf, page 3] {CLAIM}"]


@pytest.mark.parametrize(
    ("mark", "evidence"),
    [
        ("[1]", FILES),
        ("[7]", FILES),
        ("(dams.pdf)", FILES),
        ("(Dams, p. 1)", FILES),
        ("(a.pdf, p. 14)", PAGES),
        ("(a.pdf, p. 14)", LABELLED),
    ],
)
def test_a_wrong_citation_is_found(mark, evidence):
    assert should_cite(mark, *evidence) == (2,)


@pytest.mark.parametrize(
    ("mark", "evidence"),
    [
        ("(Mill_Guide.pdf, p. 3)", FILES),
        ("(dams.pdf; mill_guide.pdf)", FILES),
        ("[1] (unknown.pdf)", FILES),
        ("【1:1†source】", FILES),
        ("[0]", FILES[::-1]),
        ("(a.pdf, pp. 2-5)", PAGES),
        ("(a.pdf, p. 9)", PAGES),
        ("(a.pdf, p. 3)", LABELLED),
        ("(a.pdf, p. 14)", [PAGES[0], page(CLAIM, "a.pdf", page=13)]),
        ("(a.pdf, p. 14)", [PAGES[0], page(CLAIM, "a.pdf")]),
        ("(a.pdf)", [page(OTHER, "old/a.pdf"), page(CLAIM, "new/a.pdf")]),
        ("[1]", [f"[2] {OTHER}", f"[1] {CLAIM}"]),
        ("[5]", [f"Source 4:\n{OTHER}", f"Source 5:\n{CLAIM}"]),
        ("[doc7]", [OTHER, {"id": "doc7", "text": CLAIM}]),
        ("[1]", [OTHER, {"source": "message 3 (tool search)", "text": CLAIM}]),
        ("[1]", ["Old is the mill.", CLAIM]),
    ],
)
def test_a_citation_that_may_be_right_is_left_alone(mark, evidence):
    assert should_cite(mark, *evidence) == ()
