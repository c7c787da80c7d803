"""A PDF's title and date."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from precofact.io.documents.blocks import About, Block, Heading, Paragraph, iso_date, one_line


def about(blocks: Sequence[Block], stored: Mapping[str, str]) -> About:
    texts = [block for block in blocks if isinstance(block, Heading | Paragraph)]
    first_page = list(takewhile(lambda block: block.place == texts[0].place, texts))
    # A stored title is often that of a template, or the name of a file.
    title = one_line(stored["Title"])
    is_shown = len(title) > 3 and title.lower() in " ".join(b.text for b in first_page).lower()
    headings = [block for block in first_page if isinstance(block, Heading)]
    written = _date(stored["CreationDate"]) or _date(stored["ModDate"])
    return About(title if is_shown else _largest(headings), written)


def _largest(headings: Sequence[Heading]) -> str | None:
    """Where a cover opens with smaller ones, which would otherwise be taken for the title."""
    levels = [heading.level for heading in headings]
    if not levels or levels[0] == min(levels):
        return None
    leading = headings[: levels.index(min(levels)) + 1]
    return ", ".join(heading.text for heading in leading if heading.level <= min(levels) + 1)


def _date(stored: str) -> str | None:
    return iso_date(stored.removeprefix("D:")[:8])
