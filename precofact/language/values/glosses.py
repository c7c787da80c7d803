"""Does a verdict model's arithmetic for it.

After a value in the evidence goes a bracket that puts it in the claim's terms, as in "120 minutes
(two hours)" or "33 (not more than 40)". Whether the two are about the same thing is the model's
to judge.
"""

import math
import re
from dataclasses import dataclass, replace

from precofact.language.terms import terms
from precofact.language.values.bounds import Range
from precofact.language.values.dates import Date
from precofact.language.values.quantities import Quantity
from precofact.language.values.statuses import (
    Value,
    compare_readings,
    compare_values,
    find_telling_values,
    is_ambiguous,
    is_time,
)
from precofact.schema.verdicts import Status

_NEARBY = 40  # characters either side, whose words tell what a value is about
_TOO_FAR = 2.0  # powers of ten, for bare numbers with no word in common
_RUNNER_UP = 1.5  # how far behind the likeliest match a second one is still glossed
_MOST_VALUES = 24  # of a claim; each is tried against every value in the evidence
_NEEDS_WORKING_OUT = re.compile(r"[-/:]|\d ?[ap]\.?m|0'?s$|^Q\d|quarter|half|century", re.I)
_LONGEST_LABEL = 400
_BEFORE_A_LABEL = re.compile(r".*(?:\n|[.!?] (?=[A-Z]))", re.DOTALL)
_AFTER_A_CELL = re.compile(r"\)?(?:\.?$|\.\s)", re.MULTILINE)


@dataclass(frozen=True)
class _Mention:
    """A value where it stands. A table's cell stands as "Sales; Europe; 2023: $5 million."."""

    value: Value
    wording: str
    about: frozenset[str]  # the words near it, or those of a cell's label
    noun: str | None  # the word that it counts
    row: frozenset[str] | None = None  # of a cell: its label's words, less the column's heading
    in_label: bool = False


def _words(text: str) -> frozenset[str]:
    return frozenset(filter(str.isalpha, terms(text)))


def _mentions(text: str, values: list[Value]) -> list[_Mention]:
    mentions = []
    label_start = len(text)
    for value in reversed(values):  # a cell comes after its label
        start, end = value.start, value.end
        if text.endswith((": ", ": ("), 0, start) and _AFTER_A_CELL.match(text, end):
            origin = max(0, start - _LONGEST_LABEL)
            earlier = _BEFORE_A_LABEL.match(text, origin, start)
            label_start = earlier.end() if earlier else origin
            label = text[label_start:start]
            row = _words(label.rpartition("; ")[0]) or _words(label)
            mentions.append(_Mention(value, text[start:end], frozenset(terms(label)), None, row))
        else:
            after = terms(text[end : end + _NEARBY])
            near = frozenset(terms(text[max(0, start - _NEARBY) : start]) + after)
            noun, in_label = next(iter(after), None), start >= label_start
            mentions.append(_Mention(value, text[start:end], near, noun, in_label=in_label))
    return mentions[::-1]


def _agrees_times(claimed: Quantity, found: Quantity, *factors: float) -> bool:
    """Whether it is the claim's very figure, but for its sign or its "million"."""
    if claimed.bound not in (None, "about") or found.stated.low != found.stated.high:
        return False
    multiples = (found.stated.low * factor for factor in factors)
    return any(
        compare_readings(claimed, replace(found, stated=Range(number, number))) == "agrees"
        for number in multiples
    )


def _likeness(ours: _Mention, theirs: _Mention, claim_words: set[str]) -> float | None:
    """How likely it is that both measure the same thing. None if they cannot."""
    claimed, found = ours.value, theirs.value
    same_noun = ours.noun is not None and ours.noun == theirs.noun
    likeness = len(ours.about & theirs.about) / 2 + 2.0 * same_noun
    if theirs.row:  # a label says just what its figure is, so each word counts for more
        likeness = len(claim_words & theirs.about) * _RUNNER_UP
    if isinstance(claimed, Date) or isinstance(found, Date):
        return likeness
    if claimed.unit and found.unit and claimed.unit != found.unit:
        return likeness
    distance = abs(math.log10((abs(claimed.stated.high) + 1) / (abs(found.stated.high) + 1)))
    if max(claimed.scale, found.scale) > 1 and _agrees_times(claimed, found, 1e-6, 1e-3, 1e3, 1e6):
        distance = 0.0
    unlike = bool(claimed.unit) != bool(found.unit) or is_time(claimed) != is_time(found)
    if (unlike and distance > 0.2 and not same_noun) or (distance > _TOO_FAR and not likeness):
        return None
    return likeness - 3 * distance - unlike


