"""Small documents of each format, written as their programs write them."""

import datetime

import docx
import fpdf
import openpyxl
from PIL import Image

FILLER = (
    "Floods delayed the work on the piers twice, and the council met often to discuss the cost. "
)


class _Report(fpdf.FPDF):
    def header(self):
        self.set_font("helvetica", size=9)
        self.cell(text="County Roads Annual Review", new_x="LMARGIN", new_y="NEXT", h=8)

    def footer(self):
        self.set_y(-15)
        self.set_font("helvetica", size=9)
        self.cell(text=f"Confidential, sheet {self.page_no() + 6}")


def write_pdf(path, password=None):
    pdf = _Report()
    if password:
        pdf.set_encryption(owner_password="owner", user_password=password)

    def write(text, size=11):
        pdf.set_font("helvetica", size=size)
        pdf.multi_cell(w=110, text=text, new_x="LMARGIN", new_y="NEXT", h=7)

    pdf.add_page()
    write("The Harwick bridge", 18)
    write(FILLER * 2 + "The design, which the council chose in the spring of that year, was by")
    pdf.add_page()
    write("Ingrid Solheim. The bridge opened to traffic in 1991, four years after the work began.")
    pdf.add_page()
    write("Tolls", 14)
    pdf.set_font("helvetica", size=11)
    with pdf.table([("Vehicle", "Toll"), ("Car", "2 euros"), ("Heavy lorry", "9 euros")]):
        pass
    pdf.output(str(path))
    return path


def write_scan(path, text=None):
    pdf = fpdf.FPDF()
    pdf.add_page()
    pdf.image(Image.new("L", (60, 80), 200), x=0, y=0, w=pdf.w, h=pdf.h)
    if text:
        pdf.add_page()
        pdf.set_font("helvetica", size=11)
        pdf.cell(text=text)
    pdf.output(str(path))
    return path


def write_word(path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Draft, do not circulate"
    document.add_heading("The Lindmoor library", 0)
    document.add_heading("Maps", 1)
    paragraph = document.add_paragraph("It holds ")
    tracked = '<w:{0} {1} w:id="1" w:author="a"><w:r><w:{2}>{3}</w:{2}></w:r></w:{0}>'
    for change in (("del", "delText", "12"), ("ins", "t", "33")):
        xml = tracked.format(change[0], docx.oxml.ns.nsdecls("w"), *change[1:])
        paragraph._p.append(docx.oxml.parse_xml(xml))
    paragraph.add_run(" medieval maps.")
    document.add_heading("Hours", 1)
    for row, cells in zip(
        document.add_table(2, 2).rows, [("Day", "Closes"), ("Friday", "18:00")], strict=True
    ):
        row.cells[0].text, row.cells[1].text = cells
    document.save(path)
    return path


def write_excel(path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Ferries")
    for row in (["Ferry fares"], [], ["Route", "Fare", "Discount", "Since"]):
        sheet.append(row)
    sheet.append(["Orla", 4.0, 0.1, datetime.date(2019, 5, 3)])
    sheet.append(["Tarn", 7.5, 0.25, datetime.date(2021, 1, 9)])
    for row in (4, 5):
        sheet[f"B{row}"].number_format, sheet[f"C{row}"].number_format = '"£"#,##0.00', "0%"
    book.save(path)
    return path


def write_html(path):
    path.write_text(
        """<title>Site</title><nav>Home | About</nav><script>var secret</script>
        <h1>The Orla mill</h1><h2>Looms</h2><div>It has <b>40</b>
        looms<sup>2</sup> &amp; a café.<p hidden>It has none.</p></div>
        <table><tr><th>Year<th>Shift<th>Staff<tr><td rowspan=2>1900<td>Day<td>80
        <tr><td>Night<td>20</table><footer>Cookies</footer>""",
        encoding="utf-8",
    )
    return path


def write_all(folder):
    folder.mkdir()
    write_pdf(folder / "bridge.pdf")
    write_word(folder / "library.docx")
    write_excel(folder / "fares.xlsx")
    write_html(folder / "mill.html")
    (folder / "railway.md").write_text("# Tarn railway\n\n## End\n\nIt closed in\nMay 1964.\n")
    return folder
