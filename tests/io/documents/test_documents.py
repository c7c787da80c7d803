import io
import zipfile
import zlib

import fpdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from precofact import PrecofactError
from precofact.io.documents.blocks import Heading, Note, Paragraph
from precofact.io.documents.loading import read_blocks, read_draft
from precofact.language.tables import Table
from precofact.retrieval.passages import split_passages
from tests import samples


def blocks_of(path):
    return read_blocks(path.name, path.read_bytes(), "utf-8-sig")


def passages_of(path):
    return [(p.provenance.place, p.text) for p in split_passages(blocks_of(path), path.name)]


def test_pdf(tmp_path):
    first, second, third = passages_of(samples.write_pdf(tmp_path / "a.pdf"))
    assert first[0] == "page 1" and first[1].startswith(f"# The Harwick bridge\n\n{samples.FILLER}")
    assert first[1].endswith("was by Ingrid Solheim.")  # the sentence ends on the next page
    assert second == (
        "page 2",
        "# The Harwick bridge\n\nThe bridge opened to traffic in 1991, four years after the work "
        "began.",
    )
    assert third[1].endswith("Tolls; Vehicle, Heavy lorry; Toll: 9 euros.")


def test_a_pdfs_hyphens_and_its_like_lines_that_are_no_headers(tmp_path):
    pdf = fpdf.FPDF()
    pdf.set_font("helvetica", size=11)
    for year in (1991, 1987, 2004):
        pdf.add_page()
        for line in (
            f"It was shut in {year}.",
            "A well-known con-",
            "crete pier is well-",
            "known.",
        ):
            pdf.cell(text=line, new_x="LMARGIN", new_y="NEXT", h=30)
    pdf.output(str(tmp_path / "a.pdf"))
    assert passages_of(tmp_path / "a.pdf")[1] == (
        "page 2",
        "It was shut in 1987.\n\nA well-known concrete pier is well-known.",
    )


def test_word(tmp_path):
    assert passages_of(samples.write_word(tmp_path / "a.docx")) == [
        ("Maps", "# The Lindmoor library: Maps\n\nIt holds 33 medieval maps."),
        (
            "Hours",
            "# The Lindmoor library: Hours\n\nHours; Day, Friday; Closes: 18:00.",
        ),
    ]
    assert "# Maps\n\nIt holds 33" in read_draft(str(tmp_path / "a.docx"), "utf-8", 999)


def test_excel_keeps_units_and_knows_each_row(tmp_path):
    *_, passage = split_passages(blocks_of(samples.write_excel(tmp_path / "a.xlsx")), "a")
    text, row = passage.text, "Route, Tarn; Discount: 25%."
    start = text.index(row)
    assert passage.provenance.place_of(text, start, start + len(row)) == "sheet Ferries, row 5"
    assert passage.provenance.place_of(text, 0, len(text)) == "sheet Ferries, rows 4 to 5"


def test_html(tmp_path):
    prose, table = passages_of(samples.write_html(tmp_path / "a.html"))
    assert prose == ("Looms", "# The Orla mill: Looms\n\nIt has 40 looms & a café.")
    assert table[1].endswith("Looms; Year, 1900, Shift, Night; Staff: 20.")


def test_what_could_not_be_read_of_a_file_is_told(tmp_path):
    mixed = samples.write_scan(tmp_path / "a.pdf", "The mill is old.")
    assert blocks_of(mixed)[0] == Note("pages that are pictures were not read: 1")


def bomb(path):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as z:
        z.writestr("word/document.xml", bytes(2**27 + 1))
    path.write_bytes(content.getvalue())


def pdf_bomb(path):
    stream = b"9 0 obj <</Filter/FlateDecode>> stream\n" + zlib.compress(bytes(2**24))
    path.write_bytes(b"%PDF-1.4\n" + (stream + b"\nendstream endobj\n") * 33)


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("a.pdf", samples.write_scan, "scanned"),
        ("a.pdf", lambda path: samples.write_pdf(path, "secret"), "locked"),
        ("a.pdf", lambda path: path.write_bytes(b"%PDF-1.4"), "broken"),
        ("a.docx", lambda path: path.write_bytes(bytes.fromhex("d0cf11e0a1b11ae1")), "locked"),
        ("a.docx", samples.write_excel, "not a Word file"),
        ("a.pdf", pdf_bomb, "unpacks to over 512 MB"),
        ("a.docx", bomb, "unpacks to over"),
        ("a.xlsx", lambda path: path.write_text("a,b"), "broken"),
        ("a.html", lambda path: path.write_text("<script>draw()</script>"), "empty of text"),
        ("a.doc", lambda path: path.touch(), "save it as"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, name, write, cause):
    write(tmp_path / name)
    with pytest.raises(PrecofactError, match=f"{name}.*{cause}"):
        blocks_of(tmp_path / name)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 400)), max_size=8))
def test_no_word_is_lost_and_no_passage_is_long(shapes):
    blocks, words = [], set()
    for number, (kind, size) in enumerate(shapes):
        own = [f"W{number}x{at}" + "." * (at % 9 == 8) for at in range(size)]
        words |= {word.rstrip(".") for word in own}
        text = " ".join(own)
        kinds = [Paragraph(text), Table.of([[word, "a"] for word in own])]
        blocks.append(kinds[kind] if kind < 2 else Heading(text, kind))
    texts = [passage.text for passage in split_passages(blocks, "a")]
    assert words <= set(" ".join(texts).replace(".", " ").replace(":", " ").split())
    assert all(len(text) < 3600 for text in texts)
