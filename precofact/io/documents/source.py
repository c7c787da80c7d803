"""A document as a source of evidence: what a model is given to read of it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from precofact.io.documents.blocks import (
    About,
    Block,
    Heading,
    Item,
    Note,
    Paragraph,
    Placed,
    joined,
)
from precofact.language.statements import split_statements
from precofact.language.table_figures import scale_in
from precofact.language.table_statements import StatedRow, continued, state_table
from precofact.language.tables import Table

TICKED, UNTICKED = "☒", "☐"  # how a reader writes a check box
_BOX = re.compile(r"([☐☑☒])\ufe0f? *([^☐☑☒\n]*)")
_UNSEEN = dict.fromkeys(map(ord, "\xad\u200b\u2060\ufeff"))  # they only say where lines may break
_TITLE_CHARACTERS = 200
_COVER_BLOCKS = 40


@dataclass(frozen=True)
class StatedTable:
    rows: list[StatedRow]
    place: str | None
    numbers: Sequence[int] | None

    def shown_number(self, row: StatedRow) -> int:
        """In a spreadsheet, or 0."""
        return self.numbers[row.number] if self.numbers else 0


Stated = Heading | Paragraph | StatedTable


def stated(blocks: Iterable[Block]) -> Iterator[Stated]:
    """With each table as statements, and each check box in words."""
    heading: list[str] = []
    lines: list[str] = []  # the last two since the heading, or since a table
    note: list[str] = []  # of scale, which holds for all the tables until the next paragraph
    last: tuple[Table, list[str]] | None = None
    for block in blocks:
        if isinstance(block, Heading) and block.text.strip():
            block = replace(block, text=_as_read(block.text))
            if block.text.startswith("("):  # a note, set like the title above it
                lines, note = [block.text], _note_in(block.text)
            else:
                heading, lines = [f"# {block.text}"], []
            yield block
        elif isinstance(block, Paragraph) and (text := _as_read(block.text)).strip():
            lines = [*lines, *text.strip().split("\n")][-2:]
            note = _note_in(lines[-1])
            yield replace(block, text=text)
        elif isinstance(block, Item):
            lines = []
            # A stop after its number would end a sentence there.
            marker = re.sub(r"^(\w+)\.$", r"\1)", block.marker).rstrip(".")
            yield Paragraph(f"{marker} {_as_read(block.text)}", block.place)
        elif isinstance(block, Table):
            table, above = _with_cells_as_read(block), heading + (lines or note)
            if block.continues and last:
                table, above = continued(table, last[0]), last[1]
            last, lines = (table, above), []
            yield StatedTable(state_table(table, above), table.place, table.numbers)


def _note_in(line: str) -> list[str]:
    """Only one that a colon or its own line makes a note for what follows."""
    scale = scale_in(line[-200:]) if line.endswith((":", ")")) else None
    return [scale.note] if scale and scale.note.startswith("(") else []


def _with_cells_as_read(table: Table) -> Table:
    cells = [c if c.text.isascii() else replace(c, text=_as_read(c.text)) for c in table.cells]
    return replace(table, cells=cells)


def _as_read(text: str) -> str:
    text = text.translate(_UNSEEN)
    return "\n".join(map(_boxes_in_words, text.split("\n"))) if _BOX.search(text) else text


def _boxes_in_words(line: str) -> str:
    """A model does not see a box, and would take what stands beside an empty one for a fact."""
    boxes = list(_BOX.finditer(line))
    if not boxes:
        return line
    before = line[: boxes[0].start()].strip()
    if before.strip("-*+ ") and not before.endswith((":", "?")) and not boxes[-1][2].strip():
        labels = [before, *(box[2] for box in boxes[:-1])]  # each box comes after its label
        before = ""
    else:
        labels = [box[2] for box in boxes]
    answers = [
        (label.strip(" .,;:"), box[1] != UNTICKED) for label, box in zip(labels, boxes, strict=True)
    ]
    if len(answers) > 1:
        ticked = ", ".join(label for label, is_ticked in answers if is_ticked) or "none is ticked"
        others = ", ".join(label for label, is_ticked in answers if not is_ticked)
        return f"{before} {ticked}{f' (not ticked: {others})' * bool(others)}.".strip()
    [(label, is_ticked)] = answers
    answer = "yes" if is_ticked else "no"
    return f"{before} {f'{label}: {answer}.' if label else answer}".strip()


def about(blocks: Sequence[Block]) -> About:
    """What the file says of itself; failing a title there, the heading that opens it."""
    given = [block for block in blocks if isinstance(block, About)]
    title = next((each.title for each in given if each.title), None) or _shown_title(blocks)
    date = next((each.date for each in given if each.date), None)
    return About(" ".join(title.translate(_UNSEEN).split())[:_TITLE_CHARACTERS] or None, date)


def _shown_title(blocks: Sequence[Block]) -> str:
    shown = [block for block in blocks[:_COVER_BLOCKS] if not isinstance(block, About | Note)]
    # A page may have small print above its title.
    opening = shown[:1] + [
        block for block in shown if block.place and block.place == shown[0].place
    ]
    return next((block.text for block in opening if isinstance(block, Heading)), "")


def source_lines(blocks: Iterable[Block]) -> Iterator[Placed]:
    heading = None
    for block in stated(blocks):
        if isinstance(block, StatedTable):
            for row in block.rows:
                ending = "\n" * (row is block.rows[-1])
                text = "\n".join(row.statements) + ending
                yield Placed(text, block.place or heading, block.shown_number(row))
        elif isinstance(block, Heading):
            heading = block.text
            yield Placed(f"{'#' * max(1, block.level)} {heading}\n", block.place or heading)
        else:
            yield Placed(f"{block.text}\n", block.place or heading)


def source_text(blocks: Iterable[Block]) -> tuple[str, list[tuple[int, str]]]:
    """The document as a model reads it, and the offsets at which its place changes."""
    return joined(source_lines(blocks))


def source_statements(blocks: Iterable[Block]) -> Iterator[tuple[str, str | None]]:
    """Each with its place."""
    for line in source_lines(blocks):
        for statement in split_statements(line.text):
            if statement.text:
                yield " ".join(statement.text.split()), line.full_place
