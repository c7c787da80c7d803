"""The marks with which a text cites its sources, and which sources they can mean."""

import re
from dataclasses import dataclass
from functools import lru_cache

from precofact.schema.cases import Provenance

_SOURCE = r"(?:passage|source|document|doc|context|reference|ref)s?"
_NUMBERS = r"\d{1,3}(?:(?:, ?| and |, and | & |[-–])\d{1,3}){0,20}"
_NUMBERED = (
    rf"\[\^?(?:{_SOURCE} ?)?{_NUMBERS}\](?!\()"
    r"|【\d{1,3}(?:[:,，] ?\d{1,3}){0,20}(?:†[^】\n]{0,120})?】"
    rf"|\((?:(?:see|from|ref|source):? )?{_SOURCE}:? {_NUMBERS}\)"
)

# A citation is blanked out before its sentence is read, so it must not swallow an aside. A name
# with spaces in it therefore needs capitals, or both a file's ending and a page.
_ENDING = r"\.(?:pdf|docx?|xlsx?|pptx?|odt|rtf|epub|html?|md|rst|txt|csv|tsv|jsonl?|xml)\b"
_WORD = r"[\w./\\:&'’-]{1,200}"
_TITLE = r"(?-i:[A-Z])[\w.&'’-]{0,60}(?: (?-i:[A-Z\d])[\w.&'’-]{0,60}){0,7}"
_PAGES = r"(?:[,:]? |,|#)(?:pp?\.?|pg\.?|pages?)[ :=]{0,2}\d{1,5}(?:(?:, ?| and |[-–])\d{1,5}){0,9}"
_FILE = rf"(?:{_WORD}|{_TITLE}){_ENDING}"
_NAME = rf"(?:{_FILE}(?:{_PAGES})?|(?:{_WORD}(?: {_WORD}){{1,5}}{_ENDING}|{_TITLE}){_PAGES})"
_LEAD = rf"(?:see |from |(?:{_SOURCE}|file): ?)?"
_NAMED = rf"[(\[]{_LEAD}(?>{_NAME}(?:[;,] ?| and )){{0,9}}{_NAME}[)\]](?!\()"

CITATION = re.compile(f"{_NUMBERED}|{_NAMED}", re.IGNORECASE)
_BY_NUMBER, _BY_NAME = re.compile(_NUMBERED, re.IGNORECASE), re.compile(_NAMED, re.IGNORECASE)
_ONE_NAME = re.compile(rf"(?:^|[;,] ?| and |†){_LEAD}({_NAME})(?=$|[;,]| and )", re.IGNORECASE)
_LAST_PAGES = re.compile(rf"{_PAGES}$", re.IGNORECASE)
_LABEL = re.compile(rf"^\W{{0,4}}{_SOURCE}[ _#-]{{0,2}}(\d{{1,3}})\b", re.IGNORECASE | re.MULTILINE)
_LONGEST_RANGE = 100
_HEAD_CHARACTERS = 300  # where a prompt's builder writes a document's name and page


@dataclass(frozen=True)
class NamedCitation:
    name: str
    pages: tuple[range, ...] = ()


def cited_numbers(text: str) -> tuple[int, ...]:
    # In OpenAI's 【4:0†name】 the numbers are a message's and a result's, and no document's.
    marks = (mark.group().partition("†")[0] for mark in _BY_NUMBER.finditer(text))
    ranges = (each for mark in marks if not re.match(r"【\d+:", mark) for each in _ranges(mark))
    return tuple(dict.fromkeys(number for each in ranges for number in each[:_LONGEST_RANGE]))


def cited_names(text: str) -> list[NamedCitation]:
    found = []
    for mark in CITATION.finditer(text):
        if _BY_NAME.fullmatch(mark.group()) or "†" in mark.group():
            for named in _ONE_NAME.findall(mark.group()[1:-1]):
                name = _LAST_PAGES.sub("", named)
                found.append(NamedCitation(name, _ranges(named[len(name) :])))
    return found


def _ranges(numbers: str) -> tuple[range, ...]:
    pairs = re.findall(r"(\d{1,5})(?:[-–](\d{1,5}))?", numbers)
    return tuple(range(int(first), int(last or first) + 1) for first, last in pairs)


def numbered_as(document: str, known: Provenance) -> frozenset[int]:
    """The numbers that it goes by, besides its position: an id, a label, or a mark to be copied."""
    own = re.fullmatch(rf"(?:{_SOURCE}[ _-]?)?(\d{{1,3}})", known.source or "", re.IGNORECASE)
    return _labels(document) | ({int(own[1])} if own else set())


@lru_cache(maxsize=64)  # a text's claims share their documents
def _labels(document: str) -> frozenset[int]:
    return frozenset([*cited_numbers(document), *map(int, _LABEL.findall(document))])


def named_by(
    citation: NamedCitation, documents: tuple[str, ...], provenance: tuple[Provenance, ...]
) -> list[int]:
    """The positions, from 1, of the documents that it can mean.

    A page also means the one before: loaders often count from 0, and a passage may run on.
    If none of a file's passages is from that page, it means them all.
    """
    pages = {
        number: _pages_of(document, known)
        for number, (document, known) in enumerate(zip(documents, provenance, strict=True), 1)
        if _key(citation.name) == _key(known.source or "")
        or citation.name.casefold() in document[:_HEAD_CHARACTERS].casefold()
    }

    def is_cited(own: tuple[range, ...]) -> bool:
        return any(a.start <= b.stop and b.start < a.stop for a in citation.pages for b in own)

    if not any(map(is_cited, pages.values())):
        return list(pages)
    return [number for number, own in pages.items() if not own or is_cited(own)]


def _key(name: str) -> list[str]:
    """Without its folder, its ending, its case and its punctuation."""
    stem = re.sub(rf"{_ENDING}.*", "", name, flags=re.IGNORECASE)
    return re.findall(r"[^\W_]+", re.split(r"[/\\]", stem)[-1].casefold())


def _pages_of(document: str, known: Provenance) -> tuple[range, ...]:
    if found := re.search(_PAGES, f" {known.place}", re.IGNORECASE):
        return _ranges(found.group())
    label = cited_names(document[:_HEAD_CHARACTERS])
    return label[0].pages if label and CITATION.match(document.lstrip()) else ()
