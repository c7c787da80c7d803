"""Sentences that a reporter might write from a table, each with a twin, marked up as written rows.

The tables are seeded accounts, and real ones from the ICDAR 2013 table competition.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from precofact.language.tables import CellStatement
from precofact.schema.records import Row
from weights.synthetic.stock import Stock, capitalised

_ACCOUNTS = {
    "Net sales by segment": "Asia Pacific|North America|Nordics|Latin America|Iberia|Middle East",
    "Revenue by product line": "Tablets|Cloud|Beverages|Trucks|Licensing|Footwear|Pet food",
    "Statements of operations": "Net income|Total revenue|Operating income|Marketing expenses",
    "Cash flow statement": "Dividends paid|Capital expenditure|Share repurchases|Interest paid",
}
_NAMES = {
    "Net income": "profit|net earnings",
    "Total revenue": "turnover|revenue|sales",
    "Marketing expenses": "spending on marketing",
    "Dividends paid": "the payout to shareholders",
    "Share repurchases": "buybacks",
}
_PERIODS = [
    ("Three Months Ended, June 30, {y}", "the second quarter of {y}|the June {y} quarter"),
    ("Year ended December 31, {y}", "{y}|the full year {y}|fiscal {y}"),
    ("January-June {y}", "the first half of {y}|the six months to June {y}"),
    ("{y}", "{y}"),
]
_LEVEL = "came to|reached|totalled|brought in|stood at|was worth|accounted for|contributed|hit"
_MOVED = {
    True: "rose|climbed|grew|edged up|jumped|improved",
    False: "fell|slipped|slumped|dropped|eased|shrank",
}
_EARLIER = "<a year earlier|a year before|the year before|in the same period of {y}>"


def accounts(stock: Stock) -> Row:
    caption, year = stock.choice(list(_ACCOUNTS)), stock.randint(2009, 2025)
    rows, (column, periods) = stock.sample(_ACCOUNTS[caption].split("|"), 4), stock.choice(_PERIODS)
    sign, company = stock.of("$|€|£|CHF "), stock.company()
    now = {row: stock.randint(1_200, 60_000) for row in rows}
    then = {
        row: round(now[row] * (1 + stock.choice([-1, 1]) * stock.uniform(0.03, 0.3)))
        for row in rows
    }
    cells = [
        str(CellStatement((caption, row, column.format(y=y)), f"{sign}{figures[row]:,} million"))
        for row in rows[:3]
        for y, figures in ((year, now), (year - 1, then))
    ]

    def money(amount: float, scale: str = "billion") -> str:
        return f"{sign}{amount / 1000:.1f} {scale}"

    row, other, third, absent = rows
    name, period = stock.of(_NAMES.get(row, row)), stock.of(periods).format(y=year)
    rose, change = now[row] > then[row], round(100 * abs(now[row] / then[row] - 1))
    wrong = stock.choice(
        [money(then[row]), money(now[other]), money(now[row] * 1.07), money(now[row], "million")]
    )
    fields = {
        "name": stock.choice([name, name, f"{company}'s {name}", f"its {name}"]),
        "when": stock.choice(["", "", f" in {period}", " over the period"]),
        "level": stock.of(_LEVEL),
        "moved": stock.of(_MOVED[rose]),
        "opposite": stock.of(_MOVED[not rose]),
        "now": money(now[row]),
        "then": money(then[row]),
        "wrong": wrong,
        "change": f"{change}%",
        "off": f"{change + stock.choice([2, 4, 9, 15])}%",
        "up": "up" if rose else "down",
        "down": "down" if rose else "up",
        "more": "more" if rose else "less",
        "other": other,
        "both": money(now[row] + now[other]),
        "not_both": money((now[row] + now[other]) * 1.12),
        "larger": "bigger" if now[row] > now[other] else "smaller",
        "smaller": "smaller" if now[row] > now[other] else "bigger",
        "earlier": stock.fill(_EARLIER, y=year - 1),
        "invented": stock.fill(
            f"<, thanks to a new plant in {stock.place()}|, a record|, despite a strike>"
        ),
        "absent": f"{absent} {stock.of(_LEVEL)} {money(now[absent])}",
        "third": f"{third} {stock.of(_LEVEL)} {money(now[third])}",
    }
    said = stock.choice(
        [
            *["{name} {level} ⟦{now}¦{wrong}⟧{when}."] * 3,
            "{name} {moved} to ⟦{now}¦{wrong}⟧{when}.",
            "{name} ⟦{moved}¦{opposite}⟧ to {now}{when}.",
            "{name} ⟦{moved}¦{opposite}⟧ <compared with|from> {earlier}.",
            "{name} ⟦{moved}¦{opposite}⟧ <by |>{change}{when}.",
            "{name} {moved} <by |>⟦{change}¦{off}⟧< to {now}|>{when}.",
            "{name} {level} {now}{when}, ⟦{up}¦{down}⟧ from {then} {earlier}.",
            "{name} {level} {now}. That was ⟦{change}¦{off}⟧ {more} than {earlier}.",
            "{name} and {other} together {level} ⟦{both}¦{not_both}⟧.",
            "{name} was ⟦{larger}¦{smaller}⟧ than {other}{when}.",
            "{name} {level} {now}{when}⟦¦+{invented}⟧.",
            "⟦{third}¦+{absent}⟧{when}.",
        ]
    )
    opening = stock.of("# {} in {}\n\n|{} has reported on {}. |## {}: {}\n\n").format(
        company, period
    )
    text = opening + capitalised(stock.fill(said, **fields))
    return {"prompt": "", "evidence": ["\n".join(cells)], "text": text}


def real_tables(stock: Stock, truth: Path, left_out: set[str], count: int) -> Iterator[Row]:
    """The twin has the figure of another row or column."""
    pages = defaultdict(list)
    for cell in map(json.loads, truth.read_bytes().splitlines()):
        if cell["file"] not in left_out and len(cell["row"]) + len("".join(cell["column"])) < 70:
            pages[cell["file"], cell["page"]].append(cell | {"column": ", ".join(cell["column"])})
    tables = [cells for cells in pages.values() if len(cells) > 5]
    while count:
        cells = stock.choice(tables)
        own = stock.choice(cells)
        beside = [c for c in cells if (c["row"] == own["row"]) != (c["column"] == own["column"])]
        if not (others := [cell["value"] for cell in beside if cell["value"] != own["value"]]):
            continue
        said = stock.fill(
            "<For {row}, {column} came to {value}|{row} had {value} under {column}"
            "|In {row} the figure for {column} was {value}|{column} stood at {value} for {row}>.",
            row=own["row"].replace(" | ", ", "),
            column=own["column"].lower(),
            value=f"⟦{own['value']}¦{stock.choice(others)}⟧",
        )
        lines = (str(CellStatement((c["row"], c["column"]), c["value"])) for c in [own, *beside])
        yield {"prompt": "", "evidence": ["\n".join(sorted(lines))], "text": capitalised(said)}
        count -= 1
