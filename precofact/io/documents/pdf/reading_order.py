"""The order in which a sheet is read: down each column, with its tables where they stand."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from precofact.io.documents.pdf.frames import Region
from precofact.io.documents.pdf.lines import lines_of
from precofact.io.documents.pdf.shapes import Line, Phrase, Rules, clusters
from precofact.io.documents.pdf.unruled import split_unruled

Part = list[Line] | Region  # lines of prose from one column, or a table
_Band = Line | Region


def parts_of(phrases: Sequence[Phrase], framed: Sequence[Region], rules: Rules) -> Iterator[Part]:
    bands: list[_Band] = sorted([*lines_of(phrases), *framed], key=lambda band: band.base)
    if found := _columns(bands):
        start, end, x = found
        pieces = _pieces(bands[start:end])
        left, right = [p for p in pieces if p.left < x], [p for p in pieces if p.left >= x]
        for side in (_pieces(bands[:start]), left, right, _pieces(bands[end:])):
            loose = [piece for piece in side if isinstance(piece, Phrase)]
            yield from parts_of(loose, [p for p in side if isinstance(p, Region)], rules)
        return
    for is_line, group in groupby(bands, lambda band: isinstance(band, Line)):
        run = list(group)
        if is_line:
            yield from split_unruled([band for band in run if isinstance(band, Line)], rules)
        else:
            yield from (band for band in run if isinstance(band, Region))


def _pieces(bands: Sequence[_Band]) -> list[Phrase | Region]:
    return [p for band in bands for p in (band.phrases if isinstance(band, Line) else [band])]


def _flows(phrase: Phrase) -> bool:
    """It looks like the middle of a sentence."""
    return len(phrase.words) >= 4 and phrase.text[0].islower()


def _columns(bands: Sequence[_Band]) -> tuple[int, int, float] | None:
    """The first and last bands that a gutter between columns of prose runs through, and its x."""
    phrases = [piece for piece in _pieces(bands) if isinstance(piece, Phrase)]
    flowing = [phrase for phrase in phrases if _flows(phrase)]
    if len(flowing) < 3:
        return None
    gutters = []
    for edge in clusters(phrases, lambda phrase: phrase.left, 2):
        x = edge[0].left - 2
        for run in _clear_runs(bands, x) if len(edge) >= 3 else ():
            start, end = _trimmed(bands, *run)
            if _parts_prose([band for band in bands[start:end] if isinstance(band, Line)], x):
                gutters.append((start, end, x))
    return max(gutters, key=lambda gutter: gutter[1] - gutter[0], default=None)


def _clear_runs(bands: Sequence[_Band], x: float) -> Iterator[tuple[int, int]]:
    def is_clear(at: int) -> bool:
        return not any(piece.left < x < piece.right for piece in _pieces([bands[at]]))

    for clear, group in groupby(range(len(bands)), is_clear):
        if clear and len(run := list(group)) >= 3:
            yield run[0], run[-1] + 1


def _parts_prose(lines: Sequence[Line], x: float) -> bool:
    """The cells of a table may hold prose too, but they stand level with their row's label."""
    lefts = [[p for p in line.phrases if p.left < x] for line in lines]
    rights = [[p for p in line.phrases if p.left >= x] for line in lines]
    if not (any(lefts) and any(rights)):
        return False
    margin = min(side[0].left for side in lefts if side)
    on_left = sum(_flows(s[0]) and s[0].left - margin < 3 * s[0].size for s in lefts if len(s) == 1)
    on_right = sum(
        _flows(side[0]) and side[0].left - x < 3 * side[0].size for side in rights if side
    )
    fewer, more = sorted([on_left, on_right])
    if fewer and fewer + more >= max(3, len(lines) / 8):
        return fewer >= 3 or sum(line.is_data for line in lines) < fewer + more
    prose, other = (lefts, rights) if on_left > on_right else (rights, lefts)
    if more < max(4, 0.4 * sum(map(bool, prose))) or sum(map(bool, other)) < 3:
        return False
    # A cell starts with its row, while prose beside a table is in mid-sentence there.
    rows = sum(
        abs(own[0].base - beside[0].base) < 0.5 and not (_flows(own[0]) and Line(beside).is_data)
        for own, beside in zip(prose, other, strict=True)
        if own and beside
    )
    return rows < 0.4 * min(sum(map(bool, prose)), sum(map(bool, other)))


def _trimmed(bands: Sequence[_Band], start: int, end: int) -> tuple[int, int]:
    """Without what is set apart above or below the columns, and leaves their gutter by chance."""
    lines = [
        (at, band) for at, band in enumerate(bands[start:end], start) if isinstance(band, Line)
    ]
    flowing = [at for at, line in lines if any(map(_flows, line.phrases))]
    if not flowing:
        return start, start
    breaks = [at for (_, a), (at, b) in pairwise(lines) if b.base - a.base > 2.6 * b.size]
    return (
        max((at for at in breaks if at <= flowing[0]), default=start),
        min((at for at in breaks if at > flowing[-1]), default=end),
    )
