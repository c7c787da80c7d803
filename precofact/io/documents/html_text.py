"""The words that a browser shows for a stretch of HTML."""

import re
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborNode

from precofact.io.documents.blocks import one_line
from precofact.io.documents.source import TICKED, UNTICKED
from precofact.io.documents.typography import raised

# Any other tag is inline, as it is to a browser: those of inline XBRL, for one.
BLOCKS = set(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu ol p pre
    section summary table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905 - or a page long
)
_READ_WHOLE = ("sup", "select")
_SET_APART = {"button", "label", "textarea", "img"}
_UNSHOWN_INPUTS = ("hidden", "password", "file", "image", "range", "color")
_BREAK = "\0"  # the parser leaves none in the text


def walk(
    root: LexborNode, is_whole: Callable[[LexborNode], bool] = lambda _: False
) -> Iterator[tuple[LexborNode, bool]]:
    """Each node at its start (True) and its end. Unclosed tags may nest too deep to recurse."""
    stack = [(root, root.iter(include_text=True))]
    while stack:
        node = next(stack[-1][1], None)
        if node is None:
            yield stack.pop()[0], False
            continue
        yield node, True
        if node.is_element_node and node.tag not in _READ_WHOLE and not is_whole(node):
            stack.append((node, node.iter(include_text=True)))


class Words:
    def __init__(self) -> None:
        self._parts: list[str] = []

    @classmethod
    def of(cls, root: LexborNode) -> str:
        words = cls()
        for node, is_start in walk(root):
            words.add(node, is_start)
        return words.taken()

    def add(self, node: LexborNode, is_start: bool) -> None:
        if node.is_text_node:
            self._parts.append(node.text_content or "")
        elif node.tag in BLOCKS or node.tag in _SET_APART:
            self.space()
        elif is_start and (text := self._shown(node)):
            self._parts.append(text)

    def space(self) -> None:
        self._parts.append(" ")

    def taken(self) -> str:
        lines, self._parts = "".join(self._parts).split(_BREAK), []
        return "\n".join(filter(None, map(one_line, lines)))

    def _shown(self, node: LexborNode) -> str:
        match node.tag:
            case "br":
                return _BREAK
            case "sup":
                return self._superscript(node)
            case "input":
                return _input(node)
            case "select":
                chosen = node.css("option[selected]")
                return f" {', '.join(option.text() for option in chosen)} "
        return ""

    def _superscript(self, node: LexborNode) -> str:
        text = node.text()
        is_link = node.css_first("a[href]") or (node.parent and node.parent.tag == "a")
        if is_link and re.fullmatch(r"[\w*†‡,() ]{1,6}", text.strip()):
            return ""
        return raised("".join(self._parts[-3:]), text) if text else ""


def _input(node: LexborNode) -> str:
    given = node.attributes
    kind = (given.get("type") or "text").lower()
    if kind in ("checkbox", "radio"):
        return f" {TICKED if 'checked' in given else UNTICKED} "
    return "" if kind in _UNSHOWN_INPUTS else f" {given.get('value') or ''} "
