"""What the model is given to read of each format but PDF."""

import datetime
import io
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from precofact import PrecofactError
from precofact.io.documents.blocks import About, Heading, Note, Paragraph, as_markdown
from precofact.io.documents.loading import read_blocks
from precofact.io.documents.number_formats import shown_number
from precofact.io.documents.source import about, source_statements, source_text
from precofact.retrieval.passages import split_passages


def blocks_of(suffix, content, encoding="utf-8-sig"):
    if hasattr(content, "save"):
        content.save(saved := io.BytesIO())
        content = saved.getvalue()
    return read_blocks(
        f"a.{suffix}", content.encode() if type(content) is str else content, encoding
    )


def read(suffix, content, **settings):
    return [text for text, _ in source_statements(blocks_of(suffix, content, **settings))]


def notes(blocks):
    return [block.text for block in blocks if isinstance(block, Note)]


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def maths(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def word_with(*paragraphs):
    document = docx.Document()
    for inner in paragraphs:
        xml = f"<w:p {nsdecls('w', 'm')} xmlns:mc='urn:mc'>{inner}</w:p>"
        document.element.body.sectPr.addprevious(parse_xml(xml))
    return document


RAISED = '<w:vertAlign w:val="superscript"/>'
BOX = f"<w:pict><w:txbxContent><w:p>{run('It shuts at 9.')}</w:p></w:txbxContent></w:pict>"
OLD_BOX = '<w:r><w:fldChar><w:ffData><w:checkBox><w:default w:val="0"/>{}</w:checkBox></w:ffData>'


@pytest.mark.parametrize(
    ("inner", "expected"),
    [
        (f"{run('It is ')}<w:fldSimple>{run('$4')}</w:fldSimple>", "It is $4"),
        (f"<w:r><w:instrText>DATE</w:instrText></w:r>{run('May')}", "May"),
        (run("Yes.") + run(" No.", "<w:vanish/>") + run(" Never.", "<w:strike/>"), "Yes."),
        (run("Yes.", '<w:strike w:val="0"/>') + f"<w:moveFrom>{run('No.')}</w:moveFrom>", "Yes."),
        (run("In 1991") + run("2", RAISED) + run(", 5 m") + run("2", RAISED), "In 1991, 5 m²"),
        (run("10") + run("6", RAISED) + run(" on the 4") + run("th", RAISED), "10^6 on the 4th"),
        (
            f"<m:oMath>{maths('p=')}<m:f><m:num>{maths('a+1')}</m:num>"
            f"<m:den>{maths(2)}</m:den></m:f></m:oMath>",
            "p=(a+1)/2",
        ),
        (
            f"<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
            f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>",
            "It shuts at 9.",
        ),
        (run("☐ It has a lift."), "It has a lift: no."),
        (run("Smoker? ☐ Yes ☒ No"), "Smoker? No (not ticked: Yes)."),
        (run("Gas ☒ Oil ☐"), "Gas (not ticked: Oil)."),
        (OLD_BOX.format("<w:checked/>") + "</w:fldChar></w:r>" + run("Lift"), "Lift: yes."),
        (OLD_BOX.format("") + "</w:fldChar></w:r>" + run("Lift"), "Lift: no."),
        (
            run("Name: Ana") + "<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>"
            f"<w:sdtContent>{run('Click here')}</w:sdtContent></w:sdt>",
            "Name: Ana",
        ),
    ],
)
def test_a_word_paragraph(inner, expected):
    assert " ".join(read("docx", word_with(inner))) == expected


def test_words_clauses_have_their_numbers_in_a_source_but_not_in_a_draft():
    numbered = '<w:pPr><w:numPr><w:ilvl w:val="{}"/><w:numId w:val="99"/></w:numPr></w:pPr>'
    document = word_with(*(numbered.format(depth) + run("Pay") for depth in (0, 1, 0, 1, 1, 2)))
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for at, (form, text) in enumerate(
            [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")]
        )
    )
    for xml in (
        f'<w:abstractNum {nsdecls("w")} w:abstractNumId="99">{levels}</w:abstractNum>',
        f'<w:num {nsdecls("w")} w:numId="99"><w:abstractNumId w:val="99"/></w:num>',
    ):
        document.part.numbering_part.element.append(parse_xml(xml))
    numbers = [line.removesuffix(" Pay") for line in read("docx", document)]
    assert numbers == ["1)", "1.1", "2)", "2.1", "2.2", "(i)"]
    assert as_markdown(blocks_of("docx", document)).startswith("- Pay\n\n  - Pay")


def word_table(rows):
    document = docx.Document()
    table = document.add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.paragraphs[0].add_run(text.strip("*")).bold = text.startswith("*")
    return document, table


def test_words_tables():
    document, table = word_table([["Ship", "Fare", ""], ["", "Day", "Night"], ["Orla", "4", "5"]])
    table.cell(0, 1).merge(table.cell(0, 2))
    table.cell(0, 0).merge(table.cell(1, 0))
    assert read("docx", document) == ["Ship, Orla; Fare, Day: 4.", "Ship, Orla; Fare, Night: 5."]
    keys, _ = word_table([["*Owner", "Ana"], ["*Crew", "4"], ["*Berths", "7"]])
    assert read("docx", keys) == ["Owner: Ana.", "Crew: 4.", "Berths: 7."]
    headed, _ = word_table([["*Land", "*Capital"], ["Peru", "Lima"]])
    assert read("docx", headed) == ["Land, Peru; Capital: Lima."]


def book_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def test_a_sheet_with_several_tables():
    book = book_of(
        ["Shops"],
        ["Shop", "Staff", None, "Van", "Age"],
        ["East", 14, None, "Blue", 3],
        [],
        ["West", 22],
        [],
        [],
        ["Depot", "Trucks"],
        ["Kelsey", 17],
    )
    assert list(source_statements(blocks_of("xlsx", book))) == [
        ("Shops; Shop, East; Staff: 14.", "sheet Sheet, row 3"),
        ("Shops; Shop, West; Staff: 22.", "sheet Sheet, row 5"),
        ("Van, Blue; Age: 3.", "sheet Sheet, row 3"),
        ("Depot, Kelsey; Trucks: 17.", "sheet Sheet, row 9"),
    ]


def test_what_a_workbook_hides_or_never_worked_out_is_left_out_and_named():
    day = datetime.date(2009, 3, 14)
    book = book_of(["Item", "Cost", "Code", "Due"], ["Hall", 5, 1, day], ["Old", 6], ["Sum", "=B2"])
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["C"].hidden = True
    book.create_sheet("Draft").append(["Roof", 260])
    book["Draft"].sheet_state = "hidden"
    assert read("xlsx", book) == ["Item, Hall; Cost: 5.", "Item, Hall; Due: 14 March 2009.", "Sum."]
    found = zip(["formulas", "hidden rows", "Draft"], notes(blocks_of("xlsx", book)), strict=True)
    assert all(words in note for words, note in found)


def test_merged_cells_hold_for_all_that_they_cover():
    book = book_of(
        ["Area", "Port", "Cars", None], [None, None, "In", "Out"], ["East", "Orla", 1, 2]
    )
    book.active.append([None, "Tarn", 3, 4])
    for cells in ("C1:D1", "A1:A2", "B1:B2", "A3:A4"):
        book.active.merge_cells(cells)
    assert read("xlsx", book)[-1] == "Area, East, Port, Tarn; Cars, Out: 4."


@pytest.mark.parametrize(
    ("value", "form", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.2346, "0.0%", "23.5%"),
        (25, '0"%"', "25%"),
        (-1234.5, '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_)', "-$1,234.50"),
        (2.5, "#,##0.00\\ [$€-407]", "2.50 €"),
        (4_560_000, '0.0,," million"', "4.6 million"),
        (2.5, '0" kg"', "3 kg"),
        (501, "00000", "00501"),
        (0.75, "# ?/?", "0.75"),
        (1200, "0.00E+00", "1200"),
    ],
)
def test_a_number_is_read_as_its_format_shows_it(value, form, shown):
    assert shown_number(value, form) == shown


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        ("csv", 'Café,Town,Seats\r\nLéa,"Lyon, FR","1,240"\r\n'),
        ("tsv", "Café\tTown\tSeats\nLéa\tLyon, FR\t1,240\nEck\tBern, CH\t"),
        ("csv", "sep=;\nCafé;Town;Seats\n\nLéa;Lyon, FR;1,240"),
        ("csv", "Exported;2024\n\nCafé;Town;Seats\nLéa;Lyon, FR;1,240"),
        ("txt", "Café\tTown\tSeats\r\nLéa\tLyon, FR\t1,240".encode("utf-16")),
        ("txt", "Café   Town       Seats\nLéa    Lyon, FR   1,240\nEck    Bern       7"),
        ("md", "| Café | Town | Seats |\n|---|---|--:|\n| **Léa** | Lyon, FR | 1,240 |"),
    ],
)
def test_a_table_in_text(suffix, content):
    found = {line.removeprefix("Exported: 2024; ") for line in read(suffix, content)}
    assert {"Café, Léa; Town: Lyon, FR.", "Café, Léa; Seats: 1,240."} <= found


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("It made $<ix:nonFraction>51.3</ix:nonFraction> million.", ["It made $51.3 million."]),
        ("<p>A bag.</p><button>Buy for $79</button>", ["A bag.", "Buy for $79"]),
        ("Der&shy;ma&shy;tol<wbr>ogy", ["Dermatology"]),
        (
            "It has 8,200<sup><a href=#n>2</a></sup> in 4 km<sup>2</sup>.",
            ["It has 8,200 in 4 km²."],
        ),
        ("<p style='display: none'>No.</p>It is <s>$9</s> <del>$8</del> $7.", ["It is $7."]),
        (
            "<style>.tab{display:none} .tab.on{display:block} @media print{p{display:none}}</style>"
            "<p class=tab>No.<p class='tab on'>Yes.",
            ["Yes."],
        ),
        (
            "<p><input type=checkbox checked> Fire<p><label><input type=checkbox>Flood</label>",
            ["Fire: yes.", "Flood: no."],
        ),
        ("Size: <select><option>S<option selected>M</select>", ["Size: M"]),
        ("<ol start=3><li>Pay.<li><p>Leave.</ol>", ["3) Pay.", "4) Leave."]),
        ("<dl><dt>Width<dd>65 cm</dl>", ["Width: 65 cm"]),
        ("<table><tr><th>Owner<td>Ana<tr><th>Crew<td>4</table>", ["Owner: Ana.", "Crew: 4."]),
        ("<table><tr><td>•<td>It is red.</table>", ["• It is red."]),
        (
            "<table><caption>Costs (£m)</caption><tr><th><th>2023<tr><td>Ships<td>"
            "<tr><td style='padding-left:1em'>Fuel<td>4<tr><td>Rent<td>5</table>",
            ["Costs; Ships, Fuel; 2023: £4 million.", "Costs; Rent; 2023: £5 million."],
        ),
        pytest.param("<font>" * 3000 + "Deep.", ["Deep."], id="unclosed tags"),
    ],
)
def test_html(html, expected):
    assert read("html", html) == expected


