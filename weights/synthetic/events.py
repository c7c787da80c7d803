"""Things done, not done or only talked of; who did them; and lists with one item too many."""

from weights.synthetic.stock import NEUTRAL, REFUTE, SUPPORT, Pair, Stock, sentence

# To do, did, doing, and the same in other words.
_DEEDS = [
    deed.split("/")
    for deed in (
        "sell the site/sold the site/selling the site/found a buyer for the site",
        "raise prices/raised prices/raising prices/began to charge more",
        "cut 40 jobs/cut 40 jobs/cutting 40 jobs/laid off 40 workers",
        "leave the board/left the board/leaving the board/stepped down as a director",
        "forge the permits/forged the permits/forging the permits/faked the permits",
        "bribe an official/bribed an official/bribing an official/paid off an official",
        "cancel the order/cancelled the order/cancelling the order/called the order off",
        "repay the loan/repaid the loan/repaying the loan/cleared the debt",
        "win the contract/won the contract/winning the contract/was awarded the contract",
        "leak the report/leaked the report/leaking the report/slipped the report to the press",
        "reopen the quarry/reopened the quarry/reopening the quarry/resumed work at the quarry",
        "sign the letter/signed the letter/signing the letter/put a name to the letter",
    )
]
_TELLINGS = {
    SUPPORT: "{s} <managed to {do}|finally {did}|{same}|{same}|{same} last week|owned up to {doing}"
    "|was criticised for {doing}|apologised for {doing}|regrets {doing}|ended up {doing}"
    "|did not fail to {do}|had long planned to {do}, and did so on Friday>",
    NEUTRAL: "{s} <plans to {do}|may {do}|might {do} next year|is thinking of {doing}|hopes to {do}"
    "|is accused of {doing}|is suspected of {doing}|was urged to {do}|threatened to {do}"
    "|is under investigation for {doing}|allegedly {did}|is rumoured to be {doing}"
    "|will decide soon whether to {do}|was asked about {doing}|faces charges of {doing}>",
    REFUTE: "{s} <did not {do}|never {did}|failed to {do}|refused to {do}|decided against {doing}"
    "|was stopped from {doing}|was cleared of {doing}|nearly {did}, but backed out"
    "|has yet to {do}|was expected to {do}. That never happened|was unable to {do}>",
}
_RELATIONS = "acquired|sued|defeated|hired|funded|replaced|fined|audited|outbid|supplied"
_FEATURES = (
    "a sauna|a rooftop bar|a library|a playground|wheelchair access|a bakery|solar panels|a chapel"
    "|a bike shed|a laundry|an observatory|a tennis court|a lecture hall|air conditioning"
)
_LIFE = [
    "<joined|left|took over> {company} in {year}",
    "<settled in|emigrated to|returned to> {place} in {year}",
    "<received|was given> the {name} Medal in {year}",
    "published a first novel in {year}",
    "was elected to the senate in {year}",
]


def _actor(stock: Stock) -> str:
    roles = "the minister|the owner|the contractor|the union|the landlord|the trust"
    return stock.choice([stock.person(), stock.company(), stock.of(roles)])


def hedged(stock: Stock) -> Pair:
    do, did, doing, same = stock.choice(_DEEDS)
    subject, label = _actor(stock), stock.choice([SUPPORT, NEUTRAL, NEUTRAL, REFUTE])
    evidence = stock.fill(_TELLINGS[label], s=subject, do=do, did=did, doing=doing, same=same)
    if label != NEUTRAL and stock.random() < 0.3:
        label = REFUTE if label == SUPPORT else SUPPORT
        return Pair(sentence(f"{subject} did not {do}"), sentence(evidence), label)
    return Pair(sentence(f"{subject} {did}"), sentence(evidence), label)


def roles(stock: Stock) -> Pair:
    one, other, verb = stock.company(), stock.company(), stock.of(_RELATIONS)
    wording = "<{a} {v} {b}|{b} was {v} by {a}>"
    same = stock.random() < 0.5
    claim = stock.fill(wording, a=one, b=other, v=verb)
    evidence = stock.fill(
        wording, v=verb, **dict(zip("ab" if same else "ba", (one, other), strict=True))
    )
    return Pair(sentence(claim), sentence(evidence), SUPPORT if same else REFUTE)


def pronouns(stock: Stock) -> Pair:
    """The deciding sentence says only "she" or "he", who may be somebody else."""
    ours, year, label = (
        stock.person(),
        stock.randint(1950, 2020),
        stock.choice([SUPPORT, NEUTRAL, REFUTE]),
    )
    event = stock.fill(
        stock.choice(_LIFE),
        company=stock.company(),
        place=stock.place(),
        name=stock.surname(),
        year="{}",
    )
    calling = "{s} <is|was> <a chemist|a sculptor|an engineer|a historian|a singer> from {place}."
    meant = stock.person() if label == NEUTRAL else ours
    sentences = [stock.fill(calling, s=meant, place=stock.place())]
    if stock.random() < 0.4:
        rival = ours if label == NEUTRAL else stock.person()
        sentences.insert(0, stock.fill(calling, s=rival, place=stock.place()))
    when = year + stock.choice([-7, 4]) * (label == REFUTE or (label == NEUTRAL and year % 2))
    sentences.append(sentence(f"{stock.of('she|he')} {event.format(when)}"))
    return Pair(sentence(f"{ours} {event.format(year)}"), " ".join(sentences), label)


def listed(stock: Stock) -> Pair:
    features = stock.sample(_FEATURES.split("|"), 4)
    subject = f"the {stock.surname()} {stock.of('campus|resort|centre|estate|hostel')}"
    label, count = stock.choice([SUPPORT, NEUTRAL, NEUTRAL, REFUTE]), stock.randint(1, 2)
    present, doubtful = features[:count], features[3]

    def having(items: list[str]) -> str:
        items = stock.sample(items, len(items))
        listing = " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
        return sentence(f"{subject} {stock.of('has|offers|comes with')} {listing}")

    evidence = having(present + features[2:3] * stock.randint(0, 1))
    if label != NEUTRAL:
        more = (
            "It <also has|provides> {f} <too|as well>."
            if label == SUPPORT
            else "It <lacks|does not have> {f}."
        )
        evidence += " " + stock.fill(more, f=doubtful)
    return Pair(having([*present, doubtful]), evidence, label)
