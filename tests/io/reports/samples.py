"""Checked texts built by hand, since tiny models mark nothing in particular."""

import re

from precofact.schema.checked import CheckedClaim, CheckedText, Fault
from precofact.schema.verdicts import Span

OPENED = "The bridge opened to traffic in 1991."


def passage(text=OPENED, source="history.pdf", place="page 2", document=0, start=0):
    end = start + len(text)
    return Span(document=document, start=start, end=end, text=text, source=source, place=place)


def claim(text, words, **fields):
    start = text.index(words)
    usual = {"score": 0.9, "label": "Support", "probabilities": None, "passages": [passage()]}
    usual |= {"aspects": [], "conflict": None, "miscited": False, "needs_review": False}
    usual |= {"review_reasons": [], "warnings": []}
    place = {"start": start, "end": start + len(words), "text": words, "claim": words}
    return CheckedClaim(**usual | place | fields)


def fault(text, words, nth=0, **fields):
    start, end = list(re.finditer(re.escape(words), text))[nth].span()
    return Fault(**{"start": start, "end": end, "kind": "conflict", "passage": passage()} | fields)


def checked(text, spans=(), **fields):
    usual = {"id": 1, "evidence": [], "prompt": "", "claims": [], "skipped": [], "warnings": []}
    usual |= {"score": 0.1 if spans else 0.9, "supported": not spans, "needs_review": False}
    return CheckedText(**usual | {"text": text, "spans": spans} | fields)
