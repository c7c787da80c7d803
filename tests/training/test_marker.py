import json

import pytest

from precofact import Verifier
from precofact.pipeline.bundle import open_bundle
from tests.tiny import marker_of, write_jsonl


def texts(spans):
    """The word "never" is what fails."""
    for n in range(48):
        word = ["often", "never"][n % 2]
        text = f"Hut {n} is old. It is {word} open."
        at = text.index(word)
        marked = [{"start": at, "end": at + 5, "kind": "conflict"}] * (n % 2)
        row = {"text": text, "evidence": f"Hut {n} is old, and often open.", "supported": not n % 2}
        yield row | ({"spans": marked} if spans else {})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spans", "how"),
    [(True, "{zero_stage: 3}"), (False, "{lora_rank: 2, save_adapter: true, top_layers: 1}")],
)
def test_it_learns_which_words_fail(cli, tmp_path, recipe_file, tiny, spans, how):
    rows, bundle = write_jsonl(tmp_path / "rows.jsonl", texts(spans)), tmp_path / "bundle"
    keys = [
        marker_of(tiny),
        f"marker.training={how}",
        "training.epochs=16",
        "training.learning_rate=3e-3",
    ]
    options = [
        "--recipe",
        recipe_file,
        "--no-ray",
        *(part for key in keys for part in ("--set", key)),
    ]
    cli("train", "marker", "--train", rows, "-o", bundle, *options)
    assert len(list(bundle.rglob("adapter.safetensors"))) == (not spans)
    false, true = Verifier.load(bundle).check_many(
        {"text": f"Hut 99 is old. It is {word} open.", "evidence": "Hut 99 is old, and often open."}
        for word in ("never", "often")
    )
    assert true.supported and not false.supported
    assert not spans or [false.text[s.start : s.end] for s in false.spans] == ["never"]


def test_calibrating_on_texts_moves_the_score_into_the_bundle(cli, tmp_path, recipe_file):
    rows = [row | {"supported": n % 8 == 0} for n, row in enumerate(texts(spans=False))]
    data = write_jsonl(tmp_path / "rows.jsonl", rows)
    cli("calibrate", "--data", data, "--model", recipe_file, "-o", tmp_path / "bundle")
    assert json.loads((tmp_path / "bundle/manifest.json").read_text())["format_version"] == 3
    before, after = (
        Verifier(open_bundle(str(m))).check_many(rows[:8])
        for m in (recipe_file, tmp_path / "bundle")
    )
    assert abs(sum(t.score for t in after) - 1) < 0.5 < abs(sum(t.score for t in before) - 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"spans": [{"start": 5, "end": 99}], "supported": False},
            "5 to 99 is not a part of the text",
        ),
        ({"spans": [{"start": 0, "end": 3}]}, "but `supported` is true"),
        ({"supported": "perhaps"}, "field 'supported'"),
    ],
)
def test_a_bad_row_is_named(cli, tmp_path, recipe_file, change, message):
    data = write_jsonl(tmp_path / "rows.jsonl", [next(texts(spans=False)) | change])
    said = cli(
        "calibrate", "--data", data, "--model", recipe_file, "-o", tmp_path / "o", code=1
    ).err
    assert "rows.jsonl, row 1" in said and message in said