def test_a_pages_encoding_is_its_own_or_the_users_and_never_a_guess():
    page = "<p>Café, £18".encode("cp1252")
    assert read("html", b"<meta charset=windows-1252>" + page) == ["Café, £18"]
    assert read("html", page, encoding="cp1252") == ["Café, £18"]
    with pytest.raises(PrecofactError, match="--encoding"):
        read("html", page)


def test_wrapped_lines_are_joined_and_other_lines_are_not():
    wrapped = (
        "Over the winter the shelter, which is in the care of\n"
        "Ana Li, took in a great many cats, and also some\n"
        "312 dogs."
    )
    lines = ["Present", "Ana Li", "- Bo Ek"]
    assert read("txt", wrapped + "\n\n" + "\n".join(lines)) == [" ".join(wrapped.split()), *lines]


def test_markdown_is_read_as_it_is_rendered():
    text = "---\ndate: 2024-03-09\n---\n# Hut\n\nIt has ~~9~~ **8** beds.<!-- 7 -->\n\n- [ ] Sauna"
    assert read("md", text)[1:] == ["# Hut", "It has 8 beds.", "- Sauna: no."]
    assert about(blocks_of("md", text)).date == "2024-03-09"


def test_slides():
    deck = pptx.Presentation()
    slide, hidden = (deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(2))
    slide.shapes.title.text, slide.placeholders[1].text = "Ferries", "Traffic grew."
    hidden.shapes.title.text = "Old plan"
    hidden.element.set("show", "0")
    table = slide.shapes.add_table(2, 2, 0, 5_000_000, 9, 9).table
    for at, text in enumerate(["Ship", "Port", "Orla", "Tarn"]):
        table.cell(*divmod(at, 2)).text = text
    data = CategoryChartData(number_format="0%")
    data.categories = ["May"]
    data.add_series("Full", [0.25])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 6_000_000, 9, 9, data)
    slide.notes_slide.notes_text_frame.text = "It fell in June."
    blocks = blocks_of("pptx", deck)
    assert list(source_statements(blocks))[1:] == [
        ("Traffic grew.", "slide 1"),
        ("Ferries; Ship, Orla; Port: Tarn.", "slide 1"),
        ("Ferries; May; Full: 25%.", "slide 1"),
        ("It fell in June.", "slide 1, notes"),
    ]
    assert notes(blocks) == ["slide 2 is hidden, and was not read"]


