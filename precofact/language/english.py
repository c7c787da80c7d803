"""Whether a text is in the one language that the models know."""

import re
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

_SAMPLE_CHARACTERS = 2000
# In log odds, by which another language must lead: in all words, and in those but names.
_MARGIN, _MARGIN_A_WORD, _DOUBT = 12.0, 0.5, 4.0
_ENGLISH = ("en", "pcm")  # it takes terse English for Nigerian Pidgin
_WORD = re.compile(r"[^\W\d_]+")
_LINK = re.compile(r"https?://\S+")
# Common in English, and words of no other widely written language.
_TELLING = {"the", "and", "with", "that", "this", "were", "from", "which", "been", "they"}


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE)


def is_english(text: str) -> bool:
    """It gets the benefit of the doubt: a short text, or a list of names, may be anything."""
    words = _WORD.findall(_LINK.sub(" ", text[:_SAMPLE_CHARACTERS]))
    if 25 * sum(word.lower() in _TELLING for word in words) >= len(words):
        return True  # so most runs never load the identifier
    but_names = [word for word in words if not word.istitle()]
    return _lead(words) < _MARGIN + _MARGIN_A_WORD * len(words) or _lead(but_names) < _DOUBT


def _lead(words: list[str]) -> float:
    scores = dict(_identifier().rank(" ".join(words)))
    return max(scores.values()) - max(scores[code] for code in _ENGLISH)
