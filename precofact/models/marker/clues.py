"""What code can tell of each token, and a model is poor at: a new word, or a figure that fits."""

import numpy as np

from precofact.language.claims import WORD
from precofact.language.terms import terms
from precofact.language.values.statuses import compare_values, find_telling_values
from precofact.models.encoders.tokens import Tokens
from precofact.retrieval.evidence import evidence_of
from precofact.schema.cases import Case

CLUES = ("unread", "in_no_source", "in_context", "new_name", "fits", "misfits", "heading", "code")


def clues_for(case: Case, excerpt: str, tokens: Tokens) -> np.ndarray:
    """A row for each token of the sentence, and a column for each of `CLUES`."""
    claim, origin = case.claim, case.origin
    found = np.zeros((len(claim) + 1, len(CLUES)), np.float32)  # by character
    read, sources = set(terms(excerpt)), evidence_of(case.documents).statement_index
    earlier = set(terms(" ".join(origin.setting) if origin else ""))
    for word in WORD.finditer(claim):
        unread = set(terms(word[0])) - read
        new = {term for term in unread if not sources.has(term)}
        is_name = word.start() > 0 and word[0][0].isupper()
        found[slice(*word.span()), :4] = [
            bool(x) for x in (unread, new, new & earlier, is_name and new)
        ]
    given = find_telling_values(excerpt)
    for value in find_telling_values(claim):
        fits = any(compare_values(value, other) == "agrees" for other in given)
        found[value.start : value.end, 4:6] = fits, not fits
        found[value.start : value.end, :4] *= not fits  # the same value, in other words
    found[:, 6:] = [bool(origin and origin.shape == shape) for shape in CLUES[6:]]
    return found[[max(start, end - 1) for start, end in tokens.offsets]]