def test_mail():
    message = EmailMessage()
    message["Subject"], message["From"] = "Café hours", "Ana <ana@example.com>"
    message["Date"] = "Sat, 09 Mar 2024 10:00:00 +0000"
    message.set_content("The café shuts at 9.", charset="latin-1")
    message.add_attachment(b"x", "application", "pdf", filename="menu.pdf")
    blocks = blocks_of("eml", message.as_bytes())
    assert source_text(blocks)[0] == (
        "# Café hours\n\nFrom: Ana <ana@example.com>.\nDate: 9 March 2024.\n\nThe café shuts at 9."
    )
    assert about(blocks) == About("Café hours", "2024-03-09")
    assert notes(blocks) == ["its attachments were not read: menu.pdf"]


def test_a_tables_passages_hold_whole_rows_and_are_embedded_without_figures():
    rows = "".join(f"<tr><td>Ship {chr(65 + n)}<td>{n}70<td>{n}80" for n in range(10))
    page = f"<meta name=date content=2024-03-09><h1>Fleet</h1><table><tr><td><td>Cars<td>Vans{rows}"
    first, second = split_passages(blocks_of("html", page), "a")
    assert first.text.count("Cars") == first.text.count("Vans") == 8
    assert second.gist == "# Fleet\n\nFleet; Ship I; Cars; Vans; Ship J"
    assert (second.provenance.title, second.provenance.date) == ("Fleet", "2024-03-09")


def test_a_note_of_scale_holds_for_the_tables_until_the_next_paragraph():
    table = "\n\n|Item|2023|\n|-|-|\n|Parts|$4|\n\n"
    text = f"These tables give details (in millions):\n\n## Stock{table}## Plant{table}Fees:{table}"
    values = [line.rpartition(": ")[2] for line in read("md", text) if "Parts" in line]
    assert values == ["$4 million.", "$4 million.", "$4."]


def test_a_title_may_follow_small_print_only_on_a_page():
    assert about([Paragraph("Draft", "page 1"), Heading("Orla", 1, "page 1")]).title == "Orla"
    assert about([Paragraph("It rained."), Heading("Later", 1)]).title is None
