"""What is read from PDFs, which each test draws for itself. Lengths are in points."""

import datetime
import json
import random
import runpy
import socket
import sys

import fpdf
import pypdfium2
import pytest

from precofact import PrecofactError
from precofact.io.documents import pdf as reader
from precofact.io.documents.blocks import About, Heading, Item, Note, Paragraph
from precofact.io.documents.loading import read_blocks
from precofact.io.documents.source import source_statements
from precofact.language.tables import Table

PROSE = (
    "The council met often that spring to discuss the cost of the piers, which had risen twice "
    "since the floods, and it agreed in the end to borrow what it lacked from the county. "
)


class Page(fpdf.FPDF):
    def __init__(self, font="helvetica", **settings):
        super().__init__(unit="pt", **settings)
        self.family = font
        self.set_auto_page_break(False)
        self.add_page()

    def put(self, x, y, text, align="L", size=10, style=""):
        """Returns where it ends."""
        self.set_font(self.family, style, size)
        width = self.get_string_width(text)
        x -= width * {"L": 0, "C": 0.5, "R": 1}[align]
        self.text(x, y, text)
        return x + width

    def rows(self, y, xs, rows, step=13, align="R", **type):
        """The first cell of each is set to the left, and its spaces indent it."""
        for at, (label, *cells) in enumerate(rows):
            indent = 4 * (len(label) - len(label.lstrip()))
            self.put(xs[0] + indent, y + at * step, label.strip(), **type)
            for x, cell in zip(xs[1:], cells, strict=False):
                self.put(x, y + at * step, cell, align, **type)

    def prose(self, x, y, width, text, align="L"):
        self.set_font(self.family, size=10)
        self.set_xy(x, y)
        self.multi_cell(width, 12, text, align=align)

    def blocks(self):
        return blocks_of(bytes(self.output()))

    def texts(self):
        return [block.text for block in self.blocks()]

    def grid(self):
        [table] = [block for block in self.blocks() if isinstance(block, Table)]
        return spread(table)


def blocks_of(content):
    return [b for b in read_blocks("a.pdf", content, "utf-8") if not isinstance(b, About)]


def spread(table):
    """Each cell in every place that it spans, with a rule under the header and > for an indent."""
    height = max(cell.row + cell.rows for cell in table.cells)
    width = max(cell.column + cell.columns for cell in table.cells)
    grid = [[""] * width for _ in range(height)]
    for cell in table.cells:
        for row in grid[cell.row : cell.row + cell.rows]:
            text = ">" * cell.indent + cell.text
            row[cell.column : cell.column + cell.columns] = [text] * cell.columns
    lines = ["|".join(row) for row in grid]
    if table.header_rows:
        lines.insert(table.header_rows, "---")
    return lines


def test_accounts_with_no_rules():
    page = Page()
    page.put(50, 100, "Sales were as follows (in millions):")
    for x, period in ((300, "Three Months Ended"), (460, "Nine Months Ended")):
        page.put(x, 120, period, "C", 8, "B")
    xs = [50, 290, 370, 450, 530]
    dates = [["", *["July 1,", "June 25,"] * 2], ["", *["2023", "2022"] * 2]]
    page.rows(133, [50, *(x - 30 for x in xs[1:])], dates, 10, "C", size=8, style="B")
    body = [
        ["Net sales:"],
        ["  Products", "60,584", "63,355", "230,901", "245,241"],
        ["  Services, with those that we sell through"],
        ["    other firms", "(265)", "-", "62,886", "58,941"],
        ["Total", "60,319", "63,355", "293,787", "304,182"],
    ]
    page.rows(158, xs, body)
    for x in xs[1:]:
        page.put(x - 62, 171, "$")
    page.prose(47, 220, 490, PROSE)
    assert page.grid() == [
        "|Three Months Ended|Three Months Ended|Nine Months Ended|Nine Months Ended",
        "|July 1, 2023|June 25, 2022|July 1, 2023|June 25, 2022",
        "---",
        "Net sales:||||",
        ">Products|$60,584|$63,355|$230,901|$245,241",
        ">Services, with those that we sell through other firms|(265)|-|62,886|58,941",
        "Total|60,319|63,355|293,787|304,182",
    ]
    assert page.blocks()[-1] == Paragraph(PROSE.strip(), "page 1")


