import json

import pytest

from precofact.io import storage
from precofact.models.marker.marking import Marker
from tests.tiny import marker_of

FIRST = "The bridge opened to traffic in 1987."
DRAFT = f"{FIRST} It has two lanes.\n\nThe ferry takes an hour. It runs on Sundays."


@pytest.fixture
def sources(tmp_path):
    folder = tmp_path / "sources"
    folder.mkdir()
    (folder / "bridge.txt").write_text("The bridge opened to traffic in 1991. It has two lanes.")
    (folder / "ferry.txt").write_text("The ferry takes an hour, and it runs every day.")
    return folder


@pytest.fixture
def check(cli, sources, recipe_file, tiny, monkeypatch):
    """Gives the output, and the sentences that the marker read."""
    read, mark = [], Marker.__call__
    monkeypatch.setattr(
        Marker, "__call__", lambda self, cases: read.extend(cases) or mark(self, cases)
    )

    def run(text, *options):
        read.clear()
        given = ["--text", text, "--source", sources, "--model", recipe_file, "--json"]
        given += ["--set", marker_of(tiny), *options]
        return json.loads(cli("check", *given).out), [case.claim for case in read]

    return run


def memories():
    return list(storage.cache_folder("sentences").glob("*.json"))


def test_only_what_changed_is_read_again(check):
    first, read = check(DRAFT)
    assert len(read) == 4
    assert check(DRAFT) == (first, [])
    mended = DRAFT.replace("on Sundays", "every day")
    assert check(mended)[1] == ["It runs every day."]
    assert check(DRAFT) == (first, [])


def test_a_sentence_is_read_again_if_what_it_leans_on_changed(check):
    check(DRAFT)
    assert "It runs on Sundays." in check(DRAFT.replace("ferry", "bridge"))[1]


def test_a_sentence_that_moved_has_its_new_place(check):
    check(DRAFT)
    moved, read = check(f"\n\n\n{DRAFT}")
    assert not read
    assert moved["claims"][0]["start"] == 3
    for file in memories():
        file.unlink()
    assert check(f"\n\n\n{DRAFT}")[0] == moved


def test_other_sources_or_settings_are_not_remembered(check, sources):
    check(DRAFT)
    assert len(check(DRAFT, "--set", "marker.selected_tokens=50")[1]) == 4
    (sources / "ferry.txt").write_text("The ferry takes two hours.")
    assert len(check(DRAFT)[1]) == 4


@pytest.mark.parametrize("damage", ["{", "[1]", "null"])
def test_a_damaged_memory_is_done_without(check, damage):
    first, read = check(DRAFT)
    for file in memories():
        file.write_text(damage)
    assert check(DRAFT) == (first, read)
