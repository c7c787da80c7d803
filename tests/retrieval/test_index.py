"""`fixtures/index-v1` was written by the first release of format 1. All later ones open it."""

import json
import shutil

import numpy as np
import pytest

from precofact import Verifier
from precofact.models.encoders.meaning import SentenceEncoder
from precofact.pipeline import finding
from precofact.retrieval.index import generations as writing
from precofact.retrieval.index import vectors
from precofact.retrieval.index.search import Index
from tests import samples
from tests.tiny import EXAMPLES, ROOT, read_jsonl, write_jsonl

CLAIM = "The Harwick bridge opened in 1987."


@pytest.fixture
def sources(tmp_path):
    return samples.write_all(tmp_path / "sources")


@pytest.fixture
def build(cli, tiny, tmp_path):
    def run(*arguments, output=tmp_path / "index", code=0):
        return cli("index", *arguments, "-o", output, "--encoder", tiny["bert"], code=code).err

    return run


@pytest.fixture
def search(cli, tmp_path):
    def run(query, index=tmp_path / "index"):
        hits = json.loads(cli("search", "--index", index, "--query", query, "--json").out)["hits"]
        return [(hit["source"].rpartition("/")[2], hit["place"]) for hit in hits]

    return run


@pytest.fixture
def embedded(monkeypatch):
    texts, embed = [], SentenceEncoder.embed
    monkeypatch.setattr(SentenceEncoder, "embed", lambda s, t: texts.extend(t) or embed(s, t))
    return texts


@pytest.mark.parametrize("options", [[], ["--no-vectors"]])
def test_each_format_is_found_with_its_place(build, search, sources, options):
    build(sources, *options)
    assert search("When did it open to traffic?")[0] == ("bridge.pdf", "page 2")
    assert search("medieval MAPS")[0] == ("library.docx", "Maps")
    assert search("discount on a ferry")[0] == ("fares.xlsx", "sheet Ferries, rows 4 to 5")
    assert search('cafe" OR (looms')[0] == ("mill.html", "Looms")
    assert len(search("bridge library ferry mill railway")) == 5


def test_the_same_sources_are_not_embedded_for_a_second_index(build, sources, embedded, tmp_path):
    build(sources)
    embedded.clear()
    build(sources, output=tmp_path / "second")
    assert not embedded
    first, second = (Index(str(tmp_path / name))._vectors.rows for name in ("index", "second"))
    assert (first == second).all()
    shutil.rmtree(tmp_path / "second")
    build(sources, output=tmp_path / "third")
    assert embedded


def test_building_again_takes_only_what_changed(build, search, sources, embedded, tmp_path):
    index = sources / "index"  # and it is no source of itself
    build(sources, output=index)
    embedded.clear()
    assert build(sources, output=index) == ""
    (sources / "mill.html").unlink()
    (sources / "new.txt").write_text("The mine has two shafts.")
    with open(sources / "railway.md", "a") as file:
        file.write("\n## Start\n\nIt began in 1880.\n")
    assert "1 files added, 1 changed, 1 removed; 9 passages" in build(sources, output=index)
    assert embedded == ["The mine has two shafts.", "# Tarn railway: Start\n\nIt began in 1880."]
    assert search("mine shafts", index)[0] == ("new.txt", None)
    assert ("mill.html", "Looms") not in search("looms", index)
    assert len(list(index.iterdir())) == 2 and not (sources / "index.work").exists()


def test_a_killed_build_leaves_the_old_index_and_goes_on(
    build, search, sources, embedded, monkeypatch
):
    def killed(_):
        raise KeyboardInterrupt

    build(sources)
    (sources / "new.txt").write_text("The mine has two shafts.")
    with monkeypatch.context() as patch:
        patch.setattr(writing.VectorWriter, "finish", killed)
        build(sources, code=130)
    assert ("new.txt", None) not in search("mine shafts")
    embedded.clear()
    build(sources)
    assert embedded == [] and search("mine shafts")[0] == ("new.txt", None)


def test_files_that_cannot_be_read_are_all_named(build, search, sources, tmp_path):
    samples.write_scan(sources / "scan.pdf")
    (sources / "cut.docx").write_bytes(b"PK")
    for name in ("logo.png", "~$library.docx"):
        (sources / name).touch()
    said = build(sources, code=1)
    assert "scan.pdf: it is scanned" in said and "cut.docx: it is broken" in said
    assert "logo.png" in said and "~$" not in said
    for _ in range(2):
        assert "scan.pdf" in build(sources, "--skip-invalid")
    assert len(read_jsonl(tmp_path / "index.invalid.jsonl")) == 2
    assert "is not an index" in build(EXAMPLES / "sources", output=sources, code=1)