@pytest.mark.parametrize("ruling", ["none", "level", "header"])
def test_statistics_under_three_levels_of_header(ruling):
    page, xs = Page(), [50, 230, 290, 350, 410, 470, 530]
    page.put(365, 100, "Type of school", "C")
    page.put(275, 116, "Public", "C")
    page.put(455, 116, "Private", "C")
    page.rows(132, xs, [["", "", "", "Per", "", "", "Per"]])
    page.rows(143, xs, [["Region", *["Pupils", "Staff", "class"] * 2]])
    for y, part, figure in ((162, "Number", "1,204"), (208, "Percent", "12.5")):
        page.put(365, y, part, "C")
        page.rows(y + 15, xs, [[f"{name} {'.' * 30}", *[figure] * 6] for name in ("East", "West")])
    if ruling != "none":
        for left, right, y in (50, 530, 88), (195, 530, 105), (50, 530, 149), (50, 530, 243):
            page.line(left, y, right, y)
        page.line(195, 121, 355 if ruling == "level" else 375, 121)
        page.line(375, 121, 530, 121)
    if ruling == "header":
        for x, top in (195, 88), (245, 121), (305, 121), (365, 105), (425, 121), (485, 121):
            page.line(x, top, x, 149)
    assert page.grid() == [
        "Region" + "|Type of school" * 6,
        "Region" + "|Public" * 3 + "|Private" * 3,
        "Region" + "|Pupils|Staff|Per class" * 2,
        "---",
        "|".join(["Number"] * 7),
        "East" + "|1,204" * 6,
        "West" + "|1,204" * 6,
        "|".join(["Percent"] * 7),
        "East" + "|12.5" * 6,
        "West" + "|12.5" * 6,
    ]


def test_margins_of_error_go_with_their_figures_and_a_unit_with_every_column():
    page, xs = Page(), [50, 200, 235, 300, 335]
    page.rows(100, [50, 207, 307], [["Age", "Men", "Women"]], align="C")
    page.put(257, 113, "(in thousands)", "C")
    page.rows(128, xs, [[age, "12.5", "(0.31)", "14.0", "(0.28)"] for age in ("Under 5", "5 to 9")])
    assert page.grid()[:4] == [
        "Age|Men|Women",
        "Age|(in thousands)|(in thousands)",
        "---",
        "Under 5|12.5 (0.31)|14.0 (0.28)",
    ]


def test_a_typed_table_whose_columns_are_named_by_figures():
    page = Page("courier")
    typed = [
        "               Design effect",
        "Share      1.0    1.5    2.0",
        "----------------------------",
        "0.99       800  1,200  1,600",
        "0.95       160    240    320",
        "0.90        80    120    160",
    ]
    for at, line in enumerate(typed):
        page.put(50, 100 + 12 * at, line[2:] if at == 0 else line)
    assert page.grid()[:4] == [
        "Share" + "|Design effect" * 3,
        "Share|1.0|1.5|2.0",
        "---",
        "0.99|800|1,200|1,600",
    ]


def test_a_ruled_table_with_spans_and_wrapped_cells():
    page = Page()
    page.set_font("helvetica", size=10)
    with page.table(width=330, num_heading_rows=2, line_height=13, padding=3) as table:
        table.row([{"text": "Port", "rowspan": 2}, {"text": "Ship", "rowspan": 2},
                   {"text": "Crossings", "colspan": 2}])  # fmt: skip
        table.row(["In the Summer Season", "Winter"])
        table.row([{"text": "Oban", "rowspan": 2}, "Lady of the Western Isles", "410", "95"])
        table.row(["Tarn", "120", "30"])
        table.row(["Uig", "Orla", "88", "12"])
    assert page.grid() == [
        "Port|Ship|Crossings|Crossings",
        "Port|Ship|In the Summer Season|Winter",
        "---",
        "Oban|Lady of the Western Isles|410|95",
        "Oban|Tarn|120|30",
        "Uig|Orla|88|12",
    ]


@pytest.mark.parametrize("borders", ["ALL", "HORIZONTAL_LINES", "NONE"])
def test_a_table_of_words_that_wrap(borders):
    rows = [
        ["Role", "Duty", "Reports to"],
        ["Warden", "Opens the gates at dawn and keeps the list of all who enter", "The board"],
        ["Deputy", "Stands in for the warden when the warden is away from the site", "The warden"],
    ]
    page = Page()
    page.set_font("helvetica", size=10)
    settings = {"text_align": "L", "v_align": "T", "line_height": 12, "padding": 4}
    with page.table(rows, width=400, borders_layout=borders, **settings):
        pass
    assert page.grid() == ["|".join(rows[0]), "---", *map("|".join, rows[1:])]


