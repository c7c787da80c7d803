"""HTML as a browser shows it, without the site around the page."""

import re
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from precofact.io.documents.blocks import About, Block, Heading, Item, Paragraph, iso_date, one_line
from precofact.io.documents.html_tables import is_data_table, table_of
from precofact.io.documents.html_text import BLOCKS, Words, walk

_NOT_CONTENT = (
    "script, style, template, noscript, svg, nav, iframe, datalist, del, s, strike, rt, rp, "
    "annotation, dialog:not([open]), [hidden]:not([hidden=until-found]), body > footer, "
    "[role=navigation], [role=banner], [role=contentinfo]"
)
_UNSEEN = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|line-through"
    r"|(?<![\w-])opacity\s*:\s*0\s*(?:[;!]|$)",
    re.IGNORECASE,
)
_SEEN = re.compile(r"display\s*:|visibility\s*:|opacity\s*:|text-decoration", re.IGNORECASE)
_DATES = (
    'meta[property="article:published_time"], meta[itemprop=datePublished], meta[name=date i], '
    'meta[name="dc.date" i], meta[name="dcterms.date" i], time[pubdate], article header time'
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_MOST_RULES = 500  # of a page's styles, each of which takes a pass over the page


def read_html(content: str | bytes) -> Iterator[Block]:
    """Bytes are read in the encoding that the page declares."""
    page = LexborHTMLParser(content, encoding=True)
    if page.css_first("meta[name=generator][content=precofact]"):
        raise ValueError("it is a report of an earlier check, so the draft would support itself")
    named, dated = page.css_first("head > title"), page.css_first(_DATES)
    written = dated and (dated.attributes.get("content") or dated.attributes.get("datetime"))
    _remove_unseen(page)
    title, heading = one_line(named.text()) if named else "", page.css_first("h1")
    yield About(one_line(heading.text()) if heading else title, iso_date(written or None))
    if title and not heading:
        yield Heading(title, 0)
    if page.body:
        yield from _Reader().blocks(page.body)


def _remove_unseen(page: LexborHTMLParser) -> None:
    rules = [
        rule for sheet in page.css("style:not([media=print])") for rule in _rules(sheet.text())
    ]
    hiding = [selector for selector, settings in rules if _UNSEEN.search(settings)]
    unseen = {n.mem_id for selector in hiding[:_MOST_RULES] for n in _matches(page, selector)}
    if unseen:  # a rule that shows what another hides, as for the open one of some tabs, wins
        showing = [own for own, given in rules if _SEEN.search(given) and not _UNSEEN.search(given)]
        narrow = [selector for selector in showing if re.search(r"[.#\[]", selector)]
        unseen -= {n.mem_id for own in narrow[:_MOST_RULES] for n in _matches(page, own)}
    for node in page.css("[style]"):
        if _UNSEEN.search(style := node.attributes.get("style") or ""):
            unseen.add(node.mem_id)
        elif _SEEN.search(style):
            unseen.discard(node.mem_id)
    unseen |= {node.mem_id for node in page.css(_NOT_CONTENT)}
    # A script reveals a hidden body. Inner nodes go first, as removing one frees all that it holds.
    for node in reversed([node for node in page.css("body *") if node.mem_id in unseen]):
        node.decompose()


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    """Those that hold on any screen: none inside `@media` or the like."""
    depth, selector = 0, ""
    for text, brace in re.findall(r"([^{}]*)([{}]|$)", re.sub(r"(?s)/\*.*?(?:\*/|$)", "", sheet)):
        if brace == "{":
            selector, depth = "" if depth else text.rpartition(";")[2].strip(), depth + 1
        elif brace and depth:
            depth -= 1
            if not depth and selector and not selector.startswith("@"):
                yield selector, text


def _matches(page: LexborHTMLParser, selector: str) -> list[LexborNode]:
    with suppress(SelectolaxError):  # as for `::before`
        return page.css(selector)
    return []


def _number(node: LexborNode, name: str) -> int | None:
    given = node.attributes.get(name) or ""
    return int(given) if re.fullmatch(r"\d{1,6}", given) else None


class _Reader:
    def __init__(self) -> None:
        self._words = Words()
        self._lists: list[int | None] = []  # the number of each one's last item, if it has numbers
        self._marker = ""  # of the item whose text is yet to come
        self._term = ""  # of a list of definitions

    def blocks(self, body: LexborNode) -> Iterator[Block]:
        for node, is_start in walk(body, self._is_whole):
            tag = node.tag or ""
            if tag not in BLOCKS:
                self._words.add(node, is_start)
                continue
            if tag in ("td", "th") and self._is_on_one_line(node):
                self._words.space()
                continue
            yield from self._ended(tag if not is_start else "")
            if is_start:
                yield from self._start(node, tag)
            elif tag in ("ul", "ol"):
                self._lists.pop()
        yield from self._ended("")

    @staticmethod
    def _is_whole(node: LexborNode) -> bool:
        tag = node.tag
        return tag in _HEADINGS or tag in ("pre", "dt") or (tag == "table" and is_data_table(node))

    @staticmethod
    def _is_on_one_line(cell: LexborNode) -> bool:
        """As a bullet and its text are, where a table only lays them out."""
        return not any(child.tag in BLOCKS for child in cell.iter())

    def _start(self, node: LexborNode, tag: str) -> Iterator[Block]:
        if tag in _HEADINGS:
            yield Heading(one_line(Words.of(node)), _HEADINGS[tag])
        elif tag == "pre":
            yield Paragraph(node.text().strip())
        elif tag == "table" and is_data_table(node):
            yield table_of(node)
        elif tag == "dt":
            yield from [Paragraph(self._term)] * bool(self._term)
            self._term = one_line(Words.of(node)).rstrip(":")
        elif tag in ("ul", "ol"):
            self._lists.append((_number(node, "start") or 1) - 1 if tag == "ol" else None)
        elif tag == "li":
            self._marker = "-"
            if self._lists and (last := self._lists[-1]) is not None:
                self._lists[-1] = _number(node, "value") or last + 1
                self._marker = f"{self._lists[-1]}."

    def _ended(self, closed: str) -> Iterator[Block]:
        text = self._words.taken()
        if self._term and (text or closed == "dl"):
            text, self._term = ": ".join(filter(None, [self._term, text])), ""
        if text and self._marker:
            yield Item(text, marker=self._marker, depth=min(max(len(self._lists) - 1, 0), 8))
        elif text:
            yield Paragraph(text)
        if text or closed == "li":
            self._marker = ""
