"""A table's figure, with the sign, currency, scale and unit that stand elsewhere in the table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from precofact.language.table_headers import YEAR, Row, columns_of, kind_of
from precofact.language.tables import Cell
from precofact.language.terms import terms

_CURRENCY = r"(?:[A-Z]{1,2})?\$|[€£¥₹₩]|USD|EUR|GBP|JPY|CHF|CNY|INR|CAD|AUD|SEK|NOK|DKK"
_NAMED_CURRENCIES = {"dollars": "$", "euros": "€", "pounds sterling": "£", "yen": "¥"}
_ANY_CURRENCY = re.compile(rf"{_CURRENCY}|(?i:{'|'.join(_NAMED_CURRENCIES)})")
_WORD = "(?i:thousand|million|billion|trillion)"
_SCALES = {"k": "thousand", "000": "thousand", "m": "million", "b": "billion", "t": "trillion"}
_SCALE = re.compile(
    rf"(?i:\bin) (?:(?:{_CURRENCY}) ?)?(?P<a>{_WORD})s?\b"
    rf"|(?:{_CURRENCY}) ?['’]?(?P<b>{_WORD}|(?i:mn|mm|m|bn|b|k|tn)|000)s?\b(?!\.\d|,\d)"
    rf"|(?:^|[(,] ?)['’]?(?P<c>{_WORD}|mn|bn|(?<![\d],)000)['’]?s?"
    rf"(?= ?[),]|$| of | (?:{_CURRENCY}))"
)
_WIDE_BRACKETS = str.maketrans("（）", "()")
_EXCEPT = re.compile(r"\b(?:except|unless|other than)\b(.*)", re.IGNORECASE)
_PERCENT = re.compile(r"%|\bper ?cent", re.IGNORECASE)
_IN_PERCENT = re.compile(r"(?:^|[(,] ?|\bin )(?:%|per ?cent(?:age)?)\)?$|^% (?!p)", re.IGNORECASE)
_RATE = re.compile(r"\bper[ -]\w|\bEPS\b|\bratio\b", re.IGNORECASE)
_IN_CURRENCY = re.compile(rf"(?:\(|, |\bin |^)({_CURRENCY})\)?$")
_IN_UNIT = re.compile(
    r"\((?:in )?((?:[kcmµ]?[gl]|[kcmµ]m|[kMGT]Wh?|[kMGT]B|[kMG]?Hz|°[CF]|ha|lbs?|oz|ft|mph"
    r"|tonnes|miles|years|months|days|hours|minutes|seconds|ms|k?m[²³])(?:/\w+)?)\)$"
)
_FIGURE = re.compile(
    rf"(?P<sign>[-−+]?)(?P<before>{_CURRENCY})? ?(?P<open>\()? ?(?P<currency>{_CURRENCY})? ?"
    r"(?P<minus>[-−]?)(?P<digits>\d(?:[\d.,'’ ]*\d)?) ?(?P<inside>%)? ?(?(open)\)) ?(?P<after>%)?"
)
_OPENS, _CLOSES = re.compile(rf"(?:{_CURRENCY}) ?\(?|\("), re.compile(r"\)? ?%\)?|\)")


@dataclass(frozen=True)
class Scale:
    word: str  # "million"; empty if the note gives several, and does not say which is for what
    currency: str
    exceptions: str  # as the note words them
    note: str


@lru_cache(maxsize=2**12)
def scale_in(text: str) -> Scale | None:
    """From a note such as "(in millions, except per share amounts)", or "Sales, £m"."""
    text = text.translate(_WIDE_BRACKETS)
    if not (found := _SCALE.search(text)):
        return None
    at = found.start(found.lastgroup or 0)
    opened = text.rfind("(", 0, at)
    if opened > text.rfind(")", 0, at):
        start, end = opened, text.find(")", at) + 1 or len(text)
    else:
        start, end = found.start(), len(text)
    note = text[start:end]
    exception = _EXCEPT.search(note)
    rule = note[: exception.start()] if exception else note
    words = {_scale_word(each[each.lastgroup or 0]) for each in _SCALE.finditer(rule)}
    sign = named[0] if (named := _ANY_CURRENCY.search(rule)) else ""
    currency = _NAMED_CURRENCIES.get(sign.lower(), sign)
    word = words.pop() if len(words) == 1 else ""
    return Scale(word, currency, exception[1] if exception else "", note)


def _scale_word(written: str) -> str:
    written = written.lower()
    return written if len(written) > 3 else _SCALES.get(written) or _SCALES[written[0]]


def with_signs_joined(rows: Sequence[Row]) -> list[Row]:
    """Filings give "$", "%" and ")" cells of their own, so that the digits line up."""
    named = {cell.column for cell in rows[0] if cell.columns == 1 and not _is_sign(cell.text)}
    joined: list[Row] = []
    for row in rows:
        cells = row[:1]
        for cell in row[1:]:
            last = cells[-1]
            if {last.column, cell.column} <= named:  # a column of units, with its own header
                cells.append(cell)
            elif _OPENS.fullmatch(last.text) and kind_of(cell.text) != "text":
                column = last.column if last.column in named else cell.column
                sign = last.text * (kind_of(cell.text) != "missing")
                cells[-1] = replace(cell, text=sign + cell.text, column=column)
            elif _CLOSES.fullmatch(cell.text) and kind_of(last.text) in ("amount", "missing"):
                sign = cell.text * (kind_of(last.text) != "missing")
                cells[-1] = replace(last, text=last.text + sign)
            else:
                cells.append(cell)
        joined.append(cells)
    return joined


def _is_sign(text: str) -> bool:
    return bool(_OPENS.fullmatch(text) or _CLOSES.fullmatch(text))


class Figures:
    """Those of one table."""

    def __init__(self, values: Sequence[Row], scale: Scale | None) -> None:
        self._scale = scale
        self._bracketed = {
            column
            for column, texts in columns_of(values).items()
            if len(texts) > 2 and all(text.startswith("(") for text in texts)
        }
        self._marked: dict[int, tuple[str, int, int]] = {}  # a currency, its first and last rows
        decimals = []
        for cell in (cell for row in values for cell in row if scale):
            if (figure := _FIGURE.fullmatch(cell.text)) and not cell.text.endswith(("%", "%)")):
                decimals.append(_has_decimals(figure["digits"]))
                if sign := figure["before"] or figure["currency"]:
                    first = self._marked.get(_edge(cell), (sign, cell.row))[1]
                    self._marked[_edge(cell)] = sign, first, cell.row
        self._are_whole = sum(decimals) < len(decimals) / 2

    def value(self, cell: Cell, row: Sequence[str], column: Sequence[str]) -> tuple[str, bool]:
        """And whether it is left in doubt, so that the table's note of scale must go with it."""
        if not (figure := _FIGURE.fullmatch(cell.text)):
            return cell.text, kind_of(cell.text) == "amount"
        currency, digits = figure["before"] or figure["currency"] or "", figure["digits"]
        is_aside = not row or (cell.column in self._bracketed and not self._scale)
        if figure["open"] and is_aside and not currency:  # a share, or an estimate's error
            return cell.text, True
        sign = "-" if figure["open"] or figure["minus"] else figure["sign"].replace("−", "-")
        labels = (*column[::-1], *row[::-1])  # the nearest first
        unit, in_doubt = "%", False
        if not (figure["inside"] or figure["after"]):
            implied, unit, in_doubt = self._implied(cell, digits, labels, bool(currency))
            currency = currency or implied
        return f"{sign}{currency}{' ' * currency.isalpha()}{digits}{unit}", in_doubt

    def _implied(
        self, cell: Cell, digits: str, labels: Sequence[str], is_money: bool
    ) -> tuple[str, str, bool]:
        """The currency, what follows the digits, and whether that is in doubt."""
        currency, unit, own = _named_by(labels)
        if unit and not is_money:
            return "", unit, False
        if not (scale := own or self._scale):
            return currency, "", False
        if any(_RATE.search(label) and not scale_in(label) for label in labels):
            return currency, "", not _has_decimals(digits)  # as "shares used for EPS" is no rate
        is_year = re.fullmatch(YEAR, digits) and not (is_money or (own and own.currency))
        stands_out = not own and self._are_whole and _has_decimals(digits)
        is_share = not is_money and any(map(_PERCENT.search, labels))
        if not scale.word or is_year or stands_out or is_share or _is_excepted(scale, labels):
            return currency, "", True
        # Accounts put the sign on a column's first figure and on its totals alone.
        marked, first, last = self._marked.get(_edge(cell), ("", 0, 0))
        between = marked * (first < cell.row < last)
        return currency or scale.currency or between, f" {scale.word}", False


@lru_cache(maxsize=2**12)
def _named_by_label(label: str) -> tuple[str, str, Scale | None]:
    currency, unit = _IN_CURRENCY.search(label), _IN_UNIT.search(label)
    after = "%" if _IN_PERCENT.search(label) else f" {unit[1]}" if unit else ""
    return currency[1] if currency else "", after, scale_in(label)


def _named_by(labels: Sequence[str]) -> tuple[str, str, Scale | None]:
    """The currency, unit or scale of the nearest label that gives any."""
    return next(filter(any, map(_named_by_label, labels)), ("", "", None))


def _is_excepted(scale: Scale, labels: Sequence[str]) -> bool:
    if not scale.exceptions:
        return False
    excepted = set(terms(re.sub(r"(?i)per[ -]\w+", "", scale.exceptions)))  # rates never scale
    return any(excepted.intersection(terms(label)) for label in labels if not scale_in(label))


def _has_decimals(digits: str) -> bool:
    return bool(re.search(r"[.,]\d\d?$", digits))


def _edge(cell: Cell) -> int:
    """Figures line up on the right, wherever their cells start."""
    return cell.column + cell.columns