def test_a_corpus_in_cells_and_rows_of_queries(cli, build, tmp_path, rows, monkeypatch):
    monkeypatch.setattr(vectors, "FEWEST_FOR_CELLS", 10)
    texts = list(dict.fromkeys(row[key] for row in rows for key in ("evidence", "claim")))
    for part in (texts[:-2], texts[1:]):
        build(write_jsonl(tmp_path / "c.jsonl", [{"_id": t[:60], "text": t} for t in part]))
    index = Index(str(tmp_path / "index"))
    assert (index.files / "cells.faiss").exists()
    found = vectors.Vectors(index.files)
    assert sorted(found.nearest(finding.embed(index, ["a"])[0], 999)) == [
        *np.flatnonzero(found.rows.any(1))
    ]
    queries = write_jsonl(tmp_path / "q.jsonl", [{"claim": texts[-1], "mine": 1}])
    cli("search", "--index", tmp_path / "index", queries, "-o", tmp_path / "o.jsonl", "-k", 3)
    [row] = read_jsonl(tmp_path / "o.jsonl")
    assert (row["mine"], len(row["hits"]), row["hits"][0]["text"]) == (1, 3, texts[-1])
    assert "row 1: field 'text'" in build(queries, code=1)


def test_a_row_with_only_a_title_is_found(build, search, tmp_path):
    rows = [{"id": "a", "title": "The ferry sank", "text": ""}, {"id": "b", "text": "It rained."}]
    build(write_jsonl(tmp_path / "c.jsonl", rows), "--no-vectors")
    assert search("ferry") == [("a", "The ferry sank")]


def test_sources_and_index_on_s3(build, search, sources, bucket, tmp_path, monkeypatch):
    from precofact.io import storage

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for name in ("bridge.pdf", "library.docx"):
        storage.copy_file(f"{sources}/{name}", f"{bucket}/sources/{name}")
        build(f"{bucket}/sources", output=f"{bucket}/index")
    assert search("medieval maps", f"{bucket}/index")[0] == ("library.docx", "Maps")


def test_format_version_1(search, tmp_path):
    index = shutil.copytree(ROOT / "tests/fixtures/index-v1", tmp_path / "index")
    manifest = json.loads((index / "index.json").read_text())
    manifest["encoder"] = str(ROOT / "tests/fixtures/bundle-v1/models/simcse")
    (index / "index.json").write_text(json.dumps(manifest))
    assert search("When did it open to traffic?")[0] == ("bridge.pdf", "page 2")
    assert search("discount on a ferry")[0] == ("fares.xlsx", "sheet Ferries, rows 4 to 5")


def test_verdicts_point_into_what_was_found(cli, sources, recipe_file, tmp_path):
    rows = [{"claim": CLAIM}, {"claim": "Xerxes sang."}, {"claim": CLAIM, "evidence": "Mine."}]
    source, output = write_jsonl(sources / "in.jsonl", rows), sources / "out.csv"
    for _ in range(2):
        cli("verify", source, "-o", output, "--source", sources, "--model", recipe_file)
    cli("verify", output, "-o", tmp_path / "again.jsonl", "--model", recipe_file)  # valid input
    cli(
        "verify",
        source,
        "-o",
        tmp_path / "o.jsonl",
        "--source",
        sources / "bridge.pdf",
        "--model",
        recipe_file,
    )
    found, missing, own = read_jsonl(tmp_path / "o.jsonl")
    for span in found["passages"]:
        assert found["evidence"][span["document"]][span["start"] : span["end"]] == span["text"]
    assert (span["source"], span["place"][:5]) == (f"{sources}/bridge.pdf", "page ")
    assert (missing["label"], missing["review_reasons"]) == ("Neutral", ["nothing_found"])
    assert own["evidence"] == "Mine." and own["passages"][0]["source"] is None


@pytest.mark.slow
def test_the_default_names_the_page_that_decides(cli, sources, tmp_path):
    (sources / "rumour.txt").write_text("The Tarn railway never closed, and still runs.")
    (sources / "other.txt").write_text("The Selby bridge opened in 1950.")
    cli("index", sources, "-o", tmp_path / "index")
    checked = Verifier.load(index=tmp_path / "index").check(
        f"{CLAIM} The Lindmoor library holds 33 medieval maps. The Dunmore bridge opened in 1960. "
        "The Tarn railway closed in 1964."
    )
    wrong, unknown = checked.spans[:2]
    assert (checked.text[wrong.start : wrong.end], wrong.passage.place) == ("1987", "page 2")
    assert checked.evidence[wrong.passage.document][wrong.passage.start :].startswith("The bridge")
    assert unknown.kind == "baseless" and "Dunmore" in checked.claims[2].text
    assert checked.claims[2].label == "Neutral"
    assert checked.claims[3].conflict.refuting[0].source.endswith("rumour.txt")
