"""An index outlives its first build: others read it, it shrinks, and its folder is browsed."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from precofact import PrecofactError
from precofact.retrieval.index import vectors
from precofact.retrieval.index.search import Index

NOBODY = 65534


@pytest.fixture
def index(cli, tiny):
    """Not in `tmp_path`, which no other user may enter."""
    umask = os.umask(0o022)
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        (folder / "mill.txt").write_text("The mill has 40 looms.")
        cli("index", folder / "mill.txt", "-o", folder / "index", "--encoder", tiny["bert"])
        yield folder / "index"
    os.umask(umask)


@contextmanager
def unprivileged():
    """Root may read and write anything, so it becomes another user for a while."""
    if os.getuid() != 0:
        yield
        return
    os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


def found(index):
    opened = Index(str(index))
    return [hit.passage.text for hit in opened.hits("looms", np.ones(32, np.float32), 5, 1)]


@pytest.mark.parametrize("read_only", [False, True])
def test_another_user_can_search_it(index, read_only):
    paths = [index, *index.rglob("*")]
    assert all(path.stat().st_mode & 0o004 for path in paths)
    for path in paths if read_only else ():
        path.chmod(path.stat().st_mode & ~0o222)
    with unprivileged():
        assert found(index) == ["The mill has 40 looms."]


@pytest.mark.parametrize("name", ["words/meta.json", "words", "vectors.npy"])
def test_what_may_not_be_read_is_not_called_damaged(index, name):
    next(index.glob(f"_*/{name}")).chmod(0)
    with unprivileged(), pytest.raises(PrecofactError, match=f"may not read .*{name}. Its owner"):
        found(index)


def test_a_file_browsers_litter_stops_no_rebuild(cli, index):
    (work := index.with_suffix(".work") / "input").mkdir(parents=True)
    for folder in (index, work, work.parent):
        for name in (".DS_Store", "._index.json", "Thumbs.db"):
            (folder / name).touch()
    cli("index", index.parent / "mill.txt", "-o", index, "--no-vectors")
    assert Index(str(index)).manifest.encoder is None


@pytest.mark.parametrize(("kept", "added"), [(0, 1), (3, 0), (3, 9), (150, 0), (220, 0)])
def test_it_may_shrink_to_any_size(tmp_path, monkeypatch, kept, added):
    monkeypatch.setattr(vectors, "FEWEST_FOR_CELLS", 200)
    points = np.random.default_rng(0).normal(size=(1000 + added, 16)).astype(np.float32)

    def write(folder, last, removed, new):
        folder.mkdir()
        writer = vectors.VectorWriter(folder, last, removed, len(new))
        for at, point in zip(writer.ids, new, strict=True):
            writer.put(at, vectors.packed(point))
        writer.finish()
        return folder

    large = write(tmp_path / "large", None, [], points[:1000])
    small = vectors.Vectors(write(tmp_path / "small", large, [*range(kept, 1000)], points[1000:]))
    assert sorted(small.nearest(points[0], 1000)) == [*range(kept + added)]
    assert small.nearest(points[1000 if added else 0], 1) == [kept if added else 0]
