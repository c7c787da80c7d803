"""Which rows of a table are its header, and what they call each column."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from precofact.language.tables import Cell

Row = list[Cell]  # those that start in it, from the left
Kind = Literal["amount", "period", "missing", "text"]

MOST_HEADER_ROWS = 6
SAMPLE_ROWS = 200  # enough to tell what a column holds
YEAR = r"(?:1[6-9]|20)\d\d"
_PERIOD = re.compile(
    rf"(?:[^\W\d][\w.]*[ –-]?|\d\d?,? ){{0,3}}{YEAR}(?: ?[-–/] ?\d{{1,4}}){{0,2}}"
    r"(?:[ T][\d:]{5,8})?[*a-zA-Z]?\**"
    r"|\d\d?[./-]\d\d?[./-]\d{2,4}|\d\d?(?::\d\d){1,2}(?: ?[ap]m)?"
)
_AMOUNT = re.compile(
    r"(?:[A-Z]{0,3}[^\w\s]{1,3} ?){0,3}\d[\d.,'’ ]*(?!\d|st\b|nd\b|rd\b|th\b)"
    r"(?:[^\W\d]{1,8})?[^\w(]{0,4}(?:[^\W\d]{1,3})?(?:\([^()]{1,20}\))?"
)
_MISSING = re.compile(r"[^\w%$€£#]+|[$€£]? ?[-–—]+ ?%?|n[./]? ?[ad]\.?|n/?m", re.IGNORECASE)


@lru_cache(maxsize=2**14)
def kind_of(text: str) -> Kind:
    if len(text) > 40:
        return "text"
    if not re.search(r"\d", text):
        return "missing" if _MISSING.fullmatch(text) else "text"
    if _PERIOD.fullmatch(text):
        return "period"
    if _AMOUNT.fullmatch(text) and text.strip("()'’$€£ ") != "000":  # which names a scale
        return "amount"
    return "text"


def columns_of(rows: Iterable[Row]) -> dict[int, list[str]]:
    """The texts that start in each, from the left."""
    columns = defaultdict(list)
    for row in rows:
        for cell in row:
            columns[cell.column].append(cell.text)
    return dict(sorted(columns.items()))


def usual_kind(texts: Iterable[str]) -> Kind:
    counts = Counter(map(kind_of, texts))
    figures = counts["amount"] + counts["period"]
    if not figures or figures < counts["text"]:
        return "text" if counts["text"] else "missing"
    return "period" if counts["period"] > 2 * counts["amount"] else "amount"


def count_header_rows(rows: Sequence[Row]) -> int:
    """A header is unlike the columns under it, and goes on until it has told them apart."""
    rows = rows[:SAMPLE_ROWS]
    if len(rows) < 2 or not _starts_with_header(rows):
        return 0
    count = 1
    while count < min(MOST_HEADER_ROWS, len(rows) - 1) and _goes_on(rows, count):
        count += 1
    return count


def fit(row: Row, below: Sequence[Row]) -> tuple[int, int]:
    """How many of its cells are like the figures in their columns, and how many are unlike."""
    usual = {at: usual_kind(texts) for at, texts in columns_of(below).items()}
    pairs = [(kind_of(cell.text), usual.get(cell.column, "text")) for cell in row]
    alike = [own in (kind, "missing") for own, kind in pairs if kind in ("amount", "period")]
    return sum(alike), len(alike) - sum(alike)


def _starts_with_header(rows: Sequence[Row]) -> bool:
    first, below = rows[0], [row for row in rows[1:] if len(row) > 1]
    columns = columns_of(below)
    if not columns:
        return False
    if first[0].column > min(columns):  # an empty corner
        return True
    if len(first) == 1 or first[0].text.endswith(":"):
        return False
    alike, unlike = fit(first, below)
    if len(columns) == len(first) == 2:
        return _heads_pairs(first, *columns.values()) and alike <= unlike
    if alike or unlike:
        return unlike >= alike or any(c.columns > 1 and c.rows == 1 for c in first[1:] if unlike)
    return not _is_like_its_columns(first, columns)


def _heads_pairs(first: Row, keys: list[str], values: list[str]) -> bool:
    """Keys and values have no header. A column of like things has one, unlike them."""
    if usual_kind(keys) != "text" and kind_of(first[0].text) == "text":
        return kind_of(first[1].text) != "amount"
    figures = [text for text in values if kind_of(text) in ("amount", "period")]
    if len(figures) <= 1.5 * sum(kind_of(text) == "text" for text in values):
        shapes = set(map(_shape, values))
        return len(shapes) == 1 and len(values) > 1 and _shape(first[1].text) not in shapes
    units = Counter(re.sub(r"[\d\s.,()*+−–-]", "", text) for text in figures)
    is_even = usual_kind(values) == "period" or max(units.values()) >= 0.7 * units.total()
    return is_even and (kind_of(first[1].text) == "text" or len(values) > 2)


def _shape(text: str) -> tuple[bool, bool, bool]:
    return text[0].islower(), " " in text, bool(re.search(r"[\d@]", text))


def _is_like_its_columns(first: Row, columns: dict[int, list[str]]) -> bool:
    """With only words to go by. A header's cells are written alike, and do not recur below."""
    if any(cell.text in columns.get(cell.column, ()) for cell in first[1:]):
        return not all(cell.text in columns.get(cell.column, ()) for cell in first)
    fits = all(_shape(c.text) in map(_shape, columns.get(c.column, ())) for c in first)
    return fits and len({_shape(cell.text)[::2] for cell in first}) > 1


