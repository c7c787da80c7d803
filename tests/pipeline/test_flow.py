import subprocess
import sys
from dataclasses import replace

import pytest

from precofact import Verifier
from precofact.pipeline.bundle import open_bundle
from precofact.pipeline.flow import stages_for
from precofact.pipeline.review import review_reasons
from precofact.pipeline.stage import by_model
from precofact.schema.cases import Case, Opinion
from precofact.schema.verdicts import Aspect, Span
from tests.tiny import ROOT


def groups(bundle, **options):
    found = by_model(stages_for(bundle, **options))
    return {name: [stage.name for stage in stages] for name, stages in found.items()}


def test_stages_of_one_checkpoint_share_a_process(recipe_file):
    bundle = open_bundle(recipe_file, ["members.both=null"])
    assert groups(bundle) == {
        "Reader": ["Choosing", "Questions", "Reader"],
        "text": ["Aspects", "Conflicts", "text", "Verdict"],
    }
    assert groups(bundle, answers=False) == {"text": ["Choosing", "Conflicts", "text", "Verdict"]}


def test_members_that_read_answers_get_them_even_when_the_user_does_not():
    found = groups(open_bundle(str(ROOT / "tests/fixtures/bundle-v1")), answers=False)
    assert found["Reader"][1:] == ["Questions", "Reader"] and found["Conflicts"] == ["Conflicts"]
    assert found["fakenet"][:3] == ["Counts", "Features", "fakenet"]


def test_a_stage_that_no_case_needs_is_not_loaded(recipe_file):
    writer = ["questions.generator=model", "questions.model=/absent"]
    verifier = Verifier(open_bundle(recipe_file, writer))
    assert verifier.verify("a", "b", ["Who?"]).aspects
    with pytest.raises(Exception, match="no model folder at /absent"):
        verifier.verify("a", "b")


def test_a_member_can_read_the_comparisons(recipe_file, rows):
    both, compared = (
        Verifier(open_bundle(recipe_file, [f"members.both.layout={layout}"]), answers=False)
        for layout in ("both", "compared")
    )
    assert (
        both.verify_many(rows[:1])[0].probabilities
        != compared.verify_many(rows[:1])[0].probabilities
    )


def case(claim="The ferry sank at sea.", more="", statuses=(), warnings=()):
    documents = (f"The ferry sank at sea. {more}",)
    aspects = [Aspect.model_construct(status=status) for status in statuses]
    read = Opinion(None, [Span.of(documents, 0, 0, 22)], list(warnings))
    return Case(claim, documents, aspects=aspects, opinions={"text": read})


@pytest.mark.parametrize(
    ("given", "odds", "reasons"),
    [
        (case(statuses=["agrees", "unanswered"]), [0.9, 0.1, 0], []),
        (case(), [0.6, 0.4, 0], ["unsure"]),
        (case(statuses=["agrees", "differs"]), [0.9, 0.1, 0], ["aspects_contradict"]),
        (case(statuses=["agrees"] * 3), [0, 0.1, 0.9], ["aspects_contradict"]),
        (case("Die Fähre ist im Mai gesunken."), [0.9, 0.1, 0], ["not_english"]),
        (case(more="No ferry sank at sea."), [0.9, 0.1, 0], ["evidence_left_out"]),
        (case(more="The ferry sank at sea. Rain fell."), [0.9, 0.1, 0], []),
        (case(warnings=["cut"]), None, ["unsure", "member_warning"]),
    ],
)
def test_review_reasons(given, odds, reasons):
    assert review_reasons(given, odds, 0.8, ["aspects_contradict", "evidence_left_out"]) == reasons


@pytest.mark.parametrize(
    ("notice", "reasons"),
    [
        ("Correction: the ferry ran aground.", ["source_corrected"]),
        ("\n\n**RETRACTION:** We were wrong. No ferry was lost.", ["source_corrected"]),
        ("Correction: we misspelt a name.", []),
        ("The crew made a course correction: the ferry turned west.", []),
        ("Update: the ferry is to be raised.", []),
    ],
)
def test_a_correction_that_bears_on_the_claim_needs_review(notice, reasons):
    given = case(more=notice)
    read = Opinion(None, [Span.of(given.documents, 0, 0, len(given.documents[0]))], [])
    assert review_reasons(replace(given, opinions={"text": read}), [1, 0, 0], 0.8, []) == reasons


def test_listing_the_stages_loads_no_model_library():
    program = "import sys, precofact.pipeline.flow, precofact.commands.whole_run\n"
    program += "assert not {'torch', 'transformers'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
