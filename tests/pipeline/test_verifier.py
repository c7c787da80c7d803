import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from precofact import PrecofactError, Verifier
from precofact.pipeline.bundle import open_bundle
from tests.tiny import EXAMPLES, read_jsonl


@pytest.fixture(scope="module")
def verifier(recipe_file):
    return Verifier.load(recipe_file)


def test_an_output_row(verifier, rows):
    given = rows[0] | {
        "evidence": ["😀 Zoë spoke.", rows[0]["evidence"]],
        "source": "x",
        "passages": 3,
    }
    row = verifier.verify_many([given])[0].to_row()
    assert {
        key: row[key] for key in ("id", "claim", "evidence", "question", "source")
    }.items() <= given.items()
    assert (row["gold_label"], row["input_passages"]) == (given["label"], 3)
    assert sum(row["probabilities"].values()) == pytest.approx(1)
    assert row["label"] == max(row["probabilities"], key=row["probabilities"].get)
    [aspect] = row["aspects"]
    for span in [*row["passages"], aspect["evidence_span"]]:
        assert given["evidence"][span["document"]][span["start"] : span["end"]] == span["text"]
    assert row["claim_answer"] == [
        given["claim"][aspect["claim_span"]["start"] : aspect["claim_span"]["end"]]
    ]


def test_gold_and_batch_mates_have_no_effect(verifier, rows):
    for row, together in zip(rows[:5], verifier.verify_many(rows), strict=False):
        alone = verifier.verify(row["claim"], row["evidence"], row["question"])
        assert alone.probabilities == pytest.approx(together.probabilities, abs=1e-4)
        assert alone.aspects == together.aspects
        assert "gold_label" not in alone.to_row()


def test_verifying_an_output_again_changes_nothing(verifier, rows):
    once = [
        verdict.to_row() for verdict in verifier.verify_many([rows[0], rows[1] | {"label": None}])
    ]
    assert [verdict.to_row() for verdict in verifier.verify_many(once)] == once


def test_no_answers_loads_no_reader_and_keeps_the_verdict(recipe_file, rows):
    overrides = ["members.both=null"]
    [full] = Verifier(open_bundle(recipe_file, overrides)).verify_many(rows[:1])
    [brief] = Verifier(
        open_bundle(recipe_file, [*overrides, "reader.model=/absent"]), answers=False
    ).verify_many(rows[:1])
    assert (brief.probabilities, brief.aspects, brief.claim_answer) == (
        full.probabilities,
        [],
        [""],
    )


def test_a_cut_claim_needs_review(verifier):
    verdict = verifier.verify("a b " * 1000, "c", ["what?"])
    assert verdict.needs_review and "of the claim's 4000 characters" in verdict.warnings[0]


def test_pandas_rows(verifier):
    frame = pd.DataFrame(
        {
            "id": [np.int64(7), np.int64(8)],
            "claim": ["a", "b"],
            "evidence": [np.array(["c", "d"]), "e"],
            "question": [np.array(["Who?"], dtype=object), np.nan],
            "label": ["Refute", np.nan],
            "count": pd.array([3, None], dtype="Int64"),
            "seen": pd.to_datetime(["2024-05-06", None]),
            "vector": [np.ones(2, np.float32), {"n": np.bool_(True)}],
        }
    )
    for given in (frame.to_dict("records"), (row for _, row in frame.iterrows())):
        first, second = json.loads(
            json.dumps([v.to_row() for v in verifier.verify_many(given)], allow_nan=False)
        )
        assert (first["id"], first["evidence"], first["question"]) == (7, ["c", "d"], ["Who?"])
        assert (first["vector"], first["seen"][:10]) == ([1, 1], "2024-05-06")
        assert (second["count"], second["seen"], second["vector"]) == (None, None, {"n": True})
    with pytest.raises(PrecofactError, match="to_dict"):
        verifier.verify_many(frame)


