"""Tells what asserts nothing, and takes the framing off what does."""

import re

from precofact.language.grammar import first_verb
from precofact.schema.checked import SkipReason

_SOURCE = r"(?:passage|source|document|doc|context|reference|ref)s?"
_NUMBERS = r"\d{1,3}(?:(?:, ?| and |, and | & |[-–])\d{1,3}){0,20}"
_SOURCES = (
    r"(?:(?:the|these|this|your) )?"
    r"(?:(?:provided|given|retrieved|above|available|structured) ){0,2}"
    rf"(?:{_SOURCE}|information|text|article|data|excerpts?)(?: {_NUMBERS})?"
    r"(?: (?:provided|given|above|in JSON format|in (?:the )?passages?))*"
)
_NUMBERED_SOURCE = re.compile(
    rf"\b{_SOURCE} {_NUMBERS}(?=:| (?:also )?(?:say|state|mention|discuss|describe|provide|explain"
    r"|highlight|suggest|note|list))|(?<=\bin )passages? \d+",
    re.IGNORECASE,
)
_GREETING = r"hello|hi|hey|sure|certainly|of course|absolutely|okay|ok|well|sorry|I['’]m sorry"
_FRAMING = re.compile(
    rf"(?:(?:based on|according to|as (?:stated|mentioned) in|from) {_SOURCES},"
    rf"|{_SOURCES} (?:also )?(?:states?|says?|mentions?|notes?|explains?|suggests?) that"
    rf"|(?:{_GREETING}|overall|however|additionally|also|moreover|furthermore|therefore|finally"
    r"|unfortunately|in (?:summary|conclusion|addition|short)|on the other hand),(?: but)?"
    r"|(?:please |it['’]s important to |it is important to )?note that"
    r"|(?:the answer is|answer:|a:|summary:|note:|step \d+:))\s+",
    re.IGNORECASE,
)
_PLEASANTRY = re.compile(
    rf"(?:(?:{_GREETING}|dear|good (?:morning|afternoon|evening))"
    r"(?: there| thing|(?-i: [A-Z]\w+){1,2})?"
    r"|(?:that(?: is|['’]s) an? |what an? )?(?:great|good|excellent|interesting) question"
    r"|(?:many )?thank(?:s| you)(?: (?:so|very) much)?(?: again| for [^,\d]{1,50})?"
    r"|you(?: are|['’]re) welcome|no problem|good luck|enjoy(?: your \w+)?|have an? \w+ \w+"
    r"|(?:best|kind|warm) (?:regards|wishes)|regards|sincerely|cheers"
    r"|(?:I(?: am|['’]m|['’]d be| would be) )?(?:happy|glad) to (?:help|assist)[^,\d]{0,40}"
    r"|I can help[^,\d]{0,40}|I apologi[sz]e[^,\d]{0,50}|(?:I )?hope (?:this|that|it) [^,\d]{1,50}"
    r"|(?:if you [^,\d]{1,70}, )?(?:please |just )?(?:let (?:me|us) know"
    r"|feel free to (?:ask|reach|let)"
    r"|(?:don['’]t|do not) hesitate)[^\d]{0,80})[\W_]*",
    re.IGNORECASE,
)
_NOT = r"(?: not|n['’]t|not)"
NO_ANSWER = re.compile(
    rf"(?:as an AI[^,]{{0,30}}, )?(?:I(?: do| did| could| can| ca| am| was|['’]m){_NOT} "
    r"(?:know|find|answer|say|tell|determine|provide|see|sure|able|help"
    r"|have (?:\w+ )?(?:information|access))"
    r"|(?:I am |I was |I['’]m |it is )?(?:unable|not possible) "
    r"to (?:answer|find|determine|provide|say)"
    rf"|{_SOURCES} (?:do|does|did){_NOT} (?:\w+ly )?"
    r"(?:say|provide|mention|specify|state|give|contain|include|offer)"
    rf"|there is (?:no|not enough) (?:\w+ )?(?:information|mention)"
    r"|no (?:\w+ )?information (?:is|was) (?:provided|given|available))",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(
    r"(?:here(?: is| are|['’]s)|below (?:is|are)|the following (?:is|are))\b", re.IGNORECASE
)
_ANNOUNCES_ITSELF = re.compile(
    rf"{_ANNOUNCES.pattern}[^:]*\b(?:summary|overview|answer|what I found)\b[^:]*", re.IGNORECASE
)
_POINTS_AHEAD = re.compile(r"\b(?:following|follows?|these|steps|below)\b", re.IGNORECASE)
_REFERENCE = re.compile(r"(?:(?:sources?|references?)?: ?)?<?https?://\S+", re.IGNORECASE)


def unframed(sentence: str) -> int:
    """Where it starts, after any "Based on the passages," or "However,"."""
    start = 0
    while framing := _FRAMING.match(sentence, start):
        start = framing.end()
    return start


def unnumbered(claim: str) -> str:
    """A model reads passages, not their numbers, so "Passage 2 describes" would look new to it."""
    return _NUMBERED_SOURCE.sub("the text", claim)


def is_pleasantry(sentence: str) -> bool:
    parts = re.split(r",? and |, (?=thank)", sentence)
    return bool(_PLEASANTRY.fullmatch(sentence)) or all(map(_PLEASANTRY.fullmatch, parts))


def why_skipped(sentence: str) -> SkipReason | None:
    if sentence.endswith("?"):
        return "question"
    if is_pleasantry(sentence):
        return "pleasantry"
    if NO_ANSWER.match(sentence):
        return "no_answer"
    if _REFERENCE.fullmatch(sentence):
        return "citation"
    return "lead_in" if _ANNOUNCES_ITSELF.fullmatch(sentence.rstrip(":")) else None


def only_announces(lead_in: str) -> bool:
    return bool(
        _ANNOUNCES.match(lead_in) or _POINTS_AHEAD.search(lead_in) or not first_verb(lead_in)
    )


def topic_of(lead_in: str) -> str:
    """What a list's items need of it."""
    if _ANNOUNCES_ITSELF.fullmatch(lead_in.rstrip(":")) or _NUMBERED_SOURCE.match(lead_in):
        return ""
    topic = re.sub(rf"^{_ANNOUNCES.pattern}(?: some| the| a few)?", "", lead_in, flags=re.I)
    return re.sub(r"(?:,[^,]*\bsteps| the following| as follows)?:$", "", topic).strip()
