"""Whether a passage is about what a claim is about.

An NLI model takes "The Lindmoor bridge opened in 1991" to refute the Harwick bridge's 1987.
"""

import re
from collections.abc import Sequence

from precofact.language.terms import terms
from precofact.retrieval.evidence import evidence_of
from precofact.retrieval.index.search import Hit, Index

_NAME = re.compile(
    r"(?<![\w'’-])(?P<setting>(?i:in|at|on|from|near|since|during) (?:the )?)?"
    r"(?P<name>[A-Z][\w'’-]*(?: (?:[A-Z][\w'’-]*|\d{1,3}\b(?![.,]\d)))*)"
)
_USES = 5
_LOWER_CASE = re.compile(r"(?<![\w-])[a-z][\w-]*")


def _names(sentence: str, common: set[str]) -> list[list[str]]:
    """The terms of each, with times and places last, so that the first is its subject."""
    names = []
    for found in _NAME.finditer(sentence):
        words = terms(found["name"])
        # A sentence's first word has a capital whatever it is.
        if words and not (found.start("name") == 0 and common.issuperset(words)):
            names.append((bool(found["setting"]), words))
    return [words for _, words in sorted(names, key=lambda name: name[0])]


def on_subject(index: Index, claim: str, hits: Sequence[Hit]) -> list[bool]:
    # How the sources spell the claim's first word tells whether it is a name.
    usage = index.hits(claim.split()[0], None, _USES, 1)
    texts = " ".join(hit.passage.text for hit in (*hits, *usage))
    common = set(terms(" ".join(_LOWER_CASE.findall(texts))))
    if not (names := _names(claim, common)):
        return [True] * len(hits)
    subject, *others = names
    telling, rest = min(subject, key=index.frequency), set(terms(claim)).difference(subject)

    def holds(hit: Hit) -> bool:
        text, source = hit.passage.text, hit.passage.provenance.source or ""
        words = set(terms(text))
        if telling in words:
            return True
        if others and rest <= words:
            return True  # all else matches, another name too, so it is this name that is wrong
        evidence = evidence_of((text,))
        closest = evidence.statements[next(evidence.statement_index.ranked(claim))][2].text
        named = telling in terms(source) or index.mentions(hit.document, telling)
        return named and not _has_own_subject(closest, common)

    return list(map(holds, hits))


def _has_own_subject(sentence: str, common: set[str]) -> bool:
    return bool(_names(" ".join(sentence.split()[:3]), common))