FLEET = [["Ferry", "Seats", "Crew"], ["Seaward", "420", "18"], ["Kittiwake", "650", "27"]]
FLEET_READ = ["Ferry|Seats|Crew", "---", "Seaward|420|18", "Kittiwake|650|27"]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_table_on_its_side(angle):
    page = Page()
    with page.rotation(angle, 300, 400):
        page.rows(400, [200, 330, 400], FLEET)
    assert page.grid() == FLEET_READ


def test_labels_that_stand_on_end():
    page = Page()
    page.rows(175, [55, 175, 215], FLEET[1:], 20)
    page.put(55, 155, "Ferry")
    for x, label in (170, "Seats"), (210, "Crew"):
        with page.rotation(90, x, 155):
            page.put(x, 155, label)
    for x in 50, 140, 180, 220:
        page.line(x, 110, x, 200)
    for y in 110, 160, 180, 200:
        page.line(50, y, 220, y)
    assert (len(page.blocks()), page.grid()) == (1, FLEET_READ)


@pytest.mark.parametrize("repeated", [0, 1])
def test_a_table_goes_on_to_the_next_page(repeated):
    page = Page()
    page.put(50, 700, "The fleet in 2020 was as follows:")
    page.rows(720, [50, 200, 280], FLEET)
    page.put(50, 780, "Crews are as of June.", size=7)
    page.add_page()
    page.rows(50, [50, 200, 280], [*FLEET[:repeated], ["Orla", "310", "12"], ["Tarn", "90", "4"]])
    text, place = list(source_statements(page.blocks()))[-1]
    assert place == "page 2"
    assert all(part in text for part in ("fleet in 2020", "Tarn", "Crew: 4"))


@pytest.mark.parametrize("align", ["L", "J"])
@pytest.mark.parametrize("count", [2, 3])
def test_columns_of_prose_are_read_down_and_a_table_under_them_across(count, align):
    page, width = Page(), 510 / count
    page.put(297, 60, "News of the valley and of the hills around it", "C", 18)
    columns = [f"Part {at} begins. {PROSE * 2}".strip() for at in range(count)]
    for at, text in enumerate(columns):
        page.prose(40 + at * width, 80, width - 8, text, align)
    page.rows(330, [43, 330, 540], FLEET)
    heading, *paragraphs, table = page.blocks()
    assert isinstance(heading, Heading)
    assert [paragraph.text for paragraph in paragraphs] == columns
    assert spread(table) == FLEET_READ


@pytest.mark.parametrize(("prose_at", "table_at"), [(40, 330), (310, 40)])
def test_prose_beside_a_table_is_no_part_of_it(prose_at, table_at):
    page = Page()
    page.prose(prose_at, 191, 240, PROSE * 2)
    page.rows(212, [table_at, table_at + 130, table_at + 200], FLEET, 12)
    assert page.grid() == FLEET_READ
    assert Paragraph((PROSE * 2).strip(), "page 1") in page.blocks()


def test_only_real_headings():
    page = Page()
    page.put(50, 100, "House rules", size=18)
    page.put(50, 130, "Bicycles", style="B")
    page.put(50, 145, "The managers have reviewed the rules. From the first of March, tenants are")
    page.put(
        50, 157, "not allowed to keep bicycles in the stairwell or in the corridors", style="B"
    )
    page.put(50, 169, "of the building.")
    page.put(50, 195, "Keys must be returned by noon.", style="B")
    page.put(50, 225, "We were never told of any of this.", size=16)
    page.rows(250, [50, 75], [["1.", "Lock the gate."], ["2.", "Sweep the yard."]], align="L")
    page.prose(47, 290, 400, PROSE)
    blocks = page.blocks()
    assert [(b.text, b.level) for b in blocks if isinstance(b, Heading)] == [
        ("House rules", 1),
        ("Bicycles", 3),
    ]
    assert "tenants are not allowed to keep" in blocks[2].text
    assert blocks[5:7] == [
        Item("Lock the gate.", "page 1", "1."),
        Item("Sweep the yard.", "page 1", "2."),
    ]


