"""Quotations and identifiers, which must stand in a source as they are written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from precofact.language.values.statuses import find_values
from precofact.language.wording import CODE, Word, Wording, wording_of, words_of

_QUOTATION = re.compile(  # an inch mark or an apostrophe follows a word, and so opens nothing
    r'[“„«]([^“”„«»"]+)[”“»"]'
    r'|(?<![\w.,)])"(?=\S)([^"“”]*)(?<=\S)["”](?!\w)'
    r"|(?<!\w)‘(?!\d\d(?!\d))((?:[^‘’]|’(?=\w))+)’(?!\w)"
)
_LEFT_OUT = re.compile(r"…|\.(?:\s?\.){2,}|(?<!\w)\w*\[[^\[\]]*\]\w*|\[[^\[\]]*\]")  # or changed
# Links, citations such as [S1], timestamps, and sizes such as 12"x14".
_NOT_PROSE = re.compile(r"https?://\S+|\[[^\[\]]*\]|\d{4}-\d\d-\d\dT\d\S*|(?<=\d[\"”″'’])x")
_PERIOD = re.compile(r"(?:[QH][1-4]|[1-4][QH]|[FC]Y|\d\d|[-/])+")
_CODE_LIKE = re.compile(
    r"[A-Za-z](?<!\dx)\d"  # A320, but not 1920x1080
    r"|[A-Z][-_/.]\d|\d[-_/][A-Z]+\b"  # ORD-4821 and 4821-B, but not mid-2023 or 5-star
    r"|\d{4}[A-Z]|[a-z][-_]\d{5}"
)
_WORDS_AT_ENDS = re.compile(r"^(?:[A-Z]?[a-z]+-(?=[A-Za-z]))+|(?:-[a-z]{3,})+$|(?<=\d)s$")


@dataclass(frozen=True)
class Mismatch:
    """Words of a sentence, and what the nearest source has in their place."""

    start: int
    end: int
    document: int | None = None  # None where no source comes near; its offsets are then 0
    source_start: int = 0
    source_end: int = 0


def misquoted(sentence: str, documents: Sequence[str]) -> list[Mismatch]:
    """Where quoted words and identifiers depart from the sources, in order."""
    quotations = [pieces for match in _QUOTATION.finditer(sentence) if (pieces := _pieces(match))]
    identifiers = list(_identifiers(sentence))
    if not quotations and not identifiers:
        return []
    sources = wording_of(tuple(documents))
    found = [mismatch for pieces in quotations for mismatch in _check_quotation(pieces, sources)]
    for start, end in identifiers:
        marked = any(mismatch.start < end and start < mismatch.end for mismatch in found)
        if not marked and not sources.has([words_of(sentence, start, end)]):
            found.append(Mismatch(start, end, *sources.nearest_code(sentence[start:end]) or ()))
    return sorted(found, key=lambda mismatch: mismatch.start)


def _pieces(quotation: re.Match[str]) -> list[list[Word]]:
    """The runs of words between a quotation's ellipses and brackets."""
    text, (start, end) = quotation.string, quotation.span(quotation.lastindex or 0)
    gaps = [edge for gap in _LEFT_OUT.finditer(text, start, end) for edge in gap.span()]
    edges = [start, *gaps, end]
    pieces = (words_of(text, *span) for span in zip(edges[::2], edges[1::2], strict=True))
    return [piece for piece in pieces if piece]


def _identifiers(sentence: str) -> Iterator[tuple[int, int]]:
    prose = _NOT_PROSE.sub(lambda match: " " * len(match[0]), sentence)
    values = None
    for token in CODE.finditer(prose):
        code = _WORDS_AT_ENDS.sub("", token[0])  # "post-", "-based", a plural
        if not _CODE_LIKE.search(code) or _PERIOD.fullmatch(code):
            continue
        start = token.start() + token[0].index(code)
        end = start + len(code)
        values = find_values(prose) if values is None else values
        if not any(value.start <= start and end <= value.end for value in values):
            yield start, end


def _check_quotation(pieces: list[list[Word]], sources: Wording) -> list[Mismatch]:
    if sources.has(pieces):
        return []
    absent = [piece for piece in pieces if not sources.has([piece])]
    if not absent:  # spliced from two sources, or out of order
        return [Mismatch(pieces[0][0].start, pieces[-1][-1].end)]
    return [mismatch for piece in absent for mismatch in _differences(piece, sources)]


def _differences(piece: list[Word], sources: Wording) -> Iterator[Mismatch]:
    if not (nearest := sources.nearest(piece)):
        yield Mismatch(piece[0].start, piece[-1].end)
        return
    for ours, document, theirs in nearest:
        yield Mismatch(ours[0].start, ours[-1].end, document, theirs[0].start, theirs[-1].end)
