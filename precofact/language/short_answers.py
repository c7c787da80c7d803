"""Makes a statement of a short answer and its question: "No." or "1991" asserts nothing alone."""

import re

from precofact.language.grammar import AUXILIARY, DETERMINER, PREPOSITION, first_verb

YES_OR_NO = re.compile(
    r"(?:(?P<yes>yes|true|correct)|no|false|incorrect)(?=\s*(?:[,.!;:–—]|- |$))", re.IGNORECASE
)
TRUE_OR_FALSE = re.compile(r"(?:true or false|is it true that)\W*", re.IGNORECASE)
_INVERTED = re.compile(rf"(?P<verb>{AUXILIARY})(?:n['’]t)? (?P<rest>.+)", re.IGNORECASE)
_OPEN = re.compile(
    rf"(?:(?P<before>{PREPOSITION}) )?(?P<word>who|whom|what|which|when|where|why|how)"
    r"(?: (?:many|much|old|long|far|often|tall|high|deep))?\b ?(?P<rest>.*)",
    re.IGNORECASE,
)
_ASKED_NOUN = re.compile(rf"(?P<noun>(?:\w+ ){{0,3}}?)(?P<rest>(?:{AUXILIARY}) .+)")
_SHORT_SUBJECT = re.compile(
    rf"(?:I|you|we|he|she|it|they|there)\b"
    rf"|(?:(?:{DETERMINER}) (?:[A-Z]\S* )*\S+|(?:[A-Z]\S* )*[A-Z]\S*"
    r"|\S+)(?: of (?:the )?\S+(?: [A-Z]\S*)*)?"
)
_STARTS_PREDICATE = re.compile(
    rf" (?:{DETERMINER}|{PREPOSITION}|\w{{2,}}ed|\w+[ai]ble|open|free|built|born|made|\d\S*)\b"
)
_LINKS = {"when": "in", "where": "in", "why": "because"}
_LINKED = re.compile(rf"(?:{PREPOSITION}|because|due|every|about|around)\b|\d+ ?[ap]\.?m", re.I)
_SHORT_WORDS = 8


def is_short(answer: str) -> bool:
    return len(answer.split()) <= _SHORT_WORDS and not first_verb(answer)


def _in_order(verb: str, rest: str, negated: bool = False, is_open: bool = False) -> str:
    """ "is", "the pool open" → "the pool is open"."""
    short = _SHORT_SUBJECT.match(rest)
    at = short.end() if short else 0
    if verb.lower() in ("is", "are", "was", "were") and not re.match(r"(?:it|there|they)\b", rest):
        predicate = _STARTS_PREDICATE.search(rest, at)
        at = predicate.start() if predicate else len(rest) if is_open else at
    return f"{rest[:at]} {verb.lower()}{' not' * negated}{rest[at:]}"


def as_statement(question: str, answer: str) -> str:
    """With no answer, the question in a statement's order, which has its subject."""
    asked, answer = question.strip(" ?.!"), answer.strip(" .!")
    if verdict := YES_OR_NO.match(answer):
        more = answer[verdict.end() :].lstrip(" ,.;:–—-")
        return f"{_affirmed(asked, negated=not verdict['yes'])} {more}".strip() + "."
    if inverted := _INVERTED.match(asked):
        return f"{_in_order(inverted['verb'], inverted['rest'])}: {answer}."
    if not (opened := _OPEN.match(asked)):
        return f"{asked}: {answer}."
    word, parts = opened["word"].lower(), _ASKED_NOUN.fullmatch(opened["rest"])
    inverted = _INVERTED.match(parts["rest"]) if parts else None
    if not (parts and inverted) or (
        _STARTS_PREDICATE.match(f" {inverted['rest']}")
        and not re.match(rf"(?:{DETERMINER}) ", inverted["rest"])
    ):  # the question word is the subject: "Who built it", "How many people were hurt"
        rest = opened["rest"]
        verb = first_verb(rest) if word in ("what", "which") else None
        return f"{answer} {rest[verb.start() if verb else 0 :]}."
    link = opened["before"] or _LINKS.get(word) or "in" * (parts["noun"].strip() == "year")
    counted = parts["noun"] if word == "how" and parts["noun"].strip() not in answer else ""
    stated = _in_order(inverted["verb"], inverted["rest"], is_open=True)
    words = [stated, "" if _LINKED.match(answer) else link.lower(), answer, counted]
    return " ".join(" ".join(words).split()) + "."


def _affirmed(asked: str, negated: bool) -> str:
    if (framed := TRUE_OR_FALSE.match(asked)) or not (inverted := _INVERTED.match(asked)):
        said = asked[framed.end() if framed else 0 :]
        verb = re.search(rf"\b(?:{AUXILIARY})\b(?! not|n['’]t)", said)
        if not negated:
            return said
        if verb and not verb.group().startswith(("ha", "d")):
            return f"{said[: verb.end()]} not{said[verb.end() :]}"
        return f"It is not true that {said}"
    return _in_order(inverted["verb"], inverted["rest"], negated)
