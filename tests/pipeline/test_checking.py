import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from precofact import PrecofactError, Verifier
from precofact.language.claims import WORD, split_claims
from precofact.pipeline.bundle import open_bundle
from precofact.pipeline.flow import stages_for
from precofact.pipeline.miscitations import find_miscited
from precofact.pipeline.score import TextScore
from precofact.pipeline.sentence_rows import judge_sentence
from precofact.retrieval import evidence as selection
from precofact.schema.cases import ROLES, Case, Excerpt, Marks, Opinion, Origin
from precofact.schema.verdicts import Span
from tests.tiny import marker_of

SOURCE = "The mill is old. It opened in 1820 with 40 looms."


@pytest.fixture(scope="module")
def verifier(recipe_file):
    return Verifier.load(recipe_file)


def judged(text, odds, failing="", role="asserts", sources=(SOURCE,), prompt="", **more):
    """The last sentence of a text, as if the marker had said so of it."""
    origin, claim = split_claims(text, prompt).claims[-1]
    words = [
        (*word.span(), 0.9 if word[0] in failing.split() else 0.01) for word in WORD.finditer(claim)
    ]
    marks = Marks(list(odds), [float(role == each) for each in ROLES], words, [])
    excerpt = Excerpt(
        " ".join(sources), [Span.of(sources, at, 0, len(s)) for at, s in enumerate(sources)], **more
    )
    case = Case(claim, sources, origin=origin, marks=marks, excerpt=excerpt)
    return judge_sentence(case, prompt, open_bundle(None))


def faults(text, *arguments, **more):
    found = judged(text, *arguments, **more).faults
    return [
        (text[f.start : f.end], f.kind, f.passage and f.passage.text, f.suggestion) for f in found
    ]


def test_a_conflict_has_its_words_the_sentence_that_decides_and_a_suggestion():
    assert faults("Hi! It opened in **1830** with 40 looms.", (0, 0.1, 0.9), "1830") == [
        ("1830", "conflict", "It opened in 1820 with 40 looms.", "1820")
    ]


@pytest.mark.parametrize("marked", ["opened", "opened 1987"])
def test_the_value_is_marked_where_a_source_has_the_word_with_another(marked):
    sources = ("Work began in 1987. It opened in 1991.",)
    assert faults("It opened in 1987.", (0, 0, 1), marked, sources=sources) == [
        ("1987", "conflict", "It opened in 1991.", "1991")
    ]
    assert faults("It closed in 1987.", (0, 0, 1), "closed", sources=sources)[0][0] == "closed"


def test_what_no_statement_comes_close_to_has_no_passage():
    assert faults("Otters swim.", (0, 1, 0), "Otters swim") == [
        ("Otters swim", "baseless", None, None)
    ]


def test_what_is_about_something_else_is_baseless_and_no_conflict():
    [fault] = faults("The dam opened in 1830.", (0, 0.1, 0.9), "1830", on_subject=False)
    assert (fault[1], fault[3]) == ("baseless", None)


def test_a_conflict_never_quotes_the_sentence_that_supports_it():
    sources = ("The mill opened in 1830.", "Records show that it really opened in 1820.")
    [fault] = faults("The mill opened in 1830.", (0, 0, 1), "1830", sources=sources)
    assert fault[2] == sources[1]


@given(st.tuples(*[st.floats(0.001, 1)] * 3))
def test_the_label_the_score_and_the_spans_tell_one_story(weights):
    row = judged("The mill is new.", np.array(weights) / sum(weights), "new")
    claim = row.claim
    assert (claim.label == "Support") == (claim.score >= 0.5) == (not row.faults)
    assert claim.probabilities[claim.label] == max(claim.probabilities.values())
    assert all((fault.kind == "conflict") == (claim.label == "Refute") for fault in row.faults)
    assert claim.passages[0].text == "The mill is old."


@pytest.mark.parametrize(
    ("text", "role", "reason"),
    [
        ("Hello!", "pleasantry", "pleasantry"),
        ("## Mills", "pleasantry", "heading"),
        ("More?", "pleasantry", "question"),
        ("A fine mill.", "opinion", "opinion"),
        ("I cannot say.", "no_answer", "no_answer"),
    ],
)
def test_a_sentence_is_skipped_only_if_nothing_in_it_fails(text, role, reason):
    assert judged(text, (0.9, 0.1, 0), role=role).reason == reason
    assert judged(text, (0.1, 0.9, 0), role=role).faults


def test_a_misquotation_fails_whatever_the_model_says():
    sources, text = ('She called it "a fine old mill" today.',), 'She called it "a fine new mill".'
    assert faults(text, (1, 0, 0), sources=sources) == [("new", "conflict", sources[0], None)]
    assert not faults(text, (1, 0, 0), sources=sources, prompt="Is it a fine new mill?")


def test_millions_for_billions_fail_whatever_the_model_says():
    sources = ("It paid $18.0 billion for them.",)
    assert faults("It paid $18.0 million.", (1, 0, 0), sources=sources) == [
        ("$18.0 million", "conflict", sources[0], "$18.0 billion")
    ]
    assert not faults("It paid $18,000 million.", (1, 0, 0), sources=sources)


def test_the_marker_reads_each_sentence_once_and_marks_words(recipe_file, tiny):
    bundle = open_bundle(recipe_file, [marker_of(tiny)])
    alone = replace(bundle, text_score=TextScore(members=None, shift=-9))
    assert "text" not in [stage.name for stage in stages_for(alone, texts=True)]
    checked = Verifier(alone).check("# The mill\n\nIt is new. No?", SOURCE)
    assert [claim.text for claim in checked.claims] == ["The mill", "It is new.", "No?"]
    assert all(
        any(c.start <= s.start < s.end <= c.end for s in checked.spans) for c in checked.claims
    )


def test_the_weakest_claim_sets_the_score_however_long_the_text(verifier):
    text = "Hello! The mill is old. Ana Roe built a dam. "
    once, often = (verifier.check(text * times, SOURCE) for times in (1, 10))
    assert once.score == min(claim.score for claim in once.claims)
    assert often.score == pytest.approx(once.score, abs=1e-4) and len(often.claims) == 30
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


def test_exports_read_as_they_are(verifier):
    documents = ["The mill is old.", "It has looms."]
    rows = [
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
    first, *others = verifier.check_many(rows)
    assert first.claims[0].claim == "Yes."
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
        ("The architect later won a royal medal", "baseless"),
    ]
    assert [claim.miscited for claim in checked.claims] == [False, False, True, False]
