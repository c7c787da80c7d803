"""Real claims, as somebody else's words or joined to one another."""

from precofact.language.terms import STOP_WORDS
from weights.synthetic.stock import NEUTRAL, REFUTE, SUPPORT, Pair, Stock, detokenised, sentence

_HEARSAY = (
    "<A viral video claims|Posts online say|A blog alleged|An advert asserts|Some people believe"
    "|A chain message says|There are rumours|An anonymous tip suggested|A leaflet claims> that {p}."
)
_DENIAL = (
    "<That is untrue|This is not true|The claim is false|It is a hoax|The story was made up"
    "|Records show otherwise|Experts say that is wrong|But it is a myth|This has been debunked"
    "|Not so, officials said|The report was mistaken and has been withdrawn>."
)
_CONFIRMATION = (
    "<That is true|This is correct|Official records confirm it|We checked, and it is accurate"
    "|An inquiry has since confirmed this|The claim turned out to be right>."
)
_OPEN = (
    "<Nobody has checked this|It could not be verified|No source was given|An inquiry is pending"
    "|It has been shared widely|Officials declined to comment>."
)
_FRAMES = {
    SUPPORT: [
        f"{_HEARSAY} {_CONFIRMATION}",
        "<Records show|The audit found|Officials confirmed|Researchers established> that {p}.",
        "<According to the official report|As the register shows|Despite earlier doubts>, {p}.",
        "Some <doubted|denied> that {p}. <They were wrong|But it is true>.",
    ],
    NEUTRAL: [
        _HEARSAY,
        f"{_HEARSAY} {_OPEN}",
        "<It is unclear|Nobody knows|A study will test|Readers have asked> whether {p}.",
    ],
    REFUTE: [
        f"{_HEARSAY} {_DENIAL}",
        f"{_HEARSAY} {_DENIAL}",
        '"{P}," <the post reads|the headline said|one user wrote>. ' + _DENIAL,
        "<It is not true|It is a myth|A site falsely reported|It was wrongly claimed> that {p}.",
        "<Claims|Reports|Rumours> that {p} are <false|wrong|fabricated>.",
    ],
}
_EXTRAS = (
    "<, which led to a lawsuit|, according to a leaked memo|, setting a national record"
    "|, after a dispute with {person}| thanks to a grant from {company}"
    "|, despite protests in {place}"
    "|, and later became a bestseller|, which surprised {person}>"
)


def _clause(statement: str) -> str:
    first = statement.split()[0].lower()
    text = statement.rstrip(" .")
    return text[0].lower() + text[1:] if first in STOP_WORDS else text


def attributed(stock: Stock) -> Pair:
    statement, label = stock.choice(stock.statements), stock.choice(list(_FRAMES))
    fields = {"p": _clause(statement), "P": statement.rstrip(" .")}
    return Pair(sentence(statement), stock.fill(stock.choice(_FRAMES[label]), **fields), label)


def half_supported(stock: Stock) -> Pair:
    """A claim is as good as its worst part."""
    first = stock.choice([record for record in stock.short if record.label == SUPPORT])
    claim, evidence = detokenised(first.claim).rstrip(" ."), detokenised(first.documents[0])
    if stock.random() < 0.35:
        fields = {"person": stock.person(), "company": stock.company(), "place": stock.place()}
        return Pair(sentence(claim + stock.fill(_EXTRAS, **fields)), evidence, NEUTRAL)
    second = stock.choice(stock.short)
    assert second.label
    parts = stock.sample([claim, detokenised(second.claim).rstrip(" .")], 2)
    texts = stock.sample([evidence, detokenised(second.documents[0])], 2)
    return Pair(sentence(f"{parts[0]}, and {_clause(parts[1])}"), " ".join(texts), second.label)
