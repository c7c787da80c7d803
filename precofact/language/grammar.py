"""As much English grammar as it takes to cut a sentence up. In doubt, it is left as it is."""

import re
from collections.abc import Iterator

AUXILIARY = (
    "is|are|was|were|am|has|have|had|will|would|can|could|may|might|must|should|shall|do|does|did"
)
DETERMINER = "the|an?|this|these|those|its|his|her|their|our|your|my|no|any|some|each|every|all"
PREPOSITION = (
    "in|on|at|to|for|from|by|with|within|during|after|before|since|until|near|into|as|than"
)
_SURE_VERB = re.compile(
    rf"(?:{AUXILIARY})(?:n['’]t|not)?|(?:won|can)['’]t|won|lost|beat|made|built|wrote|sold|bought"
    "|took|said|told|went|came|began|became|grew|fell|rose|led|held|met|paid|ran|saw|gave|found"
    "|got|spent|stood|broke|drew|flew|kept|knew|sent|struck|taught|sank|cost|offers|includes"
    "|provides|serves|opens|closes|holds|lies|stands|takes|requires|contains|allows|accepts"
    "|employs|owns|makes|sells|says|weighs|gives|helps|reduces|operates|remains|appears|seems"
)
_OPENS_PHRASE = re.compile(rf"{DETERMINER}|{PREPOSITION}|of|\d.*", re.IGNORECASE)
_OPENS_OBJECT = re.compile(rf"{DETERMINER}|that|[$£€]?\d.*")
_FOLLOWS_VERB = re.compile(rf"{DETERMINER}|{PREPOSITION}|that|up|out|[$£€]?\d.*|[A-Z].*|")
_WORD = re.compile(r"[$£€]?\w+(?:[-'’.,]\w+)*")
_JOINT = re.compile(
    r";\s+(?:(?:and|but|however,)\s+)?|,?\s+(?:and|but)\s+|,\s+(?:while|whereas)\s+"
)
# What follows one of these may fall under it: "If it rains and the river rises", "She said that".
_GOVERNS = re.compile(
    r"\b(?:that|if|unless|who|which|whether|because|when|where|while|although|once|either|between"
    r"|said|says?|claim\w*|den(?:y|ie[sd])|believe\w*|thinks?|according|report\w*|alleg\w*)\b",
    re.IGNORECASE,
)
_SUBJECT_WORDS, _PREDICATE_WORDS = 8, 3


def first_verb(text: str) -> re.Match[str] | None:
    """The first word that looks like a verb with a tense."""
    words = list(_WORD.finditer(text))
    said = ["", *(word.group() for word in words), ""]
    for word, before, after in zip(words, said, said[2:], strict=False):
        if _OPENS_PHRASE.fullmatch(before) and not re.fullmatch(AUXILIARY, word.group()):
            continue
        if _is_verb(word.group(), after) or _agrees(before, word.group()):
            return word
    return None


def _is_verb(word: str, following: str) -> bool:
    if not word.islower() or _OPENS_PHRASE.fullmatch(word):
        return False
    return bool(
        _SURE_VERB.fullmatch(word)
        or (re.fullmatch(r"\w{2,}[^e]ed", word) and _FOLLOWS_VERB.fullmatch(following))
        or (re.fullmatch(r"\w{2,}[^su]s", word) and _OPENS_OBJECT.fullmatch(following))
    )


def _agrees(before: str, word: str) -> bool:
    return before.lower() in ("it", "he", "she") and word.endswith(("s", "ed"))


def subject_of(clause: str) -> str:
    """Empty unless it is short and plain."""
    verb = first_verb(clause)
    subject = clause[: verb.start()] if verb else ""
    subject = re.sub(r"^(?:In|On|At|By|Since|After|Before) [^,]{1,40}, ", "", subject)
    subject = re.sub(r"(?:,[^,]+,)? (?:(?:also|\w+ly) )?$", "", subject)
    is_plain = len(subject.split()) <= _SUBJECT_WORDS and not re.search(r"[,:;\"“(]", subject)
    return subject if is_plain and not _GOVERNS.search(subject) else ""


def split_clauses(sentence: str, always: re.Pattern[str]) -> Iterator[tuple[int, int, str]]:
    """Each fact's span, and the subject that it shares with the fact before, if it has none.

    After a clause that `always` matches, "but" starts another whatever it governs.
    """
    start, shared = 0, ""
    for joint in _JOINT.finditer(sentence):
        left, right = sentence[start : joint.start()], sentence[joint.end() :]
        if left.count("(") > left.count(")") or sum(map(left.count, '"“”')) % 2:
            continue
        verb, next_verb = first_verb(left), first_verb(right)
        if re.search(r";|but", joint.group()) and always.match(left) and next_verb:
            yield start, joint.start(), shared
            start, shared = joint.end(), ""
            continue
        if not (verb and next_verb) or (_GOVERNS.search(left) and ";" not in joint.group()):
            continue
        lead, subject = right[: next_verb.start()], shared or subject_of(left)
        if len(left[verb.start() :].split()) < _PREDICATE_WORDS:
            continue
        if lead in ("", "also ") and subject:
            passive = re.match(r"\w+ by ", right) and verb.group() in ("is", "are", "was", "were")
            yield start, joint.start(), shared
            start, shared = joint.end(), f"{subject} {verb.group()}" if passive else subject
        elif _is_own_subject(lead, joint.group(), left[verb.end() :]) and subject_of(right):
            yield start, joint.start(), shared
            start, shared = joint.end(), ""
    yield start, len(sentence), shared


def _is_own_subject(lead: str, joint: str, predicate: str) -> bool:
    """Not the end of a list, as in "serves tea, coffee, and cakes baked in the town"."""
    if lead in ("it ", "he ", "she ", "they ") or ";" in joint:
        return True
    return "," in joint and ("and" not in joint or "," not in predicate)
