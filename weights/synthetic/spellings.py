"""Values as a claim and as evidence might each put them: the same one, or not."""

import calendar
from collections.abc import Callable
from datetime import date, timedelta

from weights.synthetic.stock import Stock

Spellings = tuple[str, str]  # the claim's and the evidence's

# A unit, a smaller one, and how many of that make it.
_UNITS: dict[str, list[tuple[str, str, float]]] = {
    "length": [
        ("km", "metres", 1000),
        ("miles", "km", 1.609),
        ("metres", "feet", 3.281),
        ("kilometres", "m", 1000),
        ("metres", "cm", 100),
        ("feet", "inches", 12),
    ],
    "mass": [
        ("kg", "g", 1000),
        ("tonnes", "kg", 1000),
        ("kilograms", "lb", 2.205),
        ("grams", "mg", 1000),
        ("mg", "micrograms", 1000),
    ],
    "duration": [
        ("hours", "minutes", 60),
        ("days", "hours", 24),
        ("weeks", "days", 7),
        ("years", "months", 12),
        ("minutes", "seconds", 60),
        ("decades", "years", 10),
    ],
    "volume": [("litres", "ml", 1000), ("gallons", "litres", 3.785)],
}
_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros", "¥": "yen", "₹": "rupees"}


def spelt(stock: Stock, number: float) -> str:
    if number == int(number) and 1 < number < len(_WORDS) and stock.random() < 0.5:
        return _WORDS[int(number)]
    return f"{round(number, 1):,}".removesuffix(".0")


def another(stock: Stock, number: int) -> int:
    return stock.choice([round(number * stock.uniform(1.3, 3)) + 1, max(1, number // 2 - 1)])


def _bounded(stock: Stock, number: int, same: bool) -> str:
    """A bound that `number` meets, or does not."""
    above = stock.random() < 0.5
    limit = number * (stock.uniform(0.6, 0.93) if above == same else stock.uniform(1.08, 1.6))
    words = stock.of("more than|over|at least" if above else "fewer than|under|less than|at most")
    return f"{words} {float(f'{limit:.2g}'):,.0f}"


def _measure(kind: str) -> Callable[[Stock, bool], Spellings]:
    def make(stock: Stock, same: bool) -> Spellings:
        large, small, factor = stock.choice(_UNITS[kind])
        number = stock.choice([stock.randint(2, 12), stock.randint(4, 90)])
        found = number * factor
        if not same:
            found = stock.choice([number, another(stock, number) * factor])
        both = [f"{spelt(stock, number)} {large}", f"{spelt(stock, found)} {small}"]
        stock.shuffle(both)
        return both[0], both[1]

    return make


def _count(stock: Stock, same: bool) -> Spellings:
    size = stock.randint(2, 9)
    exact = stock.randint(40, 99) * 10 ** stock.randint(0, 3) + stock.randint(1, 9)
    claimed, number = stock.choice(
        [
            (f"{_WORDS[size]} dozen", 12 * size),
            (f"{_WORDS[size]} thousand", 1000 * size),
            (f"{size}.5 million", size * 10**6 + 500_000),
            stock.choice(
                [("a quarter of a million", 250_000), ("a dozen", 12), ("a hundred", 100)]
            ),
            (f"{stock.of('about|roughly|around|nearly')} {size * 1000:,}", size * 987),
            (f"{exact:,}", exact),
            ("", exact),
            ("", exact),
        ]
    )
    if not claimed:
        return _bounded(stock, exact, same), f"{exact:,}"
    return claimed, f"{number if same else another(stock, number):,}"


def _money(stock: Stock, same: bool) -> Spellings:
    sign, other = stock.sample(list(_CURRENCIES), 2)
    number, scale = stock.randint(11, 99) / stock.choice([1, 10]), stock.randint(0, 2)

    def put(amount: float, scale: int, sign: str) -> str:
        short, word = [("", ""), ("m", " million"), ("bn", " billion")][scale]
        figure = f"{amount:g}" if scale else f"{amount * 10:.0f}"
        forms = [f"{sign}{figure}{short}", f"{sign}{figure}{word}"]
        forms += [f"{figure}{word} {_CURRENCIES[sign]}"] * 2
        return stock.choice(forms + [f"{sign}{amount * 10**6:,.0f}"] * (scale == 1))

    changed = [(number, scale, other), (number, 2 - scale // 2, sign), (number + 14, scale, sign)]
    return put(number, scale, sign), put(
        *((number, scale, sign) if same else stock.choice(changed))
    )


def _date(stock: Stock, same: bool) -> Spellings:
    day = date(stock.randint(1880, 2024), stock.randint(1, 12), stock.randint(1, 28))
    found = day

    def written(when: date) -> str:
        month = calendar.month_name[when.month]
        forms = [f"{when.day} {month} {when.year}", f"{month} {when.day}, {when.year}"]
        return "on " + stock.choice([*forms, when.isoformat(), when.isoformat()])

    quarter = ["first", "second", "third", "fourth"][(day.month - 1) // 3]
    gap = stock.randint(1, 15)
    claimed, shift = stock.choice(
        [
            (written(day), stock.choice([3, 61, 365])),
            (written(day), stock.choice([-9, -122, 730])),
            (f"in {calendar.month_name[day.month]} {day.year}", 92),
            (f"in the {quarter} quarter of {day.year}", 150),
            (f"in the {day.year // 10}0s", stock.choice([-4400, 4400])),
            (f"before {day.year + gap}", 366 * (gap + 2)),
            (f"after {day.year - gap}", -366 * (gap + 2)),
            (f"in {day.year}", stock.choice([-800, 1500])),
        ]
    )
    if not same:
        found += timedelta(shift)
    in_month = f"in {calendar.month_name[found.month]} {found.year}"
    return claimed, written(found) if claimed[0] == "o" else stock.choice(
        [written(found), in_month]
    )


def _clock(stock: Stock, same: bool) -> Spellings:
    hour, minute = stock.randint(13, 22), stock.of("00|00|15|30")
    found = hour if same else stock.choice([hour - 2, hour + 1])
    said = f"{hour - 12}{'' if minute == '00' else ':' + minute}{stock.of(' pm|pm| p.m.')}"
    return (said, f"{found}:{minute}") if stock.random() < 0.7 else (f"{found}:{minute}", said)


def _temperature(stock: Stock, same: bool) -> Spellings:
    degrees = stock.choice([-1, 1]) * stock.randint(3, 35)
    found = degrees if same else -degrees
    forms = [f"{found} degrees Celsius", f"{found * 1.8 + 32:.0f}°F", f"{found} °C"]
    return f"{degrees}°C", stock.choice(forms).replace("-", stock.of("-|−|minus "))


SPELLINGS: dict[str, Callable[[Stock, bool], Spellings]] = {
    **{kind: _measure(kind) for kind in _UNITS},
    "count": _count,
    "money": _money,
    "date": _date,
    "clock": _clock,
    "temperature": _temperature,
}
