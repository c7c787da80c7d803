"""HTML, without the site around the page."""

from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from precofact.io.documents.blocks import Block, Heading, Paragraph, one_line
from precofact.language.tables import Table

_NOT_CONTENT = (
    "script, style, template, noscript, svg, nav, button, select, del, [hidden], "
    "[role=navigation], [role=banner], [role=contentinfo], body > footer"
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_INLINE = set(
    """a abbr b bdi bdo big cite code data dfn em font i img ins kbd label mark q s samp small span
    strike strong sub sup time tt u var wbr""".split()  # noqa: SIM905 - one a line would fill a page
)
_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")  # or "1991" and a note's mark would be 19912
_WIDEST = 256


def read_html(text: str, ignored: str = _NOT_CONTENT) -> Iterator[Block]:
    page = LexborHTMLParser(text)
    if page.css_first("meta[name=generator][content=precofact]"):
        raise ValueError("it is a report of an earlier check, so the draft would support itself")
    for node in reversed(page.css(ignored)):
        node.decompose()
    title = page.css_first("head > title")
    if title and one_line(title.text()) and not page.css_first("h1"):
        yield Heading(one_line(title.text()), 0)
    if page.body:
        yield from _blocks(page.body)


def _words(node: LexborNode) -> str:
    if node.is_text_node:
        return node.text_content or ""
    inside = "".join(map(_words, node.iter(include_text=True)))
    if node.tag == "sup" and inside.lstrip("-").isdigit():
        return inside.translate(_RAISED)
    return inside if node.tag in _INLINE or node.is_comment_node else f" {inside} "


def _is_inline(node: LexborNode) -> bool:
    if not node.is_element_node or node.tag == "br":
        return True
    return node.tag in _INLINE and not node.css_first("p, div, table, li, h1, h2, h3")


def _blocks(parent: LexborNode) -> Iterator[Block]:
    run: list[str] = []
    bullet = "- " * (parent.tag == "li")
    for node in (*parent.iter(include_text=True), None):
        if node is not None and _is_inline(node):
            run.append("\0" if node.tag == "br" else _words(node))
            continue
        if lines := list(filter(None, map(one_line, "".join(run).split("\0")))):
            yield Paragraph(bullet + "\n".join(lines))
        run = []
        if node is None:
            return
        if node.tag in _HEADINGS:
            yield Heading(one_line(_words(node)), _HEADINGS[node.tag])
        elif node.tag == "pre":
            yield Paragraph(node.text().strip())
        elif node.tag == "table" and len(node.css("table")) == 1:  # nested ones only lay out a page
            yield from _table(node)
        else:
            yield from _blocks(node)


def _span(cell: LexborNode, name: str) -> int:
    given = cell.attributes.get(name) or ""
    return min(int(given[:4]) or 1, _WIDEST) if given.isdecimal() else 1


def _table(table: LexborNode) -> Iterator[Block]:
    lines = [[c for c in row.iter() if c.tag in ("td", "th")] for row in table.css("tr")]
    if len(lines) < 2 or max(map(len, lines)) < 2:
        yield from _blocks(table)
        return
    for caption in table.css("caption"):
        yield from _blocks(caption)
    grid: list[dict[int, str]] = [{} for _ in lines]
    for number, cells in enumerate(lines):
        column = 0
        for cell in cells:
            while column in grid[number]:
                column += 1
            words, width = one_line(_words(cell)), _span(cell, "colspan")
            for row in grid[number : number + _span(cell, "rowspan")]:
                row |= dict.fromkeys(
                    range(column, max(column + 1, min(column + width, _WIDEST))), words
                )
    rows = [[row.get(column, "") for column in range(max(row) + 1)] for row in grid if row]
    while len(rows) > 2 and len(set(rows[0])) == 1:  # a title across the top
        yield Paragraph(rows.pop(0)[0])
    if {tuple(cell.tag for cell in cells) for cells in lines if len(cells) > 1} == {("th", "td")}:
        yield Paragraph("\n".join(f"{': '.join(dict.fromkeys(row))}." for row in rows))
    else:
        yield Table.of(rows)