def test_the_key_questions_is_read(verifier):
    [verdict] = verifier.verify_many([{"claim": "a", "evidence": "b", "questions": ["Who?"]}])
    assert verdict.question == ["Who?"] and "questions" not in verdict.to_row()


def test_bad_input_names_the_record_and_field(verifier, rows):
    with pytest.raises(PrecofactError, match="record 2: field 'evidence': is missing"):
        verifier.verify_many([rows[0], {"claim": "a"}])


@pytest.mark.slow
def test_plain_use_loads_neither_ray_nor_deepspeed(recipe_file, tmp_path):
    program = f"""
import atexit, sys
from precofact.cli import main
assert "torch" not in sys.modules
atexit.register(lambda: print(sorted({{"ray", "deepspeed", "torch"}} & set(sys.modules))))
main(["verify", "{EXAMPLES}/claims.jsonl", "-o", "{tmp_path}/out.csv", "--model", "{recipe_file}"])
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "['torch']"
    )


@pytest.mark.slow
class TestPretrained:
    @pytest.fixture(scope="class")
    @classmethod
    def verifier(cls):
        return Verifier.load()

    @pytest.mark.parametrize("position", [0, 0.5, 1])
    @pytest.mark.parametrize(("year", "label"), [(1991, "Support"), (1987, "Refute")])
    def test_a_deciding_sentence_is_found_anywhere(self, verifier, position, year, label):
        filler = [row["evidence"] for row in read_jsonl(EXAMPLES / "train.jsonl")] * 4
        needle = "The Harwick bridge opened to traffic in 1991."
        filler.insert(int(position * len(filler)), needle)
        evidence = " ".join(filler)
        assert len(evidence) > 50_000
        verdict = verifier.verify(
            f"The Harwick bridge opened in {year}.", evidence, ["When did the Harwick bridge open?"]
        )
        assert (verdict.label, verdict.evidence_answer) == (label, ["1991"])
        assert any(needle in passage.text for passage in verdict.passages)

    def test_generated_questions_show_which_part_fails(self, verifier):
        verdict = verifier.verify(
            "Ingrid Solheim designed the bridge in 1987.",
            "The bridge was designed in 1991 by Ingrid Solheim.",
        )
        statuses = {aspect.claim_answer: aspect.status for aspect in verdict.aspects}
        assert (statuses["1987"], statuses["Ingrid Solheim"]) == ("differs", "agrees")

    def test_sources_that_disagree_need_review(self, verifier):
        documents = [
            "The Tarn railway closed in 1964.",
            "Rain fell.",
            "The Tarn railway never closed.",
        ]
        verdict = verifier.verify("The Tarn railway closed in 1964.", documents)
        sides = verdict.conflict.supporting, verdict.conflict.refuting
        assert [[span.document for span in side] for side in sides] == [[0], [2]]
        assert "sources_conflict" in verdict.review_reasons

    @pytest.mark.parametrize(
        ("subject", "conflict"), [("Tarn railway", True), ("Orla canal", False)]
    )
    def test_a_source_is_read_with_its_context(self, verifier, subject, conflict):
        claim = "The Tarn railway closed in 1964."
        other = f"The {subject} served the quarry. It closed in 1971."
        assert bool(verifier.verify(claim, [claim, other], ["When?"]).conflict) == conflict

    def test_a_value_in_a_very_short_claim_is_compared(self, verifier):
        asked = ["How long does the film last?", "How much did the film cost?"]
        verdict = verifier.verify("The film lasts two hours.", "The film lasts 90 minutes.", asked)
        assert [aspect.status for aspect in verdict.aspects] == ["differs", "unanswered"]

    def test_a_year_about_something_else_is_unanswered(self, verifier):
        evidence = "The mill is built of stone. The chapel was built in 1840."
        verdict = verifier.verify(
            "The mill closed in 1911.", evidence, ["When did the mill close?"]
        )
        assert (verdict.label, verdict.aspects[0].status) == ("Neutral", "unanswered")
