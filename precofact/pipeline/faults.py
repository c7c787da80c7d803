"""The words of a failing sentence that fail, and the statement that decides a sentence."""

from collections.abc import Sequence
from typing import Literal

from precofact.language.claims import places_in
from precofact.language.figures import figure_in
from precofact.language.terms import terms
from precofact.language.values.restating import restated
from precofact.language.values.statuses import Value, compare_values, find_telling_values, is_time
from precofact.retrieval.evidence import evidence_of
from precofact.schema.cases import Case
from precofact.schema.checked import Fault
from precofact.schema.verdicts import Span

Stretch = tuple[int, int]  # of a claim
_OF_THE_WORST = 0.55  # a word fails if its chance is this share of the likeliest's
_JOINED_ACROSS = 2  # fine words between two that fail
_LEAD_WEIGHT = 1.5  # of how well the search ranked a statement, beside the words that it shares


def failing_words(case: Case) -> list[Stretch]:
    """Some word always fails in a sentence that does. A value fails whole."""
    words = [
        word for word in (case.marks.words if case.marks else ()) if case.claim[word[0]].isalnum()
    ]
    if not words:
        return [(0, len(case.claim))]
    least = _OF_THE_WORST * max(chance for *_, chance in words)
    runs: list[list[int]] = []
    for at, (*_, chance) in enumerate(words):
        if chance >= least:
            runs += [[at]] if not runs or at - runs[-1][-1] > _JOINED_ACROSS + 1 else []
            runs[-1].append(at)
    values, found = find_telling_values(case.claim), []
    for run in runs:
        start, end = words[run[0]][0], words[run[-1]][1]
        for value in _touching(values, [(start, end)]):
            start, end = min(start, value.start), max(end, value.end)
        found.append((start, end))
    return found


def at_the_value(case: Case, read: Sequence[Span], stretch: Stretch) -> Stretch:
    """In "opened in 1987", either word may be called wrong. Where a source has the one with
    another value, it is the value that a writer would mend."""
    claim, (start, end) = case.claim, stretch
    values = find_telling_values(claim)
    inside = _touching(values, [stretch])
    marked = set(terms(claim[start:end])).difference(
        *(terms(claim[v.start : v.end]) for v in inside)
    )
    if len(inside) > 1 or not marked:
        return stretch
    evidence = evidence_of(case.documents)
    texts = [found.text for span in read for _, _, found in evidence.statements_in(span)]
    given = [v for text in texts if marked <= set(terms(text)) for v in find_telling_values(text)]
    for value in inside or values:
        between = claim[min(end, value.end) : max(start, value.start)]
        statuses = {compare_values(value, v) for v in given if is_time(v) == is_time(value)}
        if not terms(between) and "differs" in statuses and "agrees" not in statuses:
            return value.start, value.end
    return stretch


def deciding_statement(case: Case, read: Sequence[Span], failing: Sequence[Stretch]) -> Span | None:
    """Of those read, the one most about the claim. It never merely repeats the words that fail."""
    claim, values = case.claim, find_telling_values(case.claim)
    doubted, wrong = (
        _touching(values, failing),
        {t for s in failing for t in terms(claim[slice(*s)])},
    )
    wanted = set(terms(claim)) - wrong or wrong
    leads = {
        (s.document, s.start): score for s, score in (case.excerpt.leads if case.excerpt else ())
    }
    fits = {}
    for span in read:
        for document, _, statement in evidence_of(case.documents).statements_in(span):
            held, given = set(terms(statement.text)), find_telling_values(statement.text)
            fit = len(wanted & held) / max(1, len(wanted))
            fit += _LEAD_WEIGHT * leads.get((document, statement.start), 0)
            if not fit or statement.text.startswith("# "):  # a heading has the subject, and no more
                continue
            for value in values:
                statuses = {compare_values(value, other) for other in given}
                if "agrees" in statuses:
                    fit += -_LEAD_WEIGHT if value in doubted else 0.3
                elif "differs" in statuses and value in doubted:
                    fit += 0.5
            says_the_same = bool(wrong) and wrong | wanted <= held
            fits[document, statement.start, statement.end] = fit - 0.5 * says_the_same
    best = max(fits, key=fits.__getitem__, default=None)
    return Span.of(case.documents, *best) if best else None


def fault_at(
    case: Case, stretch: Stretch, kind: Literal["conflict", "baseless"], passage: Span | None
) -> Fault:
    """With its offsets in the whole text."""
    origin, (start, end) = case.origin, stretch
    assert origin
    suggestion = None
    if kind == "conflict" and passage and (mended := _mended(case, stretch, passage)):
        (start, end), suggestion = mended
    places = places_in(origin.written, case.claim)
    inside = [place for (first, last), place in places.items() if start < last and first < end]
    if (start, end) == (0, len(case.claim)) or not inside:
        inside = [(0, len(origin.written))]
    first, last = min(inside)[0], max(inside)[1]
    if origin.written[first:last] != case.claim[start:end]:  # it would replace markup too
        suggestion = None
    offsets = {"start": origin.start + first, "end": origin.start + last}
    return Fault(**offsets, kind=kind, passage=passage, suggestion=suggestion)


def _touching(values: Sequence[Value], stretches: Sequence[Stretch]) -> list[Value]:
    return [v for v in values if any(start < v.end and v.start < end for start, end in stretches)]


def _mended(case: Case, stretch: Stretch, passage: Span) -> tuple[Stretch, str] | None:
    """Only where the words hold one value, and the source has just one to take its place."""
    claim, values = case.claim, find_telling_values(case.claim)
    if len(doubted := _touching(values, [stretch])) != 1:
        return None
    [value], source = doubted, passage.text
    if len(terms(claim[stretch[0] : value.start] + " " + claim[value.end : stretch[1]])) > 1:
        return None
    if case.excerpt and value.start in case.excerpt.instead:
        return (value.start, value.end), case.excerpt.instead[value.start]
    if figure_in(source):  # its labels have values too, and code has found none to offer
        return None
    others = [
        other
        for other in find_telling_values(source)
        if not any(compare_values(own, other) == "agrees" for own in values)
        and compare_values(value, other) == "differs"
        and is_time(other) == is_time(value)
    ]
    written = restated(claim, value, source, others[0]) if len(others) == 1 else None
    return ((value.start, value.end), written) if written else None