@pytest.mark.parametrize(
    ("before", "mark", "rise", "after", "read"),
    [
        ("It opened in 1991", "2", 4, " at last.", "It opened in 1991 [2] at last."),
        ("It cost 4.5", "a", 4, ".", "It cost 4.5 [a]."),
        ("It has 90 m", "2", 4, ", all told.", "It has 90 m², all told."),
        ("It holds 10", "6", 4, " cells.", "It holds 10^6 cells."),
        ("It came 21", "st", 4, ".", "It came 21st."),
        ("It is H", "2", -2, "O.", "It is H2O."),
    ],
)
def test_raised_and_lowered_marks(before, mark, rise, after, read):
    page = Page()
    end = page.put(50, 200, before)
    page.put(page.put(end, 200 - rise, mark, size=6), 200, after)
    assert page.texts() == [read]


def test_a_sentence_goes_on_past_a_footnote_and_running_lines():
    page = Page()
    for number, text in enumerate([PROSE + "The design was by", "Ingrid Solheim. It won.", PROSE]):
        page.put(50, 40, "County Roads Review", size=9)
        page.prose(50, 200, 300, text)
        page.put(50, 700, "See the minutes." * (number == 0), size=7)
        page.put(300, 810, f"Sheet {number + 7}", size=9)
        page.add_page()
    assert [(block.place, block.text) for block in page.blocks()] == [
        ("page 1", PROSE + "The design was by Ingrid Solheim."),
        ("page 1", "See the minutes."),
        ("page 2", "It won."),
        ("page 3", PROSE.strip()),
    ]


def test_text_that_does_not_show_is_not_read():
    page = Page()
    page.put(50, 150, "The toll is two euros.")
    page.put(50, 180, "Covered by a box.")
    page.rect(45, 168, 200, 18, "F")
    page.rect(45, 198, 200, 18, "F")
    with page.local_context(text_color=255):
        page.put(50, 210, "White on black shows.")
        page.put(50, 240, "White on white.")
    with page.local_context(text_mode="INVISIBLE"):
        page.put(50, 150, "Never painted.")
    page.put(700, 150, "Off the page.")
    page.put(50, 270, "Too small to see.", size=0.5)
    end = page.put(page.put(50, 300, "The fine is "), 300, "nine", style="S")
    page.put(end, 300, " five euros.", style="U")
    assert page.texts() == [
        "The toll is two euros.",
        "White on black shows.",
        "The fine is five euros.",
    ]


def test_boxes_that_are_drawn():
    page = Page()
    for y, label in (200, "Insured"), (220, "Inspected"):
        page.rect(50, y - 8, 9, 9)
        page.put(64, y, label)
    page.line(50, 192, 59, 201)
    page.line(50, 201, 59, 192)
    assert page.texts() == ["☒ Insured", "☐ Inspected"]


