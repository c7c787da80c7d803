"""Does a verdict model's arithmetic for it.

After a value in the evidence goes a bracket that puts it in the claim's terms, as in "120 minutes
(two hours)" or "33 (not more than 40)". Whether the two are about the same thing is the model's
to judge.
"""

import math
import re

from precofact.language.terms import terms
from precofact.language.values.comparing import Value, compare_values, find_telling_values, is_time
from precofact.language.values.dates import Date
from precofact.schema.verdicts import Status

_NEARBY = 40  # characters either side, whose words tell what a value is about
_TOO_FAR = 2.0  # powers of ten, for bare numbers with no word in common
_RUNNER_UP = 1.5  # how far behind the likeliest match a second one is still glossed
_MOST_VALUES = 24  # of a claim; each is tried against every value in the evidence
_NEEDS_WORKING_OUT = re.compile(r"[-/:]|\d ?[ap]\.?m|0'?s$|^Q\d|quarter|half|century", re.I)


def _wording(text: str, value: Value) -> str:
    return text[value.start : value.end]


def _surroundings(text: str, value: Value) -> tuple[set[str], list[str]]:
    """The words near a value, and the one that it counts."""
    before = terms(text[max(0, value.start - _NEARBY) : value.start])
    after = terms(text[value.end : value.end + _NEARBY])
    return {*before, *after}, after[:1]


def _likeness(claim: str, claimed: Value, evidence: str, found: Value) -> float | None:
    """How likely it is that both measure the same thing. None if they cannot."""
    ours, our_noun = _surroundings(claim, claimed)
    theirs, their_noun = _surroundings(evidence, found)
    same_noun = bool(our_noun) and our_noun == their_noun
    likeness = len(ours & theirs) / 2 + 2.0 * same_noun
    if isinstance(claimed, Date) or isinstance(found, Date):
        return likeness
    if claimed.unit and found.unit and claimed.unit != found.unit:
        return likeness
    distance = abs(math.log10((abs(claimed.stated.high) + 1) / (abs(found.stated.high) + 1)))
    unlike = bool(claimed.unit) != bool(found.unit) or is_time(claimed) != is_time(found)
    if (unlike and distance > 0.2 and not same_noun) or (distance > _TOO_FAR and not likeness):
        return None
    return likeness - 3 * distance - unlike


def _gloss(claim: str, claimed: Value, evidence: str, found: Value, status: Status) -> str:
    """Empty where the model can see for itself."""
    ours, theirs = _wording(claim, claimed), _wording(evidence, found)
    if status == "agrees":
        same_words = set(terms(ours)) <= set(terms(theirs)) and claimed.bound in (None, found.bound)
        return "" if same_words else ours
    if isinstance(claimed, Date) or isinstance(found, Date):
        hard = any(map(_NEEDS_WORKING_OUT.search, (ours, theirs)))
    else:
        ranged = claimed.stated.low != claimed.stated.high or claimed.stated.low < 0
        hard = claimed.unit != found.unit or bool(ranged or claimed.rounding or found.rounding)
    return f"not {ours}" if status == "differs" and (hard or claimed.bound or found.bound) else ""


def with_glosses(claim: str, evidence: str) -> str:
    claimed_values = find_telling_values(claim)[:_MOST_VALUES]
    found_values = find_telling_values(evidence) if claimed_values else []
    pairs = [
        (likeness + (status == "agrees" and not claimed.bound), claimed, found, status)
        for claimed in claimed_values
        for found in found_values
        if (status := compare_values(claimed, found))
        and (likeness := _likeness(claim, claimed, evidence, found)) is not None
    ]
    pairs.sort(key=lambda pair: -pair[0])
    matched: dict[Value, list[float]] = {claimed: [] for claimed in claimed_values}
    glosses: dict[int, str] = {}  # by where they go
    for earlier in (0, 1):  # every claimed value gets its best match before any gets a second
        for likeness, claimed, found, status in pairs:
            scores = matched[claimed]
            close = not scores or likeness > scores[0] - _RUNNER_UP
            if len(scores) == earlier and close and found.end not in glosses:
                scores.append(likeness)
                glosses[found.end] = _gloss(claim, claimed, evidence, found, status)
    for end in sorted(filter(glosses.get, glosses), reverse=True):
        evidence = f"{evidence[:end]} ({glosses[end]}){evidence[end:]}"
    return evidence
