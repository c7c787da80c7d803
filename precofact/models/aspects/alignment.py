"""Finds an answer in its text, even where it has lost punctuation or been retyped."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from precofact.models.aspects.windows import whole_words
from precofact.schema.verdicts import Span

MIN_SIMILARITY = 85
_WORD = re.compile(r"[^\W_]+")


def align(answer: str, passages: Sequence[Span]) -> Span | None:
    """The first verbatim match, else the first with the same words, else the closest one."""
    answer = answer.strip()
    words = _WORD.findall(answer)
    if not words:
        return None
    same_words = r"[\W_]*".join(map(re.escape, words))
    for pattern, flags in ((re.escape(answer), re.NOFLAG), (same_words, re.IGNORECASE)):
        for passage in passages:
            if match := re.search(rf"(?<![^\W_]){pattern}(?![^\W_])", passage.text, flags):
                return whole_words(passage, *match.span())

    best_score, best = 0.0, None
    for passage in passages:
        # Lower-casing must keep every character in its place, and for "İ" it does not.
        text = passage.text.replace("İ", "I").lower()
        close = fuzz.partial_ratio_alignment(answer.lower(), text, score_cutoff=MIN_SIMILARITY)
        if close and close.score > best_score and len(answer) <= 2 * len(text):
            best_score, best = close.score, whole_words(passage, close.dest_start, close.dest_end)
    return best
