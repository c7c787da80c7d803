"""`fixtures/bundle-vN` was written by the first release of format N. All later ones open it."""

import json
import shutil

import pytest

from precofact import PrecofactError, Verifier
from precofact.io import storage
from precofact.pipeline.bundle import open_bundle, write_bundle
from tests.tiny import ROOT, read_jsonl

BUNDLE = ROOT / "tests/fixtures/bundle-v1"
EXPECTED = read_jsonl(ROOT / "tests/fixtures/bundle-v1-verdicts.jsonl")


def as_far_as(expected, found):
    """Later releases may add fields, at any depth."""
    if isinstance(expected, dict):
        return {key: as_far_as(value, found[key]) for key, value in expected.items()}
    if isinstance(expected, list):
        return [as_far_as(*pair) for pair in zip(expected, found, strict=True)]
    return found


def assert_gives_the_expected_verdicts(path, rows=EXPECTED):
    for verdict, expected in zip(Verifier.load(path).verify_many(rows), rows, strict=True):
        odds = {"probabilities": pytest.approx(expected["probabilities"], abs=1e-3)}
        assert as_far_as(expected, verdict.to_row()) == expected | odds


def test_format_version_1_gives_the_same_verdicts():
    assert_gives_the_expected_verdicts(BUNDLE)


def test_format_version_2_gives_the_same_verdicts():
    expected = read_jsonl(ROOT / "tests/fixtures/bundle-v2-verdicts.jsonl")
    assert_gives_the_expected_verdicts(ROOT / "tests/fixtures/bundle-v2", expected)


def test_format_version_3_gives_the_same_scores_and_spans():
    expected = read_jsonl(ROOT / "tests/fixtures/bundle-v3-texts.jsonl")
    found = Verifier.load(ROOT / "tests/fixtures/bundle-v3").check_many(expected)
    assert [text.score for text in found] == pytest.approx([r["score"] for r in expected], abs=1e-3)
    assert [[s.start for s in text.spans] for text in found] == [
        [s["start"] for s in row["spans"]] for row in expected
    ]


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2])
def test_older_formats_check_texts_with_their_own_members(version):
    verifier, evidence = (
        Verifier.load(ROOT / f"tests/fixtures/bundle-v{version}"),
        "The mill is old.",
    )
    checked = verifier.check("Hello there! The mill has forty looms.", evidence)
    assert [part.reason for part in checked.skipped] == ["pleasantry"]
    own = verifier.verify(checked.claims[0].claim, evidence).probabilities
    others = checked.claims[0].probabilities
    assert others["Refute"] / others["Neutral"] == pytest.approx(
        own["Refute"] / own["Neutral"], rel=1e-3
    )


def test_a_bundle_keeps_its_own_copy_of_the_shipped_adapter(tmp_path):
    write_bundle(open_bundle("default"), str(tmp_path / "copy"), "card")
    [adapter] = tmp_path.rglob("adapter.safetensors")
    assert adapter.stat().st_size <= 10**7
    copy = open_bundle(str(tmp_path / "copy"))
    assert copy.recipe.members["text"].adapter == copy.recipe.judge.adapter == str(adapter.parent)
    assert copy.ensemble.head == open_bundle("default").ensemble.head is not None


def test_another_model_in_the_default_gets_neither_its_adapter_nor_its_calibration(tiny):
    bundle = open_bundle(None, [f"members.text.model={tiny['nli']}"])
    assert bundle.recipe.members["text"].adapter is None and bundle.ensemble.head is None


def test_a_bundle_holds_only_data_and_no_paths():
    assert {path.suffix for path in BUNDLE.rglob("*.*")} == {".json", ".safetensors", ".md"}
    assert '"/' not in (BUNDLE / "manifest.json").read_text()


def test_on_s3_a_bundle_stays_until_its_successor_is_whole(
    bucket, tmp_path, monkeypatch, recipe_file
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for _ in range(2):  # the second replaces the first
        write_bundle(open_bundle(str(BUNDLE), ["marker=null"]), f"{bucket}/bundle", "card")
    assert len(storage.list_files(f"{bucket}/bundle")) == len(storage.list_files(str(BUNDLE)))
    copy = storage.copy_file

    def cut_short(source, target):
        if target.endswith("manifest.json"):
            raise KeyboardInterrupt
        copy(source, target)

    monkeypatch.setattr(storage, "copy_file", cut_short)
    with pytest.raises(KeyboardInterrupt):
        write_bundle(open_bundle(recipe_file), f"{bucket}/bundle", "card")
    assert_gives_the_expected_verdicts(f"{bucket}/bundle")


def flip_a_bit(folder):
    weights = folder / "models/reader/model.safetensors"
    content = weights.read_bytes()
    weights.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (flip_a_bit, "models/reader/model.safetensors has changed"),
        (lambda folder: (folder / "models/reader/config.json").unlink(), "config.json is missing"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "manifest.json cannot be read"),
        (
            lambda folder: (folder / "manifest.json").write_text(json.dumps({"format_version": 4})),
            "format version 4",
        ),
    ],
)
def test_a_damaged_or_newer_bundle_is_refused_by_name(tmp_path, harm, message):
    harm(shutil.copytree(BUNDLE, tmp_path / "copy"))
    with pytest.raises(PrecofactError, match=message):
        Verifier.load(tmp_path / "copy")


def test_replacing_a_bundle_never_loses_the_users_files(tmp_path):
    (shutil.copytree(BUNDLE, tmp_path / "copy") / "notes.txt").touch()
    with pytest.raises(PrecofactError, match="would lose notes"):
        write_bundle(open_bundle(str(BUNDLE)), str(tmp_path / "copy"), "card")
