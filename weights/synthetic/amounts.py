"""Units, dates, arithmetic, and figures that are about something else."""

from precofact.language.values.dates import Date
from precofact.language.values.statuses import find_telling_values
from weights.synthetic.spellings import SPELLINGS, another
from weights.synthetic.stock import NEUTRAL, REFUTE, SUPPORT, Pair, Stock, sentence

# A kind of value, what may have one, and ways to say so.
_FACTS = [
    (
        "length",
        "canal|pier|runway|pipeline|causeway",
        "{s} <is {v} long|runs for {v}|measures {v}>",
    ),
    ("length", "tower|mast|cliff|chimney", "{s} <is {v} high|stands {v} tall|has a height of {v}>"),
    ("mass", "bell|statue|sample|meteorite|crate", "{s} <weighs|has a mass of|comes in at> {v}"),
    ("duration", "course|voyage|ceremony|warranty|siege", "{s} <lasted|went on for|took> {v}"),
    ("volume", "tank|barrel|boiler|flask", "{s} <holds|has a capacity of|can take> {v}"),
    (
        "count",
        "festival|exhibition|rally|fair",
        "{s} <drew {v} visitors|was attended by {v} people>",
    ),
    ("count", "factory|hospital|port|college", "{s} <has {v} staff|employs {v} people>"),
    ("count", "archive|gallery|collection", "{s} <holds|contains|owns> {v} <items|pieces>"),
    ("money", "arena|painting|bypass|merger|ferry", "{s} <cost {v}|had a price of {v}>"),
    ("money", "appeal|auction|fund|concert", "{s} <raised|brought in|took> {v}"),
    ("date", "theatre|airport|line|reservoir", "{s} <opened|was opened|first opened> {v}"),
    ("date", "accord|charter|pact|agreement", "{s} was <signed|concluded> {v}"),
    ("date", "mill|colliery|branch|barracks", "{s} <closed|was shut|closed down> {v}"),
    ("date", "club|society|orchestra|academy", "{s} was <founded|set up|established> {v}"),
    ("clock", "match|lecture|service|market", "{s} <starts|begins|gets under way> at {v}"),
    ("temperature", "station|summit|depot", "{s} <recorded|registered|had a reading of> {v}"),
]
_TRAITS = [
    "{s} <is|works as> <a pharmacist|an architect|a cellist|a judge|a welder|a nurse|a vet>",
    "{s} <lives in|grew up in|was born in|studied in> {place}",
    "{s} <was born|died|retired|graduated> in {year}",
    "{s} <plays for|works for|founded|chairs> {company}",
    "{s} is married to {person}",
]
_MEASURES = "output|enrolment|attendance|the workforce|the herd|circulation|demand|the backlog"
_RATES = "inflation|turnout|the failure rate|approval|the vacancy rate|market share"
_GROUPS = "residents|patients|members|pupils|respondents|nurses|delegates|tenants"
_DEEDS = "supported the change|passed the test|recovered|opposed the fee|completed the survey"


def _subjects(stock: Stock, things: str) -> tuple[str, str]:
    thing = stock.of(things)
    other = thing if stock.random() < 0.6 else stock.of(things)
    return f"the {stock.surname()} {thing}", f"the {stock.place()} {other}"


def restated(stock: Stock) -> Pair:
    kind, things, wording = stock.choice(_FACTS)
    same = stock.random() < 0.55
    claimed, found = SPELLINGS[kind](stock, same)
    subject = _subjects(stock, things)[0] if stock.random() < 0.5 else f"the {stock.of(things)}"
    claim, evidence = (sentence(stock.fill(wording, s=subject, v=v)) for v in (claimed, found))
    return Pair(claim, evidence, SUPPORT if same else REFUTE)


def in_real_sentence(stock: Stock) -> Pair:
    """A real sentence, with one of its values spelt in two ways."""
    while True:
        text = stock.choice(stock.with_a_value)
        value = stock.choice(find_telling_values(text))
        before, after = text[: value.start], text[value.end :]
        if value.bound or not before:
            continue
        if isinstance(value, Date) or value.year:
            kind, dated = "date", before.endswith((" on ", " in "))
            before = before[:-3] if dated else ""
        else:
            kind = {"$": "money", "£": "money", "minute": "duration", "year": "duration"}.get(
                value.unit or "", "count" if value.stated.low > 40 and not value.unit else ""
            )
        if kind and before:
            same = stock.random() < 0.5
            claimed, found = SPELLINGS[kind](stock, same)
            return Pair(
                before + claimed + after, before + found + after, SUPPORT if same else REFUTE
            )