def _goes_on(rows: Sequence[Row], count: int) -> bool:
    above, row, below = rows[:count], rows[count], rows[count + 1 :]
    stub = min(columns_of(rows))
    named = [cell for cell in row if cell.column > stub]
    if not named:  # a note of the scale may stand between a header's rows
        is_note = row[0].text.startswith("(") and len(below) > 1
        return is_note and below[0][0].column > stub and _goes_on(rows, count + 1)
    alike, unlike = fit(named, below)
    if alike > unlike or (alike and alike == unlike and row[0].column == stub):
        return False
    if row[0].column > stub:
        return True
    levels = list(map(_by_column, above))
    names = [tuple(level[c.column] for level in levels if c.column in level) for c in named]
    if any(a == b != () for a, b in pairwise(names)) or (unlike and not all(names)):
        return True
    if all(cell.text.startswith("(") for cell in named):
        return True
    has_corner = any(cells[0].column == stub for cells in above)
    only_figures = all(kind_of(c.text) != "text" for cells in below for c in cells[1:])
    return bool(unlike) and not has_corner and only_figures


def _by_column(row: Row) -> dict[int, str]:
    named = (cell for cell in row if cell.text.strip("-–—"))  # a dash says that it has no unit
    return {at: c.text for c in named for at in range(c.column, c.column + c.columns)}


def column_names(header: Sequence[Row], first_value: int) -> list[dict[int, str]]:
    """For each of the header's rows, the text above each column."""
    levels = list(map(_by_column, header))
    if len(levels) < 2:
        return levels
    lowest = levels[-1]
    columns = sorted(at for at in lowest if at >= first_value)
    if all(cell.columns == 1 for row in header for cell in row):
        repeats = len(set(lowest.values())) < len(lowest)
        if repeats or levels[-2].keys() - lowest.keys():
            _spread(levels, first_value)
    for row, level in zip(header[:-1], levels, strict=False):
        names = [cell.text for cell in row if cell.column >= first_value]
        if names and not level.keys() >= set(columns):
            level |= _shared_out(names, columns, lowest)
    return levels


def _shared_out(names: list[str], columns: list[int], lowest: dict[int, str]) -> dict[int, str]:
    """Groups with the same columns each take their own, wherever above them the name was set."""
    size, texts = len(columns) // len(names), [lowest[at] for at in columns]
    if texts != texts[:size] * len(names):
        return {}
    dates_all = kind_of(names[0]) == "period" and "period" not in map(kind_of, texts)
    if len(names) == 1 and not dates_all:
        return {}
    return {at: names[count // size] for count, at in enumerate(columns)}


def _spread(levels: list[dict[int, str]], first_value: int) -> None:
    """A format with no spans has a group's name over the first of its columns."""
    edges: set[int] = set()  # where a group of a higher row starts
    for level in levels[:-1]:
        own, name = set(level), ""
        for column in sorted(own | edges | levels[-1].keys()):
            if column in own or column in edges:
                name = level.get(column, "") if column >= first_value else ""
            elif name:
                level[column] = name
        edges |= own
