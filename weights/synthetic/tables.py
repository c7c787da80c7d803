"""Tables and JSON, where the right cell has to be found and null is not "no"."""

import json

from weights.synthetic.stock import NEUTRAL, REFUTE, SUPPORT, Pair, Stock, sentence

# A column, a cell, and the same as a claim.
_COLUMNS = [
    ("Price", "${n}", "{s} costs ${n}"),
    ("Weight", "{n} kg", "{s} weighs {n} kg"),
    ("Staff", "{n}", "{s} has {n} staff"),
    ("Warranty (months)", "{n}", "{s} comes with a {n}-month warranty"),
    ("Range", "{n} km", "{s} has a range of {n} km"),
    ("Rooms", "{n}", "there are {n} rooms in {s}"),
    ("Annual fee", "£{n}", "{s} charges £{n} a year"),
]
_FLAGS = {
    "delivery": "offers delivery",
    "AcceptsCards": "takes cards",
    "pets_allowed": "allows pets",
    "Reservations": "accepts reservations",
    "valet": "has valet parking",
    "GoodForGroups": "is good for groups",
    "in_stock": "is in stock",
    "WheelchairAccess": "is accessible by wheelchair",
    "TakeOut": "does takeout",
}


def table(stock: Stock) -> Pair:
    *columns, absent = stock.sample(_COLUMNS, 3)
    *names, unlisted = (stock.surname() for _ in range(stock.randint(3, 4)))
    numbers = iter(stock.sample(range(3, 400), 8))
    cells = {name: [next(numbers) for _ in columns] for name in names}
    lines = [
        [stock.of("Name|Model|Product|Branch"), *(column[0] for column in columns)],
        ["---"] * 3,
    ]
    lines += [
        [name, *(c[1].format(n=n) for c, n in zip(columns, row, strict=True))]
        for name, row in cells.items()
    ]
    (name, other), at = stock.sample(names, 2), stock.randrange(2)
    wording, subject, number, label = stock.choice(
        [
            *[(columns[at][2], name, cells[name][at], SUPPORT)] * 2,
            *[(columns[at][2], name, cells[other][at], REFUTE)] * 2,
            (columns[at][2], unlisted, cells[name][at], NEUTRAL),
            (absent[2], name, next(numbers), NEUTRAL),
        ]
    )
    evidence = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return Pair(sentence(wording.format(s=subject, n=number)), evidence, label)


def json_object(stock: Stock) -> Pair:
    name, keys = stock.company(), stock.sample(list(_FLAGS), 3)
    flags = {key: stock.choice([True, False, None]) for key in keys}
    asked = stock.choice([*keys, *keys, stock.choice(list(_FLAGS))])
    content = {"name": name} | (
        {stock.of("features|details"): flags} if stock.random() < 0.5 else flags
    )
    label = {True: SUPPORT, False: REFUTE, None: NEUTRAL}[flags.get(asked)]
    subject = name if stock.random() < 0.6 else stock.of("the business|the place|the shop")
    return Pair(sentence(f"{subject} {_FLAGS[asked]}"), json.dumps(content), label)