def other_subject(stock: Stock) -> Pair:
    """What holds of one thing says nothing of another, nor of another fact of the same one."""
    if stock.random() < 0.35:
        wording, (ours, theirs) = stock.choice(_TRAITS), (stock.person(), stock.person())
        if stock.random() < 0.3 and "{person}" not in wording and "year" not in wording:
            ours, theirs = (f"the head of {stock.company()}" for _ in range(2))
        fields = {"place": stock.place, "company": stock.company, "person": stock.person}
        claim, evidence = (
            stock.fill(
                wording, s=s, year=stock.randint(1920, 2015), **{k: f() for k, f in fields.items()}
            )
            for s in (ours, theirs)
        )
        return Pair(sentence(claim), sentence(evidence), NEUTRAL)
    kind, things, wording = stock.choice(_FACTS)
    ours, theirs = _subjects(stock, things)
    claimed, found = SPELLINGS[kind](stock, stock.random() < 0.3)
    claim = sentence(stock.fill(wording, s=ours, v=claimed))
    elsewhere = sentence(stock.fill(wording, s=theirs, v=found))
    way = stock.random()
    if way < 0.4:
        return Pair(claim, elsewhere, NEUTRAL)
    if way < 0.55:
        other = stock.choice([fact for fact in _FACTS if fact[0] != kind])
        said = stock.fill(other[2], s=ours, v=SPELLINGS[other[0]](stock, True)[1])
        return Pair(claim, f"{sentence(said)} {elsewhere}", NEUTRAL)
    if way < 0.7:
        first, second = stock.sample(range(1995, 2025), 2)
        measure, moves = stock.of(_MEASURES), "<rose|fell|grew|shrank|was {n:,}|reached {n:,}>"
        claim, evidence = (
            stock.fill(f"{measure} {moves} in {year}", n=stock.randint(11, 95) * 100)
            for year in (first, second)
        )
        return Pair(sentence(claim), sentence(evidence), NEUTRAL)
    # Both are there, and the other one has the figure that would change the verdict.
    same = stock.random() < 0.5
    claimed, found = SPELLINGS[kind](stock, same)
    rival = SPELLINGS[kind](stock, False)[1] if same else claimed
    both = [stock.fill(wording, s=ours, v=found), stock.fill(wording, s=theirs, v=rival)]
    stock.shuffle(both)
    evidence = stock.choice([" ".join(map(sentence, both)), sentence(", while ".join(both))])
    return Pair(
        sentence(stock.fill(wording, s=ours, v=claimed)), evidence, SUPPORT if same else REFUTE
    )


def _growth(stock: Stock, true: bool) -> tuple[str, str]:
    factors = {"doubled": 2, "tripled": 3, "halved": 0.5, "quadrupled": 4, "rose": 1.3, "fell": 0.7}
    verb = stock.choice(list(factors))
    factor = (
        factors[verb]
        if true
        else stock.choice([1.1, 0.8] if verb.endswith("led") else [1 / factors[verb]])
    )
    if not true and verb == "halved":
        factor = stock.choice([2, 0.9])
    start, measure = (
        stock.choice([2, 4, 6, 10, 12, 30]) * 10 ** stock.randint(1, 3),
        stock.of(_MEASURES),
    )
    wording = "{m} <went|moved|changed> from {a:,} <in {y} |>to {b:,}"
    evidence = stock.fill(
        wording, m=measure, a=start, b=round(start * factor), y=stock.randint(1990, 2018)
    )
    return f"{measure} {verb}", evidence


def _by_or_to(stock: Stock, true: bool) -> tuple[str, str]:
    rate, verb = stock.of(_RATES), stock.of("rose|fell|dropped|climbed")
    step, level = stock.randint(2, 9), stock.randint(12, 60)
    wording = "{r} {v} <by {s}% to {l}%|to {l}%, a change of {s}%|by {s}%, leaving it at {l}%>"
    word, right, wrong = stock.choice([("to", level, step), ("by", step, level)])
    claim = f"{rate} {verb} {word} {right if true else wrong}%"
    return claim, stock.fill(wording, r=rate, v=verb, s=step, l=level)


def _share(stock: Stock, true: bool) -> tuple[str, str]:
    group, deed = stock.of(_GROUPS), stock.of(_DEEDS)
    high, low = (
        f"{stock.randint(58, 94)}% of",
        f"{stock.of('|only |just ')}{stock.randint(4, 42)}% of",
    )
    some = stock.of(
        "all but three of the|nearly all of the|all except one of the|some, but not all,"
    )
    claimed, right, wrong = stock.choice(
        [
            (stock.of("most|a majority of|most of the"), high, low),
            (stock.of("a minority of|fewer than half of"), low, high),
            (stock.of("all|all of the|all the"), stock.of("every one of the|100% of"), some),
            (stock.of("no|none of the"), stock.of("not one of the|0% of"), low),
            ("some", low, "none of the"),
        ]
    )
    return f"{claimed} {group} {deed}", f"{right if true else wrong} {group} {deed}"


def _total(stock: Stock, true: bool) -> tuple[str, str]:
    first, second = stock.randint(2, 9), stock.randint(2, 9)
    scale = stock.choice([1, 10])
    total = (first + second) * scale
    whole, one, other = stock.of(
        "people/adults/children|animals/sheep/goats|medals/gold medals/silver medals"
    ).split("/")
    subject = stock.company()
    claim = f"{subject} counted {total if true else another(stock, total)} {whole} in all"
    return (
        claim,
        f"{subject} counted {first * scale} {one} and {second * scale} {other}, and no others",
    )


def _comparison(stock: Stock, true: bool) -> tuple[str, str]:
    one, other, small = stock.place(), stock.place(), stock.randint(12, 90) * 100
    figures = [small * stock.randint(2, 4), small]
    word, thing = stock.of("more|fewer"), stock.of("homes|students|cars|voters")
    first, second = figures if (word == "more") == true else figures[::-1]
    return (
        f"{one} has {word} {thing} than {other}",
        f"{one} has {first:,} {thing} and {other} has {second:,}",
    )


def arithmetic(stock: Stock) -> Pair:
    make = stock.choice([_growth, _growth, _by_or_to, _share, _share, _total, _comparison])
    true = stock.random() < 0.5
    claim, evidence = make(stock, true)
    return Pair(sentence(claim), sentence(evidence), SUPPORT if true else REFUTE)
