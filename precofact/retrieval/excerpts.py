"""Chooses the statements that bear on a claim, each with the context that it leans on."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Protocol

import numpy as np

from precofact.language.figures import figure_in
from precofact.language.terms import terms
from precofact.retrieval.evidence import (
    MAX_CHARACTERS_PER_TOKEN,
    RESTATES,
    CountTokens,
    Evidence,
    merge_passages,
)
from precofact.schema.cases import Excerpt
from precofact.schema.verdicts import Span

_BY_WORDS, _BY_RELATED_WORDS = 16, 12  # candidates of each kind, whose meaning is then compared
_NEW_WORDS_WEIGHT = 1.0  # of the share of the claim's words that a statement adds, beside a cosine
_NEAR_BEST = 0.12  # a cosine this close to the best one's is as much on the subject
_UNRELATED = 0.25
_MOST_LEADS = 8
_SECOND_CANDIDATES, _MOST_ADDED, _SECOND_TOKENS = 48, 5, 150  # for a second look


class Meaning(Protocol):
    def related_words(self, queries: Sequence[str]) -> list[str]: ...

    def vectors(self, texts: Sequence[str]) -> dict[str, np.ndarray]: ...

    def similarities(self, query: str, texts: Sequence[str]) -> np.ndarray: ...


def excerpt_of(evidence: Evidence, numbers: Iterable[int]) -> Excerpt:
    chosen = [evidence.statements[number] for number in sorted(numbers)]
    spans = [Span.of(evidence.documents, at, found.start, found.end) for at, _, found in chosen]
    texts = [ended(statement.text) for _, _, statement in chosen if statement.text]
    return Excerpt(" ".join(texts), merge_passages(evidence.documents, spans))


def ended(text: str) -> str:
    """A heading or a line of a list would otherwise run into the next."""
    return f"{text}." if text[-1].isalnum() else text


def with_context(evidence: Evidence, number: int) -> list[int]:
    _, first, statement = evidence.statements[number]
    return [number, *(first + other for other in statement.context)]


def _whole(evidence: Evidence, budget: int, count: CountTokens) -> Excerpt | None:
    if sum(map(len, evidence.documents)) > budget * MAX_CHARACTERS_PER_TOKEN:
        return None
    whole = excerpt_of(evidence, range(len(evidence.statements)))
    return whole if count(whole.text) <= budget else None


def embed_ahead(
    wanted: Sequence[tuple[Evidence, str]], budget: int, count: CountTokens, meaning: Meaning
) -> None:
    """In one batch, what `select_in_context` will compare for each of these claims."""
    if long := [pair for pair in wanted if not _whole(pair[0], budget, count)]:
        meaning.related_words([claim for _, claim in long])
        meaning.vectors(
            [t for at, claim in long for t in (claim, *_candidates(at, claim, meaning))]
        )


def select_in_context(
    evidence: Evidence, claim: str, budget: int, count: CountTokens, meaning: Meaning | None
) -> Excerpt:
    """All of the evidence if it fits. Otherwise room is left unused rather than filled."""
    if whole := _whole(evidence, budget, count):
        return whole

    def text_of(number: int) -> str:
        return evidence.statements[number][2].text

    chosen: dict[str, int] = {}  # by text: a repeated statement is read once
    room = budget

    def take(numbers: Iterable[int]) -> None:
        nonlocal room
        for number in numbers:
            cost = count(f" {ended(text_of(number))}") if text_of(number) else 0
            key = text_of(number) or str(number)
            if key not in chosen and (cost <= room or not chosen):  # the best may have to be cut
                chosen[key] = number
                room -= cost

    leads = _leads(evidence, claim, meaning)
    # The best statement's context matters more than the third statement does.
    take(with_context(evidence, leads[0])[:1] + leads[1:2] + with_context(evidence, leads[0])[1:2])
    take(leads[2:4])
    for lead in leads:
        take([lead])
        if text_of(lead) in chosen:
            take(with_context(evidence, lead))
    return excerpt_of(evidence, chosen.values())


def _candidates(evidence: Evidence, claim: str, meaning: Meaning | None) -> dict[str, int]:
    """The number of the first statement with each text."""
    index = evidence.statement_index
    numbers = list(islice(index.ranked(claim), _BY_WORDS))
    if meaning and (related := meaning.related_words([claim])[0]):
        numbers += islice(index.ranked(related), _BY_RELATED_WORDS)
    return {evidence.statements[number][2].text: number for number in reversed(numbers)}


def _leads(evidence: Evidence, claim: str, meaning: Meaning | None) -> list[int]:
    """Statements, best first, that bring a new word of the claim or say much what it says."""
    by_text = _candidates(evidence, claim, meaning)
    texts = list(reversed(by_text))
    wanted = set(terms(claim))
    held = [wanted.intersection(terms(text)) for text in texts]
    shares = np.array([len(words) / max(1, len(wanted)) for words in held])
    closeness = meaning.similarities(claim, texts) if meaning else shares
    on_subject = (shares >= RESTATES) | (closeness >= max(closeness.max() - _NEAR_BEST, _UNRELATED))

    leads: list[int] = []
    unmet, waiting = set(wanted), list(range(len(texts)))
    while waiting and len(leads) < _MOST_LEADS:
        best = max(
            waiting,
            key=lambda at: (
                closeness[at] + _NEW_WORDS_WEIGHT * len(held[at] & unmet) / max(1, len(wanted))
            ),
        )
        leads.append(by_text[texts[best]])
        unmet -= held[best]
        waiting = [at for at in waiting if at != best and (on_subject[at] or held[at] & unmet)]
    return leads


def widened(
    evidence: Evidence,
    excerpt: Excerpt,
    claim: str,
    doubted: str,
    count: CountTokens,
    meaning: Meaning | None,
) -> Excerpt | None:
    """With more on the words that seem to have no support. None if there is no more to read."""
    index, texts = evidence.statement_index, [found.text for _, _, found in evidence.statements]
    read = {(at, s.start) for span in excerpt.passages for at, _, s in evidence.statements_in(span)}
    related = f"{doubted} {meaning.related_words([doubted])[0]}" if meaning else doubted
    by_words = index.weighted_coverage(doubted)
    rough = by_words + index.weighted_coverage(related) + index.weighted_coverage(claim) / 2
    unread = (
        number
        for number in np.argsort(-rough, kind="stable").tolist()
        for at, _, found in [evidence.statements[number]]
        # A cell that was left out may be another year's.
        if found.text and (at, found.start) not in read and not figure_in(found.text)
    )
    if not (numbers := list(islice(unread, _SECOND_CANDIDATES))):
        return None
    scores = by_words[numbers] / 2
    if meaning:
        own = [texts[number] for number in numbers]
        scores += meaning.similarities(doubted, own) + meaning.similarities(claim, own) / 2
    added, room = list[int](), _SECOND_TOKENS
    for at in np.argsort(-scores, kind="stable")[: 2 * _MOST_ADDED]:
        if len(added) < _MOST_ADDED and (cost := count(texts[numbers[at]])) <= room:
            added.append(numbers[at])
            room -= cost
    more = excerpt_of(evidence, added)
    passages = merge_passages(evidence.documents, excerpt.passages + more.passages)
    return (
        replace(excerpt, text=f"{excerpt.text} {more.text}", passages=passages) if added else None
    )
