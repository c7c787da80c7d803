import json

import numpy as np
import pytest

from precofact import PrecofactError, Verifier
from precofact.pipeline.faults import find_faults
from precofact.pipeline.miscitations import find_miscited
from precofact.pipeline.score import claim_score
from precofact.retrieval import evidence as selection
from precofact.schema.cases import Case, Opinion, Origin
from precofact.schema.labels import Label
from precofact.schema.verdicts import Span, Verdict

SOURCE = "The mill is old. It opened in 1820 with 40 looms."


@pytest.fixture(scope="module")
def verifier(recipe_file):
    return Verifier.load(recipe_file)


def odds(support, neutral, refute):
    return dict(zip(Label, (support, neutral, refute), strict=True))


def faults(text, probabilities):
    passages = [Span.of((SOURCE,), 0, 0, len(SOURCE))]
    verdict = Verdict.model_construct(
        claim=text, probabilities=probabilities, passages=passages, aspects=[]
    )
    found = find_faults(f"Hi! {text}", Origin(4, 4 + len(text)), verdict, (SOURCE,))
    return [(f"Hi! {text}"[f.start : f.end], f.kind, f.passage and f.passage.text) for f in found]


def test_a_conflict_is_narrowed_to_the_value_that_differs():
    assert faults("It opened in 1830 with 40 looms.", odds(0, 0.1, 0.9)) == [
        ("1830", "conflict", "It opened in 1820 with 40 looms.")
    ]


def test_a_baseless_claim_is_marked_whole():
    assert faults("Otters swim.", odds(0, 0.9, 0.1)) == [("Otters swim.", "baseless", None)]


def test_the_score_follows_the_verdict():
    def score(*probabilities):
        return claim_score("The mill is old.", (SOURCE,), odds(*probabilities))

    assert score(0.95, 0.04, 0.01) > 0.7 > 0.3 > score(0.01, 0.04, 0.95)
    assert score(0.02, 0.979, 0.001) < 0.3  # nothing refutes what is baseless


def test_the_weakest_claim_sets_the_score_however_long_the_text(verifier):
    text = "Hello! The mill is old. Ana Roe built a dam. "
    once, often = (verifier.check(text * times, SOURCE) for times in (1, 10))
    assert once.score == min(claim.score for claim in once.claims)
    assert often.score == pytest.approx(once.score, abs=1e-4) and len(often.claims) == 20
    assert all(often.text[c.start : c.end] == c.text for c in often.claims)


def test_sources_are_split_once_for_a_text(verifier, monkeypatch):
    split, seen = selection.split_statements, []
    monkeypatch.setattr(selection, "split_statements", lambda t: seen.append(t) or split(t))
    verifier.check("The weir is new. Eels pass it. It cost a lot.", "A weir was built here.")
    assert seen == ["A weir was built here."]


@pytest.mark.parametrize("evidence", [None, [], "", [" "]])
def test_no_evidence_is_a_result(verifier, evidence):
    checked = verifier.check("The mill is old.", evidence)
    assert (checked.supported, checked.score, checked.spans[0].kind) == (False, 0, "baseless")
    assert "no evidence" in checked.warnings[0]
    assert verifier.check("I don't know.", evidence).supported


def test_exports_read_as_they_are(verifier):
    documents = ["The mill is old.", "It has looms."]
    given = [
        {"text": "Yes.", "prompt": "Is it old?", "evidence": documents},
        {"answer": "Yes.", "question": "Is it old?", "contexts": np.array(documents)},
        {"response": "Yes.", "user_input": "Is it old?", "retrieved_contexts": documents},
        {
            "actual_output": "Yes.",
            "input": "Is it old?",
            "retrieval_context": "|".join(documents),
            "context": "What should have been found.",
        },
        {
            "text": "Yes.",
            "prompt": "Is it old?",
            "evidence": [{"text": documents[0], "url": "u"}, {"page_content": documents[1]}],
        },
    ]
    first, *others = verifier.check_many(given)
    assert first.claims[0].claim == "It is old."
    for other in others:
        assert other.claims[0].passages[0].text == first.claims[0].passages[0].text
        assert other.score == pytest.approx(first.score, abs=1e-4)


def test_gold_moves_aside_and_survives_a_second_check(verifier):
    [once] = verifier.check_many([{"text": "A b.", "evidence": "c", "supported": False, "n": 1}])
    [twice] = verifier.check_many([json.loads(json.dumps(once.to_row()))])
    assert (once.gold_supported, once.n) == (twice.gold_supported, twice.n) == (False, 1)
    assert twice.to_row().keys() == once.to_row().keys()
    assert twice.score == pytest.approx(once.score, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "evidence", "message"),
    [
        ("a" * 100_001, "b", "field 'text': has 100,001 characters; the limit is 100,000"),
        ("It is.\n" * 2001, "b", "has 2,001 claims; the limit is 2,000"),
        (" ", "b", "field 'text': is empty"),
        ("a", [{"body": "b"}], "field 'evidence': must be texts, or objects with a `text`"),
    ],
    ids=["characters", "claims", "empty", "document"],
)
def test_bad_input_is_refused_by_field(verifier, text, evidence, message):
    with pytest.raises(PrecofactError, match=message):
        verifier.check(text, evidence)


class LiteralJudge:
    """Support is the claim's very words."""

    class tokenizer:
        count = staticmethod(lambda text: len(text.split()))

    def __call__(self, pairs):
        return np.array([[claim in text, claim not in text, 0] for text, claim in pairs]).reshape(
            -1, 3
        )


@pytest.mark.parametrize(
    ("cited", "instead"), [((1,), ()), ((2,), (1,)), ((7,), (1,)), ((1, 2), ())]
)
def test_a_claim_is_miscited_if_only_another_source_supports_it(cited, instead):
    documents = ("The mill is old.", "The dam is new.")
    read = Opinion(None, [Span.of(documents, at, 0, 15) for at in (0, 1)], [])
    case = Case(documents[0], documents, opinions={"text": read}, origin=Origin(0, 1, cited))
    assert find_miscited(LiteralJudge(), [case])[0].should_cite == instead


@pytest.mark.slow
def test_the_default_marks_a_draft():
    text = (
        "Thanks for asking! The Orla footbridge opened in 2011 [1]. It is 60 metres long [1]. "
        "Cyclists may use it [1]. The architect later won a royal medal."
    )
    sources = [
        "Opened in 2011, the Orla footbridge is 85 metres long.",
        "Cyclists are allowed on the Orla footbridge.",
    ]
    checked = Verifier.load().check(text, sources)
    assert [(text[span.start : span.end], span.kind) for span in checked.spans] == [
        ("60 metres", "conflict"),
        ("The architect later won a royal medal.", "baseless"),
    ]
    assert [claim.miscited for claim in checked.claims] == [False, False, True, False]
