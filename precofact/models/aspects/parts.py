"""Finds the parts of a claim that can be checked one by one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from precofact.language.terms import STOP_WORDS
from precofact.language.values.bounds import BOUND
from precofact.language.values.dates import MONTHS
from precofact.language.values.quantities import SCALES
from precofact.schema.verdicts import Kind

_MONTH = f"(?:{MONTHS.title().replace(' ', '|')})"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?\b", r"(?:1\d|20)\d\ds?\b"
_DATE = (
    rf"(?:{_DAY} (?:of )?{_MONTH}|{_MONTH}(?: {_DAY})?)(?: ?,? (?:of )?{_YEAR})?"
    rf"|(?:(?<=[Ii]n )|(?<=fore )|(?<=fter )|(?<=ince )|(?<=ntil )|(?<=\ba )|(?<=the )){_YEAR}"
)
_NUMBER_WORD = (
    "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh"
    r"|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:-\w+)?"
)
_NUMBER = rf"\d+(?:,\d{{3}})*(?:\.\d+)?(?:[^\w,.;]?(?:{'|'.join(SCALES)})s?\b)?"
_QUANTITY = (
    rf"(?:\b(?:{BOUND})\s+(?:the\s+)?)?(?:(?:US ?)?[$£€₹] ?)?(?<![\w.-]){_NUMBER}(?:st|nd|rd|th)?"
)
_CAPITALISED = r"[A-ZÀ-Þ](?:\.|[\w&-]*)"
_NAME = rf"\b{_CAPITALISED}(?: (?:(?:of|of the|de|van|von) )?{_CAPITALISED}){{0,7}}"

# In order of how often each is what a false claim gets wrong.
_PATTERNS: list[tuple[Kind, re.Pattern[str]]] = [
    ("when", re.compile(rf"\b(?P<part>(?:(?:before|after|since|until) )?(?:{_DATE}))\b")),
    ("how many", re.compile(rf"(?P<part>{_QUANTITY}(?: ?%| percent)?)(?!\w)", re.IGNORECASE)),
    ("how many", re.compile(rf"\b(?P<part>(?:(?:{BOUND}) )?(?:{_NUMBER_WORD}))\b", re.IGNORECASE)),
    ("why", re.compile(r"\b(?P<part>(?:because|due to|in order to|owing to) [^.,;]{1,120})\b")),
    ("where", re.compile(rf"\b(?:in|at|from|near) (?:the )?(?P<part>{_NAME})")),
    ("who", re.compile(rf"(?P<part>{_NAME})")),
]
_NOT_PROSE = re.compile(r"https?://\S+|pic\.twitter\.com/\S+")
_WORD = re.compile(r"\w+(?:[-'’]\w+)*")
_ENDS_IN_NAME = re.compile(r" [A-Z]\w+ $")
_PHRASE_WORDS = 4


@dataclass(frozen=True)
class Part:
    kind: Kind
    start: int
    end: int

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


def prose(text: str) -> str:
    """`text` with its links blanked out, so that offsets still hold."""
    return _NOT_PROSE.sub(lambda link: " " * len(link.group()), text)


def checkable_parts(claim: str) -> list[Part]:
    """Parts that do not overlap, the most telling first."""
    text = prose(claim)
    parts: list[Part] = []
    for kind, pattern in _PATTERNS:
        for match in pattern.finditer(text):
            words = _WORD.finditer(text, *match.span("part"))
            start, end = match.span("part")
            if kind == "who":  # a capital also opens every sentence
                content = [w for w in words if w.group().lower() not in STOP_WORDS]
                start = content[0].start() if content else end
            if (
                kind == "how many"
                and _ENDS_IN_NAME.search(text, max(0, start - 30), start)
                and end - start <= 2
            ):
                continue  # the 3 of "Chapter 3" counts nothing
            if start < end and not any(part.overlaps(start, end) for part in parts):
                parts.append(Part(kind, start, end))
    phrases = list(_phrases(text, parts))
    # The subject is seldom in dispute, and the closing phrase often is.
    subject = [part for part in parts if part.kind == "who"][:1]
    others = [part for part in parts if part not in subject]
    return others + phrases[-1:] + subject + phrases[-2::-1]


def _phrases(text: str, taken: list[Part]) -> Iterator[Part]:
    """The ends of runs of content words, outside the parts already taken."""
    runs: list[list[re.Match[str]]] = []
    for word in _WORD.finditer(text):
        if word.group().lower() in STOP_WORDS or any(p.overlaps(*word.span()) for p in taken):
            continue
        if not runs or text[runs[-1][-1].end() : word.start()] != " ":
            runs.append([])
        runs[-1].append(word)
    name_ends = {part.end for part in taken if part.kind == "who"}
    for run in runs:
        if run is not runs[-1] and run[0].start() - 1 in name_ends:
            continue  # the rest of the name, or its verb: "the Harwick bridge opened"
        run = run[-_PHRASE_WORDS:]
        if run[0].group().endswith("ed"):  # most likely the verb, which no question asks for
            run = run[1:]
        if run:
            yield Part("what", run[0].start(), run[-1].end())
