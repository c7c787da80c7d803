import json

from precofact.commands import indexing
from precofact.models.encoders.meaning import SentenceEncoder

TOLLS = "# Tolls\n\nThey rose\x1b. Bikes are free.\n\n| Vehicle | Toll |\n|---|---|\n| Car | £2 |"


def test_read_prints_a_statement_a_line(cli, tmp_path):
    (path := tmp_path / "tolls.md").write_text(TOLLS)
    printed = cli("read", path).out
    assert "\x1b" not in printed
    assert printed.splitlines()[-2:] == ["Bikes are free.", "Tolls; Vehicle, Car; Toll: £2."]
    last = json.loads(cli("read", path, "--json").out.splitlines()[-1])
    assert last == {"text": "Tolls; Vehicle, Car; Toll: £2.", "place": "Tolls"}
    assert "no such file" in cli("read", tmp_path / "gone.md", code=1).err


def test_a_table_is_embedded_by_its_gist_and_a_new_reading_reads_files_again(
    cli, tiny, tmp_path, monkeypatch
):
    texts, embed = [], SentenceEncoder.embed
    monkeypatch.setattr(SentenceEncoder, "embed", lambda s, t: texts.extend(t) or embed(s, t))
    (path := tmp_path / "tolls.md").write_text(TOLLS)
    command = "index", path, "-o", tmp_path / "index", "--encoder", tiny["bert"]
    cli(*command)
    assert "# Tolls\n\nTolls; Vehicle, Car; Toll" in texts
    monkeypatch.setattr(indexing, "_READING", 0)
    assert "1 changed" in cli(*command).err