def test_a_filled_form():
    """Written out, so that the file holds only values, with no picture of them."""
    widget = "<</Type/Annot/Subtype/Widget/T({0})/Rect[{1} {2} {3} {4}]{5}>>"
    box = "/FT/Btn/V/{0}/AS/{0}/AP<</N<</Yes 4 0 R>>>>"
    fields = [
        widget.format("a", 150, 695, 300, 712, "/FT/Tx/V(Miriam Okafor)"),
        widget.format("b", 150, 665, 300, 682, "/FT/Ch/Ff 131072/Opt[[(1)(Honey)][(2)(Wax)]]/V(2)"),
        widget.format("c", 50, 638, 60, 648, box.format("Yes")),
        widget.format("d", 50, 608, 60, 618, box.format("Off")),
        widget.format("e", 50, 500, 300, 520, "/FT/Tx/F 2/V(Hidden)"),
    ]
    labels = (50, 700, "Applicant:"), (50, 670, "Goods:"), (65, 640, "Insured"), (65, 610, "Vetted")
    text = "".join(f"BT /F 10 Tf {x} {y} Td ({label}) Tj ET " for x, y, label in labels)
    listed = " ".join(f"{5 + at} 0 R" for at in range(len(fields)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[{listed}]>>>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Annots[{listed}]"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(text)}>>stream\n{text}\nendstream",
        *fields,
    ]
    body = "".join(f"{at} 0 obj\n{each}\nendobj\n" for at, each in enumerate(objects, 1))
    blocks = blocks_of(f"%PDF-1.7\n{body}trailer<</Root 1 0 R>>".encode())
    assert [block.text for block in blocks] == [
        "Applicant: Miriam Okafor",
        "Goods: Wax",
        "☒ Insured",
        "☐ Vetted",
    ]


@pytest.mark.parametrize(
    ("stored", "title"),
    [("Harwick Ferries", "Harwick Ferries"), ("a.doc", "Report, Harwick Ferries")],
)
def test_the_title_is_one_that_shows(stored, title):
    page = Page()
    page.set_title(stored)
    page.set_creation_date(datetime.datetime(2021, 3, 9, tzinfo=datetime.UTC))
    for y, text, size in (
        (150, "Office of Roads", 12),
        (200, "Report", 16),
        (250, "Harwick Ferries", 22),
    ):
        page.put(50, y, text, size=size)
    page.prose(50, 300, 400, PROSE)
    assert About(title, "2021-03-09") in reader.read_pdf(bytes(page.output()))


def scanned(turn=0):
    page = Page(format=(300, 200))
    page.put(30, 50, "The bridge opened to traffic in 1991.")
    page.rows(100, [30, 150, 220], FLEET, 16)
    picture = pypdfium2.PdfDocument(bytes(page.output()))[0].render(2).to_pil()
    picture = picture.rotate(turn, expand=True, fillcolor="white", resample=2)
    scan = Page(format=picture.size)
    scan.image(picture, 0, 0, *picture.size)
    return scan


@pytest.mark.slow
def test_a_crooked_scan_on_its_side_is_read_by_ocr_with_no_network(monkeypatch):
    pytest.importorskip("rapidocr")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it used the network"))
    monkeypatch.setattr(reader.ocr, "_PIXELS", 800)
    sentence, table = scanned(turn=-89).blocks()
    assert sentence == Paragraph("The bridge opened to traffic in 1991.", "page 1 (read by OCR)")
    assert spread(table) == FLEET_READ


def test_without_ocr_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(PrecofactError, match=r"it is scanned.*precofact\[ocr\]"):
        scanned().blocks()
    mixed = scanned()
    mixed.put(20, 20, "Case 1:21-cv-00417, Document 12, filed on 9 March 2021")  # only a stamp
    mixed.add_page()
    mixed.put(50, 200, "The mill is old.")
    unread, how, _, read = mixed.blocks()
    assert unread == Note("pages that are pictures were not read: 1")
    assert "precofact[ocr]" in how.text and read.place == "page 2"


def test_a_scanners_own_text_is_marked_as_ocr():
    scan = scanned()
    with scan.local_context(text_mode="INVISIBLE"):
        scan.put(60, 100, "The bridge opened to traffic in 1991.", size=20)
    assert [block.place for block in scan.blocks()] == ["page 1 (read by OCR)"]


@pytest.mark.parametrize(
    ("limit", "said"), [("MAX_PAGES", "limit is 0"), ("MAX_OCR_PAGES", "at most 0")]
)
def test_limits(monkeypatch, limit, said):
    monkeypatch.setattr(reader, limit, 0)
    with pytest.raises(PrecofactError, match=said):
        scanned().blocks()


@pytest.mark.parametrize("seed", range(30))
def test_no_word_is_lost_or_repeated_however_a_page_is_laid_out(seed):
    chance, page, words = random.Random(seed), Page(), []
    xs = [40, *sorted(chance.sample(range(130, 540, 80), chance.randint(1, 5)))]
    ys = sorted(chance.sample(range(150, 480, 12), chance.randint(3, 25)))
    for y in ys:
        for x in (x for x in xs if chance.random() < 0.75):
            word = chance.choice(["{}.5", "({})", "Name{}", "name{}"]).format(1000 + len(words))
            page.put(
                x + chance.choice([0, 0, 9]), y, word, style=chance.choice(["", "", "B"]), size=9
            )
            words.append(word)
        if chance.random() < seed % 3 / 2:
            page.line(chance.choice(xs) - 4, y + 3, 590, y + 3)
    for x in xs * (seed % 2):
        page.line(x - 4, chance.choice(ys[:2]) - 9, x - 4, ys[-1] + 3)
    texts = [part.text for b in page.blocks() for part in getattr(b, "cells", [b])]
    assert sorted(" ".join(texts).split()) == sorted(words)


def test_real_tables(data):
    folder = data / "tables"
    truth = [
        row
        for row in map(json.loads, (folder / "truth.jsonl").read_text().splitlines())
        if row["file"] in ("eu-005.pdf", "eu-018.pdf", "eu-021.pdf")
    ]
    said = {
        name: [text for text, _ in source_statements(blocks_of((folder / name).read_bytes()))]
        for name in {row["file"] for row in truth}
    }
    assert runpy.run_path(str(folder / "score.py"))["score"](truth, said) > 0.95
