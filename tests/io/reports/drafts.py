"""A Word draft with all that gets between a sentence and its runs."""

import io

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

_NAMES = (
    f'{nsdecls("w", "r")} xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
_BY = 'w:author="Ana" w:date="2024-01-01T00:00:00Z"'


def run(text, look="", tag="t"):
    return f'<w:r><w:rPr>{look}</w:rPr><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'


def _field(code, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    return begin + run(code, tag="instrText") + separate + run(result) + end


def _box(text):
    shape = (
        '<w:pict><v:shape type="#_x0000_t202" style="width:200pt;height:30pt"><v:textbox>'
        f"<w:txbxContent><w:p>{run(text)}</w:p></w:txbxContent></v:textbox></v:shape></w:pict>"
    )
    return (
        f'<w:r><mc:AlternateContent><mc:Choice Requires="v">{shape}</mc:Choice>'
        f"<mc:Fallback>{shape}</mc:Fallback></mc:AlternateContent></w:r>"
    )


_REFORMATTED = f'<w:i/><w:rPrChange w:id="93" {_BY}><w:rPr/></w:rPrChange>'
_RAISED = '<w:vertAlign w:val="superscript"/>'
_PARAGRAPHS = [
    run("The bri") + run("dge opened in 19", "<w:b/>") + run("87 and was desi") + run("gned here."),
    run("It cost $4.5 million.")
    + '<w:r><w:footnoteReference w:id="2"/></w:r>'
    + run(" It is red."),
    run("It is ")
    + f'<w:del w:id="90" {_BY}>{run("410 metres", tag="delText")}</w:del>'
    + f'<w:ins w:id="91" {_BY}>{run("about 410 metres")}</w:ins>'
    + run(" long."),
    f'<w:moveFrom w:id="92" {_BY}>{run("Cyclists cross for free.")}</w:moveFrom>',
    run("Cyclists cross for free. Cyclists cross for free.", _REFORMATTED),
    run("See ") + f'<w:hyperlink w:anchor="top">{run("the 2019 survey")}</w:hyperlink>' + run("."),
    run("It has ") + _field(" DOCPROPERTY lanes ", "six lanes") + run(" in all."),
    run("It has ") + run("8 piers", "<w:strike/>") + run("9 piers since 1950") + run("7", _RAISED),
    run("A note stands here.") + _box("The deck weighs 900 tonnes."),
    "<w:r><w:t>Tolls</w:t><w:tab/><w:t>rose by 12%</w:t><w:br/><w:t>last year.</w:t></w:r>",
]


def awkward_draft():
    document = docx.Document()
    document.add_heading("Harwick's bridge", 1)
    for inner in _PARAGRAPHS:
        document.element.body.sectPr.addprevious(parse_xml(f"<w:p {_NAMES}>{inner}</w:p>"))
    for _ in range(3):
        document.add_paragraph("Paint 2 towers.", "List Number")
    rows = [["Vehicle", "Toll"], ["Car", "£3"], ["Van", "£3"]]
    for row, texts in zip(document.add_table(3, 2, "Table Grid").rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    document.add_comment(document.add_paragraph("It won two awards.").runs, "Which?", "Ana")
    separators = "".join(
        f'<w:footnote w:type="{kind}" w:id="{at}"><w:p><w:r><w:{kind}/></w:r></w:p></w:footnote>'
        for at, kind in enumerate(["separator", "continuationSeparator"])
    )
    note = f"<w:p><w:r><w:footnoteRef/></w:r>{run(' It is red. The audit was in 2003.')}</w:p>"
    xml = (
        f'<w:footnotes {_NAMES}>{separators}<w:footnote w:id="2">{note}</w:footnote></w:footnotes>'
    )
    name, package = PackURI("/word/footnotes.xml"), document.part.package
    notes = Part(name, CONTENT_TYPE.WML_FOOTNOTES, xml.encode(), package)
    document.part.relate_to(notes, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(saved := io.BytesIO())
    return saved.getvalue()
