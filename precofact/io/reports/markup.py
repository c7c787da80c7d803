"""A checked text's Markdown as HTML, with marks on its words. No part of the text becomes a tag."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from precofact.io.reports.matching import Alignment

# HTML stays text. So do a link's definitions, which look like footnotes and would vanish.
MARKDOWN = MarkdownIt("js-default", {"html": False}).disable("reference")
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    kind: str  # its class
    target: str = ""  # the id of what it links to
    number: int = 0  # of its finding
    title: str = ""


def marked_html(text: str, marks: Sequence[Mark]) -> tuple[Markup, dict[str, str]]:
    """And, by its target, each mark's words without their Markdown. A later mark covers others."""
    parts = list(_parts(MARKDOWN.parse(text)))
    shown = "".join("" if isinstance(part, Markup) else part for part in parts)
    alignment = Alignment(text, shown)
    owners: list[Mark | None] = [None] * len(shown)
    words = {}
    for mark in marks:
        start, end = alignment.find(mark.start, mark.end) or (0, 0)
        words[mark.target] = shown[start:end] or text[mark.start : mark.end]
        owners[start:end] = [None if character == "\n" else mark for character in shown[start:end]]
    ends = {mark: end for end, mark in enumerate(owners, 1)}
    html, begun, at = [], set(), 0
    for part in parts:
        if isinstance(part, Markup):
            html.append(part)
            continue
        for owner, run in groupby(owners[at : at + len(part)]):
            start, at = at, at + len(list(run))
            html.append(_marked(shown[start:at], owner, owner not in begun, at == ends[owner]))
            begun.add(owner)
    return Markup().join(html), words


def _marked(words: str, mark: Mark | None, is_first: bool, is_last: bool) -> Markup:
    if mark is None:
        return Markup.escape(words)
    if not mark.target:
        return Markup('<span class="{}" title="{}">{}</span>').format(mark.kind, mark.title, words)
    inner = Markup('<mark class="{}">{}</mark>').format(mark.kind, words) if mark.number else words
    if mark.number and is_last:
        inner += Markup("<sup>{}</sup>").format(mark.number)
    if not words.strip():  # a link needs a name
        return Markup.escape(inner)
    stop = Markup('id="at-{}"').format(mark.target) if is_first else Markup('tabindex="-1"')
    return Markup('<a class="words" href="#{}" {}>{}</a>').format(mark.target, stop, inner)


def _parts(tokens: Sequence[Token]) -> Iterator[str]:
    """Tags, as `Markup`, and the plain text between them."""
    address = ""
    for token in tokens:
        if token.type == "inline":
            yield from _parts(token.children or [])
        elif token.type == "image":  # which is never fetched
            yield from (Markup('<span class="image">'), *_parts(token.children or []))
            yield Markup("</span>")
        elif token.type == "link_open":
            address = str(token.attrs["href"])
        elif token.type == "link_close":  # beside its words, which lead to their source instead
            if _WEB_ADDRESS.match(address):
                yield Markup(' <a href="{0}" rel="noreferrer" aria-label="{0}">↗</a>').format(
                    address
                )
        elif token.tag == "code":
            opening, closing = ("<pre>", "</pre>") if token.block else ("<code>", "</code>")
            yield from (Markup(opening), token.content, Markup(closing))
        elif token.tag and not token.hidden:
            yield _tag(token)
        else:
            yield token.content
        if token.type.endswith("break") or (token.block and token.nesting < 1):
            yield "\n"


def _tag(token: Token) -> Markup:
    """The text's headings are not the page's."""
    name, attributes = token.tag, ""
    if token.type.startswith("heading"):
        name, attributes = "p", ' class="heading"'
    elif "start" in token.attrs:
        attributes = f' start="{int(token.attrs["start"])}"'
    return Markup(f"</{name}>" if token.nesting < 0 else f"<{name}{attributes}>")
