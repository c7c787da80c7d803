"""Tells a question from a sentence with a question word dropped into the middle of a phrase."""

import re

from precofact.language.terms import STOP_WORDS
from precofact.schema.verdicts import Kind

_AUXILIARY = re.compile(r"is|are|was|were|be|been|has|have|had|will|would|can|could|did|does|do")
_VERB_LIKE = re.compile(r"\w{3,}(?:ed|ing)|won|lost|beat|made|built|wrote|sold|bought|took|than")
_ARTICLE = re.compile(r"\b(?:the|an?) $", re.IGNORECASE)
_OPENS_CLAUSE = re.compile(r"^\W*$|[,;:] $")
_CONTINUES_PHRASE = ("of", "that", "which", "who", "s")
_PERSON = re.compile(r"[A-ZÀ-Þ][^\W\dA-Z]+(?: (?:de|van|von|[A-ZÀ-Þ](?:\.|[^\W\d]+))){1,3}")
_STUMBLES = re.compile(r"\byou\b|\b(?:did|does)\b.*\b(?:been|be)\b|\b(\w+) \1\b", re.IGNORECASE)


def reads_well(generated: str) -> bool:
    return not _STUMBLES.search(generated)


def fluent_cloze(before: str, part: str, after: str, kind: Kind) -> str | None:
    """The sentence with a question word for `part`. None if that is not a whole phrase."""
    if re.search(r"[^\s(\"“]$", before) or re.match(r"[-/'’]|\.\w", after):
        return None  # the 10 of "5/10"
    bare, articles = _ARTICLE.subn("", before)
    last = "".join(re.findall(r"(\w+) $", bare)).lower()
    following = "".join(re.findall(r"^ (\w+)", after))
    noun_follows = bool(following) and not (
        following.lower() in STOP_WORDS or _VERB_LIKE.fullmatch(following)
    )
    if kind == "why":
        return f"{before}why{after}"
    if kind == "how many":
        if articles or re.search(r"\d (?:to|and) $", before) or re.match(r" (?:to|and) \d", after):
            return None
        if re.search(r"%|per ?cent", part):
            return f"{before}what percentage{after}"
        return before + ("how much" if re.search(r"[$£€₹]", part) else "how many") + after
    if kind in ("when", "where"):
        if noun_follows and last and not _OPENS_CLAUSE.search(bare[: -len(last) - 1]):
            return f"{bare}which{after}" if articles else None  # "in the 2008 final"
        if not bare[: -len(last) - 1].strip() and last:  # "In 1991, she left" → "She left when"
            return f"{after.strip(' ,.!?')} {kind}"
        asked, prepositions = re.subn(r"\b(?:in|on|at) $", "", bare, flags=re.IGNORECASE)
        return asked + kind + after if prepositions or not articles else None

    subject = bool(_OPENS_CLAUSE.search(bare))
    begins = subject or articles or last in STOP_WORDS or _VERB_LIKE.fullmatch(last)
    if not begins or following in _CONTINUES_PHRASE or following[:1].isdigit():
        return None
    if subject and following in STOP_WORDS and not _AUXILIARY.fullmatch(following):
        return None  # the part took its verb with it, or is half of the subject
    if noun_follows and (articles or not subject):
        return f"{bare}which{after}" if kind == "who" and following.islower() else None
    if kind == "what":
        predicate = not articles and (_AUXILIARY.fullmatch(last) or last in ("and", "or", "not"))
        takes_object = part.endswith("ing") or re.match(r" (?:[A-Z$£€₹]|an? |the )", after)
        return None if (predicate and following) or takes_object else f"{bare}what{after}"
    if articles:
        return f"{bare}what{after}"
    return bare + ("who" if _PERSON.fullmatch(part) else "who or what") + after
