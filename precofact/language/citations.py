"""The marks with which a text cites its sources."""

import re

_SOURCE = r"(?:passage|source|document|doc|context|reference|ref)s?"
_NUMBERS = r"\d{1,3}(?:(?:, ?| and |, and | & |[-–])\d{1,3}){0,20}"
CITATION = re.compile(
    rf"\[\^?(?:{_SOURCE} ?)?{_NUMBERS}\](?!\()|【\d{{1,3}}[^】\n]{{0,30}}】"
    rf"|\((?:(?:see|from|ref|source):? )?{_SOURCE}:? {_NUMBERS}\)",
    re.IGNORECASE,
)


def cited_numbers(text: str) -> tuple[int, ...]:
    numbers: list[int] = []
    for citation in CITATION.finditer(text):
        for first, last in re.findall(r"(\d+)(?:[-–](\d+))?", citation.group().partition("†")[0]):
            numbers += range(int(first), int(last or first) + 1)
    return tuple(dict.fromkeys(numbers))
