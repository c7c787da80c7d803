"""Turns a table into statements, one for each cell, that can each be read alone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from precofact.language.sentences import MAX_SENTENCE_CHARACTERS, cut_at_spaces, split_sentences
from precofact.language.table_figures import Figures, Scale, scale_in, with_signs_joined
from precofact.language.table_headers import Row, column_names, count_header_rows, kind_of
from precofact.language.table_rows import LabelledRow, label_columns, labelled_rows, naming_column
from precofact.language.tables import SENTENCE_BREAK, Cell, CellStatement, Table

_CAPTION_CHARACTERS = 160
_LABEL_CHARACTERS = 240  # repeated in every statement, so they must be bounded
_TITLE_ROWS = 4


@dataclass(frozen=True, slots=True)
class StatedRow:
    number: int  # in the table, from 0
    cells: list[tuple[int, CellStatement]]  # with its column; a long text takes several
    topics: tuple[str, ...]  # its caption and labels, without its figures

    @property
    def statements(self) -> list[str]:
        return [str(statement) for _, statement in self.cells]


def state_table(table: Table, above: Sequence[str] = ()) -> list[StatedRow]:
    """`above` has the lines before it, from its heading on. One of them may introduce it."""
    titles, header, body = _parts(table)
    is_one_line = not header and len(body) == 1 and len(body[0]) > 2
    if is_one_line or not body or not any(len(row) > 1 for row in (*header, *body)):
        return [_plain(row) for row in (*titles, *header, *body)]
    columns = label_columns(body) or [min(row[0].column for row in (*header, *body))]
    levels = column_names(header, columns[-1] + 1)
    own = [text for text in (table.caption, *(row[0].text for row in titles)) if text]
    corner = [level.pop(at) for level in levels for at in columns if _is_note(level.get(at, ""))]
    caption, scale = _caption(own, above, corner)
    rows = list(labelled_rows([row for row in body if not _repeats(row, header)], columns))
    figures = Figures([row.values for row in rows], scale)
    stater = _Stater(caption, scale, levels, figures, naming_column(body, columns))
    stated = list(filter(None, map(stater.state, rows)))
    named = "\n".join({topic for row in stated for topic in row.topics})
    untold = (row for row in (*titles, *header) if any(_is_untold(cell, named) for cell in row))
    return [*map(_plain, untold), *stated]


def _is_untold(cell: Cell, named: str) -> bool:
    """Whether the statements cut a header short, or leave out a figure in it."""
    if len(cell.text) > _CAPTION_CHARACTERS:
        return True
    return kind_of(cell.text) == "amount" and cell.text not in named


def continued(table: Table, last: Table) -> Table:
    """With the header of the table that it goes on from, unless it repeats that."""
    titles, header, _ = _parts(last)
    own_titles, own_header, own_body = _parts(table)
    caption = table.caption or ", ".join(filter(None, [last.caption, *(r[0].text for r in titles)]))
    first = [*own_header, *own_body][:1]
    if own_titles or table.header_rows or any(_repeats(row, header) for row in first):
        return replace(table, caption=caption)
    height = header[-1][0].row + 1 if header else 0
    cells = [cell for row in header for cell in row]
    cells += [replace(cell, row=cell.row + height) for cell in table.cells]
    return Table(cells, height, caption, table.place)


def _parts(table: Table) -> tuple[list[Row], list[Row], list[Row]]:
    """The rows that are titles across its top, its header, and the rest."""
    cells = sorted(filter(None, map(_tidied, table.cells)), key=lambda c: (c.row, c.column))
    rows = [list(row) for _, row in groupby(cells, lambda cell: cell.row)]
    if not rows:
        return [], [], []
    left, titles = min(row[0].column for row in rows), 0
    while titles < min(_TITLE_ROWS, len(rows) - 2) and _is_title(rows[titles], left):
        titles += 1
    rest = with_signs_joined(rows[titles:])
    count = 0 if table.header_rows == 0 else _header_rows(rest, table.header_rows or 0)
    if not count and any(_is_title(row, left) for row in rest):  # they name groups, like these
        return [], [], [*rows[:titles], *rest]
    return rows[:titles], rest[:count], rest[count:]


def _header_rows(rows: Sequence[Row], marked: int) -> int:
    """Authors mark only a header's first row, and Markdown makes a header of a key and value."""
    found, first = count_header_rows(rows), rows[0]
    if not found and len(first) == 2 and kind_of(first[1].text) == "amount":
        return 0
    return max(found, sum(row[0].row < marked for row in rows))


def _tidied(cell: Cell) -> Cell | None:
    text = " ".join(cell.text.split())
    return None if not text else cell if text == cell.text else replace(cell, text=text)


def _is_title(row: Row, left: int) -> bool:
    return len(row) == 1 and row[0].column == left and row[0].rows == 1


def _repeats(row: Row, header: Sequence[Row]) -> bool:
    return any(
        len(row) == len(other) and all(a.text == b.text for a, b in zip(row, other, strict=True))
        for other in header
    )


def _plain(row: Row) -> StatedRow:
    text = ", ".join(cell.text for cell in row)
    return StatedRow(row[0].row, _said(row[-1], (), text), (text,))