def _may_deny(ours: _Mention, theirs: _Mention, claim_words: set[str]) -> bool:
    """False for a value that is plainly not the one that the claim speaks of."""
    if theirs.in_label:
        return False
    if theirs.row:
        return bool(claim_words & theirs.row)
    if is_time(ours.value) != is_time(theirs.value):
        return ours.noun is not None and ours.noun == theirs.noun
    return True


def _gloss(ours: _Mention, theirs: _Mention, status: Status) -> str:
    """Empty where the model can see for itself, or where the gloss might be false."""
    claimed, found = ours.value, theirs.value
    if is_ambiguous(claimed) or is_ambiguous(found) or compare_readings(claimed, found) != status:
        return ""
    if status == "agrees":
        same_words = set(terms(ours.wording)) <= set(terms(theirs.wording))
        return "" if same_words and claimed.bound in (None, found.bound) else ours.wording
    if isinstance(claimed, Date) or isinstance(found, Date):
        hard = any(map(_NEEDS_WORKING_OUT.search, (ours.wording, theirs.wording)))
    elif found.stated.high < 0 <= claimed.stated.low and claimed.fits(-found.stated.high):
        return ""  # "a loss of $5 million" is -$5 million
    elif claimed.stated.high < 0 and _agrees_times(claimed, found, -1):
        return ""
    elif found.scale == 1 < claimed.scale and _agrees_times(claimed, found, 1e3, 1e6, 1e9):
        return ""  # "in millions" may stand at the head of the table
    else:
        ranged = claimed.stated.low != claimed.stated.high or claimed.stated.low < 0
        hard = claimed.unit != found.unit or ranged or max(claimed.scale, found.scale) >= 100
    denied = status == "differs" and (hard or claimed.bound or found.bound)
    return f"not {ours.wording}" if denied else ""


def _matches(
    ours: _Mention, evidence: list[_Mention], claim_words: set[str]
) -> list[tuple[float, _Mention, Status]]:
    """The values that a claimed one may be about, with a score for each."""
    exact = ours.value.bound in (None, "about")
    matches = [
        (likeness + (status == "agrees" and exact), theirs, status)
        for theirs in evidence
        if (status := compare_values(ours.value, theirs.value))
        and (status != "differs" or _may_deny(ours, theirs, claim_words))
        and (likeness := _likeness(ours, theirs, claim_words)) is not None
    ]
    agreeing = [match for match in matches if match[2] == "agrees" and match[1].row]
    if exact and agreeing:  # it comes first, whatever its label: it may be another year's figure
        best = max(agreeing, key=lambda match: match[0])
        matches.remove(best)
        matches.insert(0, (max(match[0] for match in [best, *matches]), *best[1:]))
    return matches


def with_glosses(claim: str, evidence: str) -> str:
    claimed = _mentions(claim, find_telling_values(claim)[:_MOST_VALUES])
    found = _mentions(evidence, find_telling_values(evidence)) if claimed else []
    claim_words = set(terms(claim))
    pairs = [(ours, *match) for ours in claimed for match in _matches(ours, found, claim_words)]
    pairs.sort(key=lambda pair: -pair[1])
    matched: dict[int, list[float]] = {ours.value.start: [] for ours in claimed}
    glosses: dict[int, str] = {}  # by where they go
    for earlier in (0, 1):  # every claimed value gets its best match before any gets a second
        for ours, likeness, theirs, status in pairs:
            scores = matched[ours.value.start]
            close = not scores or likeness > scores[0] - _RUNNER_UP
            if len(scores) == earlier and close and theirs.value.end not in glosses:
                scores.append(likeness)
                glosses[theirs.value.end] = _gloss(ours, theirs, status)
    for end in sorted(filter(glosses.get, glosses), reverse=True):
        evidence = f"{evidence[:end]} ({glosses[end]}){evidence[end:]}"
    return evidence
