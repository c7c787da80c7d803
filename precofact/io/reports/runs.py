"""A Word file's runs as one text, and the marks that tie a comment to a part of that text."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass

from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import PartFactory, XmlPart
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from lxml.etree import _Element as Element

_NOTES = (CONTENT_TYPE.WML_FOOTNOTES, CONTENT_TYPE.WML_ENDNOTES)
PartFactory.part_type_for.update(dict.fromkeys(_NOTES, XmlPart))  # or they are kept as bytes

_PARAGRAPH, _RUN, _TEXT, _FORMAT, _ID = map(qn, ("w:p", "w:r", "w:t", "w:rPr", "w:id"))
_SIGNS = {qn(tag): " " for tag in ("w:tab", "w:ptab", "w:br", "w:cr")} | {
    qn("w:noBreakHyphen"): "-"
}
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNSEEN = (qn("w:del"), qn("w:moveFrom"), _FALLBACK)  # the last is a text box's second copy


@dataclass(frozen=True)
class _Piece:
    start: int
    end: int
    element: Element  # a child of a run
    story: Element  # the body, a note or a text box


class Runs:
    """`text` is the body, its text boxes and its notes, as they read with changes accepted."""

    def __init__(self, document: Document) -> None:
        self._main = document.part
        parts = document.part.package.iter_parts()
        self._notes = [
            part for part in parts if isinstance(part, XmlPart) and part.content_type in _NOTES
        ]
        body = document.element.body
        self._stories = [body, *body.iter(qn("w:txbxContent"))]
        self._stories += [note for part in self._notes for note in part.element]
        self._read()

    def _read(self) -> None:
        self._pieces: list[_Piece] = []
        texts, length, was_raised = [], 0, False
        for story in self._stories:
            for element, text in _texts(story):
                if element is not None:
                    is_raised = _setting(element.getparent(), "w:vertAlign") == "superscript"
                    if is_raised != was_raised:  # or a year and a note's number would be one word
                        texts.append("\N{ZERO WIDTH SPACE}")
                        length, was_raised = length + 1, is_raised
                    self._pieces.append(_Piece(length, length + len(text), element, story))
                texts.append(text)
                length += len(text)
        self.text = "".join(texts)

    def _at(self, offset: int) -> _Piece:
        return self._pieces[bisect_right(self._pieces, offset, key=lambda piece: piece.start) - 1]

    def within_one_story(self, start: int, end: int) -> tuple[int, int]:
        """A comment cannot begin in the body and end in a note."""
        story = self._at(start).story
        while (last := self._at(end - 1)).story is not story:
            end = last.start
        return start, min(end, last.end)

    def is_boxed(self, offset: int) -> bool:
        """Word takes no comment inside a text box, so the box as a whole gets it."""
        return len(list(self._at(offset).element.iterancestors(_RUN))) > 1

    def cut(self, offsets: Iterable[int]) -> None:
        """Splits runs so that each offset falls between two."""
        for offset in sorted(set(offsets), reverse=True):  # a cut leaves all before it in place
            if offset < (after := self._at(offset)).end and not self.is_boxed(offset):
                _split(after.element, offset - after.start)
        self._read()

    def mark(self, start: int, end: int, comment: int) -> None:
        first, last = (
            list(self._at(at).element.iterancestors(_RUN))[-1] for at in (start, end - 1)
        )
        mark_between(first, last, comment)
        for part in self._notes:
            if part.element in first.iterancestors():  # without this, LibreOffice refuses the file
                comments = self._main.part_related_by(RELATIONSHIP_TYPE.COMMENTS)
                part.relate_to(comments, RELATIONSHIP_TYPE.COMMENTS)


def _texts(parent: Element) -> Iterator[tuple[Element | None, str]]:
    if parent.tag == qn("w:txbxContent") and next(parent.iterancestors(*_UNSEEN), None) is not None:
        return
    for child in parent:
        if parent.tag == _RUN:
            if text := child.text if child.tag == _TEXT else _SIGNS.get(child.tag):
                yield child, text
        elif child.tag not in _UNSEEN and not (child.tag == _RUN and _is_withdrawn(child)):
            yield from _texts(child)
    if parent.tag == _PARAGRAPH:
        yield None, "\n"


def _setting(run: Element, name: str) -> str:
    found = run.find(f"{_FORMAT}/{qn(name)}")
    return "off" if found is None else found.get(qn("w:val"), "on")


def _is_withdrawn(run: Element) -> bool:
    settings = (_setting(run, name) for name in ("w:vanish", "w:strike", "w:dstrike"))
    return any(setting not in ("off", "false", "0") for setting in settings)


def _split(element: Element, offset: int) -> None:
    """Moves what follows `offset` in the element's run to a new run of the same format."""
    run = element.getparent()
    if offset:
        rest = deepcopy(element)
        element.text, rest.text = element.text[:offset], element.text[offset:]
        for half in (element, rest):
            half.set(qn("xml:space"), "preserve")
        element.addnext(rest)
        element = rest
    elif all(earlier.tag == _FORMAT for earlier in element.itersiblings(preceding=True)):
        return
    second = run.makeelement(_RUN, run.attrib)
    second.extend([*map(deepcopy, run.findall(_FORMAT)), element, *element.itersiblings()])
    run.addnext(second)
    for change in second.iterfind(f"{_FORMAT}/{qn('w:rPrChange')}"):  # each needs its own id
        taken = (int(number) for number in run.xpath("//@w:id") if number.isdecimal())
        change.set(_ID, str(max(taken, default=0) + 1))


def mark_between(first: Element, last: Element, comment: int) -> None:
    start, end, reference = (
        OxmlElement(f"w:comment{name}", {_ID: str(comment)})
        for name in ("RangeStart", "RangeEnd", "Reference")
    )
    holder = OxmlElement("w:r")
    holder.append(reference)
    _outermost(first, preceding=True).addprevious(start)
    _outermost(last, preceding=False).addnext(end)
    end.addnext(holder)


def _outermost(run: Element, preceding: bool) -> Element:
    """The link, field or insertion that the run begins or ends, which is then left untouched."""
    while (parent := run.getparent()).tag != _PARAGRAPH:
        beside = run.itersiblings(preceding=preceding)
        if any(True for sibling in beside for _ in sibling.iter(_RUN)):
            break
        run = parent
    return run
