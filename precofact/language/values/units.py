"""The units that follow a number in prose, and conversion between them."""

import re
from functools import cache, lru_cache
from typing import Any

PERCENT = "percent"

# Pint would also read "in", "as" and "a" as units, so only these spellings reach it.
_WORDS = {
    "kilometer / hour": r"km/h|kph|kmh|kilomet(?:re|er)s? (?:per|an) hour",
    "mile / hour": r"mph|miles? (?:per|an) hour",
    "kilometer ** 2": r"km2|km²|sq\.? ?km|square kilomet(?:re|er)s?",
    "meter ** 2": r"m2|m²|sq\.? ?m|square met(?:re|er)s?",
    "mile ** 2": r"sq\.? ?mi|square miles?",
    "foot ** 2": r"sq\.? ?ft|square f(?:oo|ee)t",
    "hectare": "hectares?|ha",
    "acre": "acres?",
    "kilometer": "km|kilomet(?:re|er)s?",
    "centimeter": "cm|centimet(?:re|er)s?",
    "millimeter": "mm|millimet(?:re|er)s?",
    "micrometer": "[µμ]m|microns?|micromet(?:re|er)s?",
    "nanometer": "nm|nanomet(?:re|er)s?",
    "meter": "(?-i:m)|met(?:re|er)s?",
    "nautical_mile": "nautical miles?",
    "mile": "mi|miles?",
    "yard": "yd|yards?",
    "foot": "ft|f(?:oo|ee)t",
    "inch": "inch(?:es)?",
    "kilogram": "kg|kilos?|kilogram(?:me)?s?",
    "milligram": "mg|milligram(?:me)?s?",
    "microgram": "mcg|[µμu]g|microgram(?:me)?s?",
    "gram": "(?-i:g)|gram(?:me)?s?",
    "tonne": "tonnes?|metric tons?",
    "pound": "lbs?",
    "ounce": "oz|ounces?",
    "milliliter": "ml|millilit(?:re|er)s?",
    "liter": "lit(?:re|er)s?",
    "gallon": "gallons?",
    "millisecond": "ms|milliseconds?",
    "second": "secs?|seconds?",
    "minute": "mins?|minutes?",
    "hour": "hrs?|hours?",
    "day": "days?",
    "week": "weeks?",
    "fortnight": "fortnights?",
    "month": "months?",
    "year": "yrs?|years?",
    "decade_": "decades?",
    "century": "centuries",
    "degC": "(?:°|º|degrees?) ?(?:c|celsius|centigrade)",
    "degF": "(?:°|º|degrees?) ?(?:f|fahrenheit)",
    "delta_degC": "(?:celsius|centigrade) degrees?",
    "delta_degF": "fahrenheit degrees?",
    "kilobit / second": "kbps|kbit/s|kilobits? per second",
    "megabit / second": "(?-i:[Mm]b|MB(?=P))ps|mbit/s|megabits? per second",
    "gigabit / second": "(?-i:[Gg]b|GB(?=P))ps|gbit/s|gigabits? per second",
    "kilobit": "kbit|kilobits?",
    "megabit": "(?-i:Mb)|mbit|megabits?",
    "gigabit": "(?-i:Gb)|gbit|gigabits?",
    "terabit": "(?-i:Tb)|tbit|terabits?",
    "kilobyte": "kb|kilobytes?",
    "megabyte": "mb|megabytes?",
    "gigabyte": "gb|gigabytes?",
    "terabyte": "tb|terabytes?",
    "milliwatt_hour": "(?-i:mWh)|milliwatt[- ]hours?",
    "kilowatt_hour": "kwh|kilowatt[- ]hours?",
    "megawatt_hour": "mwh|megawatt[- ]hours?",
    "gigawatt_hour": "gwh|gigawatt[- ]hours?",
    "milliwatt": "(?-i:mW)|milliwatts?",
    "watt": "watts?",
    "kilowatt": "kw|kilowatts?",
    "megawatt": "mw|megawatts?",
    "gigawatt": "gw|gigawatts?",
    "megahertz": "mhz|megahertz",
    "gigahertz": "ghz|gigahertz",
    "percentage_point": "percentage[ -]points?|per ?cent points?|ppts?",
    "basis_point": "basis[ -]points?|bps?",
}
_CURRENCIES = {
    "$": r"(?:US|U\.S\.)? ?\$|usd|(?:US )?dollars?",
    "£": "£|gbp|pounds? sterling",
    "€": "€|eur|euros?",
    "¥": "¥|jpy|yen",
    "₹": r"₹|inr|rs\.?|rupees?",
    "yuan": "cny|rmb|yuan",
    "franc": "chf|francs?",
    "peso": "pesos?",
    "rouble": "ro?ubles?",
}
_POUNDS = "pounds"  # money or weight: whichever the other side speaks of
_ALL = {**_WORDS, PERCENT: "%|per ?cent", **_CURRENCIES, _POUNDS: "pounds?"}

# What else a spelling may mean, as its writer took no care over case.
LOOSELY = {"kb": "kilobit", "Kb": "kilobit", "mb": "megabit", "gb": "gigabit", "tb": "terabit"}
LOOSELY |= {"mw": "milliwatt", "mwh": "milliwatt_hour"}
# A level of 2 °C is 35.6 °F, but a rise of 2 °C is one of 3.6 °F.
AS_A_CHANGE = {"degC": "delta_degC", "degF": "delta_degF"}

UNIT = "|".join(_ALL.values())
CURRENCY_SIGN = r"(?:\bUS ?)?\$|[£€¥₹]|\b(?:USD|GBP|EUR|JPY|INR|CNY|RMB|CHF|Rs\.?)"


@lru_cache(maxsize=1024)
def unit_named(spelling: str) -> str:
    return next(name for name, words in _ALL.items() if re.fullmatch(words, spelling, re.I))


def is_money(unit: str | None) -> bool:
    return unit in _CURRENCIES


def settle(unit: str | None, other: str | None) -> str | None:
    if unit != _POUNDS or other in (None, _POUNDS):
        return unit
    return "£" if is_money(other) else "pound"


@cache
def _registry() -> Any:
    import pint  # it takes half a second, and most rows convert nothing

    registry: Any = pint.UnitRegistry()
    registry.define("decade_ = 10 * year")  # pint's own decade is a ratio of frequencies
    registry.define("percentage_point = [difference_of_shares]")
    registry.define("basis_point = percentage_point / 100")
    return registry


def convert(amount: float, unit: str, target: str) -> float | None:
    """None if the two do not measure the same thing."""
    if unit == target:
        return amount
    if unit not in _WORDS or target not in _WORDS:
        return None
    if unit.startswith("delta_") != target.startswith("delta_"):
        return None
    quantity = _registry().Quantity(amount, unit)
    return round(quantity.m_as(target), 9) if quantity.is_compatible_with(target) else None
