"""The stage that finds a claim's passages in an index."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from precofact.language.figures import amounts_in, digits_of
from precofact.language.terms import terms
from precofact.pipeline import finding
from precofact.retrieval.index.search import Hit, Index
from precofact.schema.cases import Case, Match

_DOCUMENTS, _EACH = 4, 6  # for the claim alone, and again with its setting
_WITH_DIGITS = 4  # passages, for each amount
_SETTING_PARTS = 3  # of the nearest, beside the outermost two
_SAID = Match(fit=1, cosine=1, covered=1, is_of_another=False, subject="")
_NAME = re.compile(r"\b[A-Z]\w+")
_NAMED = re.compile(r"\b([A-Z]\w+)(?= (\w+))")


def find_sources(index: Index, cases: Sequence[Case]) -> list[Case]:
    settings = [case.origin.setting if case.origin else () for case in cases]
    queries = [
        [case.claim, *[" ".join([case.claim, *_telling(setting)])] * bool(setting)]
        for case, setting in zip(cases, settings, strict=True)
    ]
    found = iter(finding.search(index, [q for own in queries for q in own], _DOCUMENTS, _EACH))
    return [
        _with_sources(index, case, setting, own[-1], [next(found) for _ in own])
        for case, setting, own in zip(cases, settings, queries, strict=True)
    ]


def _telling(setting: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*setting[:1], *setting[-_SETTING_PARTS:]]))


def _with_sources(
    index: Index, case: Case, setting: Sequence[str], query: str, searches: list[list[Hit]]
) -> Case:
    hits: dict[str, Hit] = {}  # by text: copies of one file would crowd out one that disagrees
    fits: dict[str, float] = {}
    for found in searches:
        for text, hit in {hit.passage.text: hit for hit in reversed(found)}.items():
            hits.setdefault(text, hit)
            fits[text] = fits.get(text, 0) + hit.score / max(found[0].score, 1e-9) / len(searches)
    amounts = (amount for text in (case.claim, *_telling(setting)) for amount in amounts_in(text))
    least = min(fits.values(), default=1.0)
    for pattern in dict.fromkeys(filter(None, map(digits_of, amounts))):
        for hit in index.with_term(pattern, query, _WITH_DIGITS):
            hits.setdefault(hit.passage.text, hit)
            fits.setdefault(hit.passage.text, least)
    for hit in index.with_term("correct|retract", case.claim, 2):
        if hit.document in {found.document for found in hits.values()}:
            hits.setdefault(hit.passage.text, hit)
            fits.setdefault(hit.passage.text, least)

    ranked = sorted(hits.values(), key=lambda hit: -fits[hit.passage.text])
    matches = [
        Match(
            fits[hit.passage.text],
            hit.cosine or 0,
            _covered(index, case.claim, hit),
            is_of_another(case.claim, hit.passage.text),
            _subject(case.claim, hit),
        )
        for hit in ranked
    ]
    said = [at for at, text in enumerate(case.documents) if text.strip()]  # in a conversation
    return replace(
        case,
        documents=(*(hit.passage.text for hit in ranked), *(case.documents[at] for at in said)),
        provenance=(
            *(hit.passage.provenance for hit in ranked),
            *(case.provenance[at] for at in said),
        ),
        matches=(*matches, *[_SAID] * len(said)),
        searched=True,
    )


def _named_by(hit: Hit) -> set[str]:
    known = hit.passage.provenance
    return set(terms(f"{known.title or ''} {PurePath(known.source or '').stem}"))


def _subject(claim: str, hit: Hit) -> str:
    """The claim's names that the document's title has, where a passage says "the Company"."""
    own = _named_by(hit)
    return " ".join(name for name in _NAME.findall(claim) if own.intersection(terms(name)))


def _covered(index: Index, claim: str, hit: Hit) -> float:
    """How much of the claim's wording the passage has, with rare words counting for most."""
    held = set(terms(hit.passage.text)) | _named_by(hit)
    weights = {term: index.rarity(term) for term in terms(claim) if not term[0].isdigit()}
    return sum(weights[term] for term in held & weights.keys()) / (sum(weights.values()) or 1)


def is_of_another(claim: str, passage: str) -> bool:
    """To a model, "The Lindmoor bridge opened in 1991" refutes the Harwick bridge's 1987.

    Where nothing but the name differs, it is the name that is wrong.
    """
    ours, theirs = set(terms(claim)), set(terms(passage))

    def slots(text: str, known: set[str]) -> set[str]:
        pairs = ((terms(name), terms(after)) for name, after in _NAMED.findall(text))
        return {after[0] for name, after in pairs if name and after and name[0] not in known}

    rest = ours - set(terms(" ".join(_NAME.findall(claim))))
    return bool(slots(claim, theirs) & slots(passage, ours)) and not rest <= theirs