def _said(cell: Cell, parts: Iterable[str], value: str) -> list[tuple[int, CellStatement]]:
    labels = tuple(dict.fromkeys(filter(None, parts)))
    return [(cell.column, CellStatement(labels, piece)) for piece in _pieces(value)]


def _pieces(text: str) -> Iterator[str]:
    if len(text) < 12:
        yield text
        return
    for part in SENTENCE_BREAK.split(text):
        yield from (
            part[a:b] for a, b in cut_at_spaces(part, 0, len(part), MAX_SENTENCE_CHARACTERS)
        )


def _is_note(text: str) -> bool:
    """Whether it gives a scale, and next to nothing else."""
    return bool((scale := scale_in(text)) and len(text) - len(scale.note) < 12)


def _caption(own: list[str], above: Sequence[str], corner: list[str]) -> tuple[str, Scale | None]:
    lines = [" ".join(line.split()) for line in above if line.strip()]
    notes = [lines.pop()] if lines and _is_note(lines[-1]) else []
    introduction = _introduction(lines)
    texts = [" ".join(text.split()) for text in own]
    if all(map(_is_note, texts)):
        texts.insert(0, introduction)
    scale = next(filter(None, map(scale_in, [*corner, *texts, *notes, introduction])), None)
    if scale and scale.note.startswith("("):
        texts = [text.replace(scale.note, "") for text in texts]
    return _shortened(_joined(texts), _CAPTION_CHARACTERS), scale


def _introduction(lines: Sequence[str]) -> str:
    """The last sentence, unless it only ends a paragraph about something else; or the heading."""
    if not lines:
        return ""
    tail = lines[-1][-4 * MAX_SENTENCE_CHARACTERS :]
    spans = split_sentences(tail)
    if len(spans) > 1 and len(label := tail[: spans[-1][0]]) < 16 and re.search(r"\d", label):
        return tail  # "Table 3. Sales"
    last = tail[slice(*spans[-1])]
    if not last.endswith((".", "!", "?")) or scale_in(last) or re.search(r"(?i)\btable\b", last):
        return last
    headings = [line for line in lines if line.startswith("# ")]
    return headings[-1] if headings else last * (len(spans) == 1)


def _joined(levels: Iterable[str]) -> str:
    cleaned = (" ".join(text.removeprefix("# ").split()).rstrip(":;, ") for text in levels)
    return ", ".join(dict.fromkeys(_shortened(text, _LABEL_CHARACTERS) for text in cleaned if text))


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + "…"


class _Stater:
    def __init__(
        self,
        caption: str,
        scale: Scale | None,
        levels: list[dict[int, str]],
        figures: Figures,
        naming: int | None,
    ) -> None:
        self._caption = self._noted = re.sub(r"(?<=[a-z\d)]{2})\.$", "", caption)
        if scale and scale.note not in caption:
            self._noted = f"{self._caption} {_shortened(scale.note, _CAPTION_CHARACTERS)}".strip()
        self._levels, self._figures, self._naming = levels, figures, naming
        self._known: dict[tuple[int, int], tuple[list[str], str]] = {}

    def state(self, row: LabelledRow) -> StatedRow | None:
        if not row.values:
            return replace(_plain(list(row.labels)), number=row.number)
        if not row.labels and self._renames_columns(row.values):
            return None
        names, said = list(row.groups), []
        for at, label in enumerate(row.labels):
            heads, head = self._column(label)
            if at and head and label.row == row.number and row.labels[0].row == row.number:
                said += _said(label, (self._caption, _joined(names), head), label.text)
            elif len(label.text) > _LABEL_CHARACTERS and label.row == row.number:
                said += _said(label, (), label.text)
            names += [*heads, label.text]
        own = [cell.text for cell in row.values if cell.column == self._naming]
        plain, full, columns = _joined(names), _joined(names + own), []
        for cell in row.values:
            heads, head = self._column(cell)
            name = plain if cell.column == self._naming else full
            value, in_doubt = self._figures.value(cell, names, heads)
            said += _said(cell, (self._noted if in_doubt else self._caption, name, head), value)
            columns += [head, cell.text * (kind_of(cell.text) == "text")]
        return StatedRow(row.number, said, tuple(filter(None, [self._caption, full, *columns])))

    def _renames_columns(self, cells: Row) -> bool:
        """As where the same table goes on with other years."""
        lowest = self._levels[-1] if self._levels else {}
        texts = (text for cell in cells for text in (cell.text, lowest.get(cell.column, "")))
        if any(kind_of(text) != "period" for text in texts):
            return False
        lowest |= column_names([cells], 0)[0]
        self._known.clear()
        return True

    def _column(self, cell: Cell) -> tuple[list[str], str]:
        """The headers above a cell, apart and joined."""
        if (key := (cell.column, cell.columns)) not in self._known:
            under = range(cell.column, cell.column + cell.columns)
            found = (level[at] for level in self._levels for at in under if at in level)
            heads = list(dict.fromkeys(found))[:12]
            self._known[key] = heads, _shortened(_joined(heads), 2 * _LABEL_CHARACTERS)
        return self._known[key]
