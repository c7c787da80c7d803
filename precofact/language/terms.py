"""The words that matching looks at."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but
    by can could did do does doing down during each for from had has have having he her here hers
    him his how i if in into is it its itself me my no nor not of off on once only or other our
    out over own s same she should so some such t than that the their them then there these they
    this those through to too under until up very was we were what when where which while who whom
    whose why will with would you your""".split()  # noqa: SIM905 - one a line would fill a page
)

_SHORT_CHARACTERS = 400
_LINK = re.compile(r"https?://\S+")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+")


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    return Stemmer.Stemmer("english", 0).stemWord(word.replace(",", ""))  # not safe to share


def terms(text: str) -> list[str]:
    """Stems of the content words, without case or accents."""
    return list(_short_terms(text)) if len(text) <= _SHORT_CHARACTERS else _terms(text)


@lru_cache(maxsize=20_000)
def _short_terms(text: str) -> tuple[str, ...]:
    """The claims of one text meet the same statements and labels again and again."""
    return tuple(_terms(text))


def _terms(text: str) -> list[str]:
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", _LINK.sub(" ", text))).lower()
    return [_stem(word) for word in _WORD.findall(plain) if word not in STOP_WORDS]
