"""The text of a Word paragraph, as it is shown with its tracked changes accepted."""

from collections.abc import Iterator
from itertools import groupby

from lxml.etree import QName
from lxml.etree import _Element as Element

from precofact.io.documents.source import TICKED, UNTICKED
from precofact.io.documents.typography import raised
from precofact.io.documents.word_styles import Styles, W, is_on, number_in, value_of

_UNSHOWN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "sdtEndPr", "rt"}
_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_WINGDINGS = {"FE": TICKED, "FD": TICKED, "78": TICKED, "FC": "✓", "FB": "✗"}
_WINGDINGS |= dict.fromkeys(("A8", "6F", "70", "71", "72"), UNTICKED)
_SYMBOLS = {
    "Wingdings": _WINGDINGS,
    "Wingdings 2": {"A3": UNTICKED, "2A": UNTICKED, "52": TICKED, "53": TICKED, "54": TICKED},
    "Symbol": {"B0": "°", "B1": "±", "A3": "≤", "B3": "≥", "B4": "×", "2D": "-", "6D": "µ"},
}
# What joins the parts of an equation's fraction, power, index and root.
_MATHS = {"den": "/", "sup": "^", "sub": "_"}


def name_of(element: Element) -> str:
    return QName(element).localname if isinstance(element.tag, str) else ""


def shown_children(parent: Element) -> Iterator[Element]:
    for child in parent:
        name = name_of(child)
        if name == "AlternateContent":  # the same thing, for newer and older programs
            yield from (each for choice in child[:1] for each in shown_children(choice))
        elif name not in _UNSHOWN and not is_on(value_of(child, "sdtPr", "showingPlcHdr")):
            yield child


class ParagraphText:
    def __init__(self, paragraph: Element, styles: Styles) -> None:
        self._styles, self._style = styles, value_of(paragraph, "pPr", "pStyle")
        self._parts: list[tuple[bool, str]] = []  # each with whether it is raised
        self.boxes: list[Element] = []  # of text, anchored in it
        self.notes: list[tuple[str, str | None]] = []  # that it refers to: their kind and id
        self.is_bold = True
        self._read(paragraph)

    @property
    def text(self) -> str:
        text = ""
        for is_raised, parts in groupby(self._parts, lambda part: part[0]):
            words = "".join(words for _, words in parts)
            text += raised(text, words) if is_raised else words
        return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))

    def _read(self, parent: Element) -> None:
        for child in shown_children(parent):
            if child.tag == f"{W}r":
                self._read_run(child)
            elif name_of(child) == "oMath":
                self._parts.append((False, _equation(child)))
            else:
                self._read(child)

    def _read_run(self, run: Element) -> None:
        def setting(name: str) -> str | None:
            return self._styles.of_run(run, self._style, name)

        if any(is_on(setting(name)) for name in ("vanish", "strike", "dstrike")):
            return
        text = "".join(map(self._text_of, shown_children(run)))
        self.is_bold &= not text.strip() or is_on(setting("b"))
        if text:
            self._parts.append((setting("vertAlign") == "superscript", text))

    def _text_of(self, element: Element) -> str:
        name = name_of(element)
        if name == "t":
            return element.text or ""
        if name == "sym":
            font = _SYMBOLS.get(element.get(f"{W}font", ""), {})
            return font.get(element.get(f"{W}char", "")[-2:].upper(), "")
        if name == "fldChar":
            return _form_field(element)
        if name in ("footnoteReference", "endnoteReference"):
            self.notes.append((name.removesuffix("Reference"), element.get(f"{W}id")))
        else:
            self.boxes += _boxes(element)
        return _SIGNS.get(name, "")


def _boxes(drawing: Element) -> Iterator[Element]:
    for child in shown_children(drawing):
        yield from [child] if name_of(child) == "txbxContent" else _boxes(child)


def _form_field(field: Element) -> str:
    """An old form's check box or list, which has no text of its own."""
    if (box := field.find(f"{W}ffData/{W}checkBox")) is not None:
        return TICKED if is_on(value_of(box, "checked") or value_of(box, "default")) else UNTICKED
    if (choices := field.find(f"{W}ffData/{W}ddList")) is not None:
        entries = [entry.get(f"{W}val", "") for entry in choices.iterchildren(f"{W}listEntry")]
        return "".join(entries[number_in(value_of(choices, "result")) :][:1])
    return ""


def _equation(element: Element) -> str:
    """On one line, as in (a+b)/2."""
    name = name_of(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr"):
        sign = element.find("{*}chr")
        return "".join(sign.attrib.values()) if sign is not None and name == "naryPr" else ""
    text = ("," if name == "d" else "").join(filter(None, map(_equation, shown_children(element))))
    is_part = name in ("num", *_MATHS) and not text.replace(".", "").isalnum()
    if text and (is_part or name in ("d", "rad")):
        text = f"{'√' * (name == 'rad')}({text})"
    return _MATHS.get(name, "") + text if text else ""
