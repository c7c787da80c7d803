"""Gives a claim that starts with a pronoun the subject of the claim before it."""

import re

from precofact.language.grammar import first_verb, subject_of

_PRONOUN = re.compile(r"(?:(?P<bare>it|he|she|they)|its|his|her|their)(?= )", re.IGNORECASE)
_EMPTY_IT = re.compile(
    r"it (?:\w+ ){0,2}(?:important|\w*possible|\w*clear|\w*likely|worth|best|necessary|essential"
    r"|true|recommended|advisable|seems|appears|takes?|\w+ (?:that|whether))\b",
    re.IGNORECASE,
)
_NOBODY = re.compile(r"(?:it|he|she|they|i|we|you|there|this|that|these|those)\b", re.IGNORECASE)
_FULL_NAME = re.compile(r"(?!The )[A-ZÀ-Þ][\w.'’-]*(?: (?:de|van|von|[A-ZÀ-Þ][\w.'’-]*))+")
_OF_A_PERSON = re.compile(r"\b(?:he|she|his|her|said|says|told)\b", re.IGNORECASE)
_THING_AS_OBJECT = re.compile(r"(?: \w+ed)? (?:the|an?|its|his|her|their|[A-Z]\w+)\b")
_NAME_AS_OBJECT = re.compile(r"(?: \w+ed)?(?: by| with)? [A-Z]")


def resolved(claim: str, previous: str) -> str:
    """Unchanged where the pronoun could as well stand for something else: a wrong guess would
    make a true claim false."""
    pronoun, subject, verb = _PRONOUN.match(claim), subject_of(previous), first_verb(previous)
    if not (pronoun and subject and verb) or _NOBODY.match(subject) or _EMPTY_IT.match(claim):
        return claim
    word, rest = pronoun.group().lower(), previous[verb.end() :]
    rest = rest.removeprefix(" not")
    same_thing = verb.group() in ("is", "are", "was", "were")
    plural = bool(re.search(r"\b[a-z]\w+[^su]s$| and ", subject)) or verb.group() in ("are", "were")
    if word in ("he", "she", "his", "her"):
        fits = bool(_FULL_NAME.fullmatch(subject)) and not _NAME_AS_OBJECT.match(rest)
    else:
        fits = plural == (word in ("they", "their")) and not _OF_A_PERSON.search(previous)
        fits &= same_thing or not _THING_AS_OBJECT.match(rest)
    if not fits:
        return claim
    return subject + ("" if pronoun["bare"] else "'s") + claim[pronoun.end() :]
