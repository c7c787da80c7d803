"""Seeded pairs for the kinds of claim that NLI checkpoints get wrong.

Each generator yields one pair. Names, statements and sentences come from the real training sets.
"""

from collections.abc import Callable

from weights.synthetic import amounts, events, reported, tables
from weights.synthetic.stock import Pair, Stock

# How many of every hundred pairs each one makes.
SHARES: dict[Callable[[Stock], Pair], int] = {
    amounts.restated: 17,
    amounts.in_real_sentence: 5,
    amounts.arithmetic: 11,
    amounts.other_subject: 13,
    events.hedged: 11,
    events.roles: 3,
    events.pronouns: 6,
    events.listed: 7,
    reported.attributed: 13,
    reported.half_supported: 5,
    tables.table: 5,
    tables.json_object: 4,
}


def synthetic_pairs(stock: Stock, count: int) -> list[Pair]:
    return [make(stock) for make in stock.choices(list(SHARES), list(SHARES.values()), k=count)]
