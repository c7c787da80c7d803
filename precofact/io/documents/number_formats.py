"""A spreadsheet's number as its format shows it: 0.25 may well be 25%, or $0.25 million."""

import datetime
import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from itertools import takewhile

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|(?i:general)|[#0?][#0?,.]*|\.[#0?]+,*|.')
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)  # a float has up to 309 digits


@dataclass(frozen=True)
class _Section:
    before: str
    digits: str  # as "#,##0.0"; empty for General, or for a form that is not followed
    after: str
    is_percent: bool


@lru_cache(maxsize=1024)
def _section(form: str) -> _Section:
    """Its part for numbers above zero. The others only mark the sign, or hide the number."""
    tokens = list(takewhile(lambda token: token != ";", _TOKEN.findall(form)))
    places = [at for at, token in enumerate(tokens) if re.match(r"(?i)\.?[#0?]|general", token)]
    # For a fraction, a power of ten, or a form that hangs on a condition, the value will do.
    if len(places) != 1 or re.search(r"\[[<>=]", form):
        return _Section("", "", "", False)
    [at] = places
    before, after = ("".join(map(_literal, part)) for part in (tokens[:at], tokens[at + 1 :]))
    digits = "" if tokens[at].isalpha() else tokens[at]
    return _Section(before.lstrip(), digits, after.rstrip(), "%" in tokens)


def _literal(token: str) -> str:
    if token[0] == "[":  # a colour, or a currency with its locale
        return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    return {'"': token.strip('"'), "\\": token[1:], "_": "", "*": ""}.get(token[0], token)


def shown_number(value: float, form: str) -> str:
    section = _section(form)
    number = abs(Decimal(f"{value:.15g}")).scaleb(2 * section.is_percent)
    digits = section.digits.rstrip(",")
    number = number.scaleb(-3 * (len(section.digits) - len(digits)))
    if not digits or not number.is_finite():
        text = f"{number.normalize():f}"
    else:
        whole, _, decimals = digits.partition(".")
        number = number.quantize(Decimal(1).scaleb(-min(len(decimals), 30)), context=_EXACT)
        text = f"{number:{',' * (',' in whole)}f}"
        if decimals and "0" not in decimals:
            text = text.rstrip("0").rstrip(".")
        if not decimals:
            text = text.zfill(whole.count("0"))
    # A minus, though the format may have brackets or red ink for it.
    return f"{'-' * (value < 0 and number > 0)}{section.before}{text}{section.after}"


def shown_moment(value: datetime.datetime, form: str) -> str:
    """With the parts that its format shows, and the month by name, which is never ambiguous."""
    parts = set(re.sub(r'"[^"]*"|\\.|\[[^\]]*\]', "", form).lower())
    parts = parts & set("ymdh") or set("ymdh")
    day = f"{value.day} " * ("d" in parts)
    date = f"{day}{value:%B} {value.year}" if "m" in parts else f"{value.year}"
    clock = f"{value:%H:%M}" + f":{value:%S}" * bool(value.second)
    if not parts & {"d", "y"} and "h" in parts:
        return clock
    return f"{date} {clock}" if "h" in parts and value.time() != datetime.time() else date
