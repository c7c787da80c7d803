"""Splits a text into sentences, each with what a reader would have before it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from rapidfuzz.distance import Indel

from precofact.language.citations import CITATION, cited_numbers
from precofact.language.markdown import Block, plain, split_blocks
from precofact.language.sentences import MAX_SENTENCE_CHARACTERS, cut_at_spaces, split_sentences
from precofact.schema.cases import Origin
from precofact.schema.checked import Skipped

_PART_CHARACTERS = 240  # of a heading, a lead-in or an earlier sentence
_RECENT_CHARACTERS = 100  # earlier sentences are taken while they fit in this, and one always
_AFTER_A_QUESTION = 3  # sentences; more are not part of it
_LINK = re.compile(r"<?https?://[!-~]+")
WORD = re.compile(r"\w+(?:[-'’.,:/]\w+)*|[^\w\s]")


@dataclass
class Split:
    claims: list[tuple[Origin, str]] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


@lru_cache(maxsize=4)  # a text is split to count its claims, and again to check them
def split_claims(text: str, prompt: str = "") -> Split:
    """Only what has no words of its own is skipped here. The rest is the model's to judge."""
    found, before = Split(), _Before(_question_in(prompt))
    for block in split_blocks(text):
        if block.kind == "thinking":
            found.skipped.append(Skipped(start=block.start, end=block.end, reason="thinking"))
            continue
        before.enter(block)
        for start, end, words in _sentences(block):
            written = text[start:end]
            if any(map(str.isalnum, words if block.kind == "code" else _LINK.sub("", words))):
                place = start, end, cited_numbers(written) * (block.kind != "code"), written
                found.claims.append((Origin(*place, block.kind, *before.context()), words))
                before.add(block, words)
            elif any(map(str.isalnum, written)):
                found.skipped.append(Skipped(start=start, end=end, reason="citation"))
    return found


def places_in(written: str, claim: str) -> dict[tuple[int, int], tuple[int, int]]:
    """For each word of a claim, where it stands in the sentence as that was written."""
    ours, theirs = list(WORD.finditer(claim)), list(WORD.finditer(written))
    # From the end, so that a cell is matched before the header that was put in front of it.
    ours.reverse()
    theirs.reverse()
    same = Indel.opcodes(*([word[0].strip("_") for word in side] for side in (ours, theirs)))
    return {
        ours[run.a + at].span(): theirs[run.b + at].span()
        for run in same.as_matching_blocks()
        for at in range(run.size)
    }


def _question_in(prompt: str) -> list[str]:
    """From the sentence before its last question on, but without any passages that follow."""
    sentences = [" ".join(prompt[start:end].split()) for start, end in split_sentences(prompt)]
    asked = [at for at, sentence in enumerate(sentences) if sentence.endswith("?")]
    if asked and len(sentences) - asked[-1] > _AFTER_A_QUESTION:
        return sentences[: asked[-1] + 1][-2:]
    return sentences[max(0, (asked[-1] if asked else len(sentences) - 1) - 1) :]


def _sentences(block: Block) -> Iterator[tuple[int, int, str]]:
    """Each one's span in the text, and its words as a model reads them."""
    if block.kind == "row":
        words = _wording(block.text)
        for start, end in cut_at_spaces(words, 0, len(words), MAX_SENTENCE_CHARACTERS):
            yield block.start, block.end, words[start:end]
    elif block.kind == "code":
        for start, end in cut_at_spaces(block.text, 0, len(block.text), MAX_SENTENCE_CHARACTERS):
            yield block.start + start, block.start + end, " ".join(block.text[start:end].split())
    else:
        # A citation after a full stop belongs to the sentence before it.
        bare = CITATION.sub(lambda citation: " " * len(citation.group()), block.text)
        # To the splitter, a mark of emphasis after a full stop would open the next sentence.
        bare = re.sub(r"([.!?])([*_]+)(?= )", r"\2\1", bare)
        starts = [0, *(start for start, _ in split_sentences(bare)[1:])]
        for start, stop in zip(starts, [*starts[1:], len(bare)], strict=True):
            sentence = block.text[start:stop].rstrip()
            yield block.start + start, block.start + start + len(sentence), _wording(sentence)


def _wording(markdown: str) -> str:
    return re.sub(r" (?=[.,;:!?](?: |$))", "", plain(CITATION.sub("", markdown)))


class _Before:
    """What a reader has been told so far."""

    def __init__(self, question: list[str]) -> None:
        self._question = " ".join(question)[-_PART_CHARACTERS:]
        self._recent = [self._question]
        self._paragraph: list[str] = []
        self._headings: dict[int, str] = {}  # by level
        self._lead_ins: dict[int, str] = {}  # by the indent of their line; a paragraph's is -1
        self._in_list = False

    def enter(self, block: Block) -> None:
        self._paragraph = []
        if block.kind == "heading":
            self._headings = {at: h for at, h in self._headings.items() if at < block.depth}
            self._recent = []
        if block.kind in ("item", "row"):
            if not self._in_list:  # whatever stands just above a list leads into it
                self._lead_ins = {-1: "".join(self._recent[-1:])}
            self._lead_ins = {at: lead for at, lead in self._lead_ins.items() if at < block.depth}
            self._recent = []  # one item does not explain the next
        else:
            self._lead_ins = {}
        self._in_list = block.kind in ("item", "row")

    def add(self, block: Block, words: str) -> None:
        words = words[:_PART_CHARACTERS]
        if block.kind == "heading":
            self._headings[block.depth] = words
        elif block.kind != "code":
            self._recent = [*self._recent[-3:], words]
            self._paragraph = [*self._paragraph[:1], *self._paragraph[1:][-5:], words]
        if block.kind == "item":
            self._lead_ins.setdefault(block.depth, words)

    def context(self) -> tuple[str, tuple[str, ...]]:
        """What the model reads before a sentence, and all that may tell what it is about."""
        recent = self._recent[-1:]
        for earlier in reversed(self._recent[:-1]):
            if len(earlier) + sum(map(len, recent)) > _RECENT_CHARACTERS:
                break
            recent.insert(0, earlier)
        headings, lead_ins = list(self._headings.values()), list(self._lead_ins.values())
        read = dict.fromkeys(filter(None, [*headings[-1:], *lead_ins[-2:], *recent]))
        setting = [self._question, *headings, *lead_ins, *self._paragraph][::-1]
        ended = (part + "." * part[-1].isalnum() for part in read)
        return " ".join(ended), tuple(dict.fromkeys(filter(None, setting)))
