"""Splits a text into claims, each written so that it can be verified alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from precofact.language import chatter, short_answers
from precofact.language.citations import CITATION, cited_numbers
from precofact.language.grammar import first_verb, split_clauses
from precofact.language.markdown import Block, plain, split_blocks
from precofact.language.pronouns import resolved
from precofact.language.sentences import split_sentences
from precofact.language.terms import terms
from precofact.schema.cases import Origin
from precofact.schema.checked import Skipped, SkipReason

_FRAGMENT_WORDS = 12
_CONTEXT_CHARACTERS = 300  # of a heading, a lead-in or a question; a longer one is something else
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_.!?\d]{1,80}\1:?")
_GENERIC = set(terms("summary overview answer key main points facts details notes conclusion"))


@dataclass
class Split:
    claims: list[tuple[Origin, str]] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


@lru_cache(maxsize=4)  # a text is split to count its claims, and again to check them
def split_claims(text: str, prompt: str = "") -> Split:
    splitter = _Splitter(text, _last_question(prompt))
    blocks = list(split_blocks(text))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        splitter.read(block, following)
    return splitter.found


def _last_question(prompt: str) -> str:
    """A prompt may hold instructions and passages as well."""
    if framed := short_answers.TRUE_OR_FALSE.search(prompt):
        return prompt[framed.start() :][:_CONTEXT_CHARACTERS]
    sentences = [prompt[start:end] for start, end in split_sentences(prompt)]
    asked = [sentence for sentence in sentences if sentence.endswith("?")] or sentences
    return re.sub(r"^(?:Q|Question): *", "", " ".join(asked[-1].split())) if asked else ""


def _sentences(block: Block) -> Iterator[tuple[int, int]]:
    """A citation after a full stop belongs to the sentence before it."""
    bare = CITATION.sub(lambda citation: " " * len(citation.group()), block.text)
    # To the splitter, a mark of emphasis after a full stop would open the next sentence.
    bare = re.sub(r"([.!?])([*_]+)(?= )", r"\2\1", bare)
    starts = [0, *(start for start, _ in split_sentences(bare)[1:])]
    for start, stop in zip(starts, [*starts[1:], len(bare)], strict=True):
        yield start, start + len(block.text[start:stop].rstrip())


def _wording(markdown: str) -> str:
    return re.sub(r" (?=[.,;:!?](?: |$))", "", plain(CITATION.sub("", markdown)))


def _is_fragment(words: str) -> bool:
    verb = first_verb(words)
    return len(words.split()) <= _FRAGMENT_WORDS and (not verb or verb.start() == 0)


class _Splitter:
    """Reads from the top, and keeps what a later claim may lean on."""

    def __init__(self, text: str, question: str) -> None:
        self.found = Split()
        self._text = text
        self._question = question  # until something answers it
        self._heading = ""
        self._lead_ins: dict[int, str] = {}  # by the indent of their line; a paragraph's is -1
        self._previous = ""

    def read(self, block: Block, following: Block | None) -> None:
        indent = block.indent if block.kind == "item" else -1
        self._lead_ins = {at: lead for at, lead in self._lead_ins.items() if at < indent}
        if block.kind == "code":
            self._skip(block.start, block.end, "code")
        elif block.kind == "heading" or (
            block.kind == "prose" and _BOLD_LINE.fullmatch(block.text)
        ):
            self._skip(block.start, block.end, "heading")
            if title := _wording(block.text).strip("#: ")[:_CONTEXT_CHARACTERS]:
                self._heading = "" if set(terms(title)) <= _GENERIC else title
        elif block.kind == "row":
            origin = Origin(block.start, block.end, cited_numbers(block.text))
            self.found.claims.append((origin, _wording(block.text)))
        else:
            for start, end in _sentences(block):
                sentence, at = block.text[start:end], block.start + start
                words = _wording(sentence)
                if words.endswith(":") and end == len(block.text) and following:
                    words = words[chatter.unframed(words) :]
                    self._lead_ins[indent] = chatter.topic_of(words)[:_CONTEXT_CHARACTERS]
                    if chatter.only_announces(words) or _is_fragment(_wording(following.text)):
                        self._skip(at, at + len(sentence), "lead_in")
                        continue
                self._read_sentence(sentence, at, block.kind == "item" and start == 0)

    def _skip(self, start: int, end: int, reason: SkipReason) -> None:
        self.found.skipped.append(Skipped(start=start, end=end, reason=reason))

    def _read_sentence(self, sentence: str, at: int, opens_item: bool) -> None:
        words = _wording(sentence)
        if not any(map(str.isalnum, words)):
            if any(map(str.isalnum, sentence)):
                self._skip(at, at + len(sentence), "citation")
            return
        if words.endswith("?") or short_answers.TRUE_OR_FALSE.match(words):
            self._question = _last_question(words)
            self._skip(at, at + len(sentence), "question")
            return
        if chatter.is_pleasantry(words):
            self._skip(at, at + len(sentence), "pleasantry")
            return
        begin = chatter.unframed(sentence)
        pieces = list(self._pieces(sentence, begin))
        for number, (start, end, shared) in enumerate(pieces):
            # A clause without a citation of its own falls under the next one.
            cited = cited_numbers(sentence[start:end]) or cited_numbers(sentence[end:])
            origin = Origin(at + (start if number else 0), at + end, cited, sentence)
            words = _wording(sentence[start:end])
            words = chatter.unnumbered(words[chatter.unframed(words) :])
            if reason := chatter.why_skipped(words):
                self._skip(origin.start, origin.end, reason)
                continue
            claim = self._standing_alone(f"{shared} {words}".strip(), opens_item and not number)
            self.found.claims.append((origin, claim))
            self._question, self._previous = "", claim

    def _pieces(self, sentence: str, begin: int) -> Iterator[tuple[int, int, str]]:
        reply = short_answers.YES_OR_NO.match(sentence, begin)
        rest = sentence[reply.end() :].lstrip(" ,;:–—-") if reply else ""
        if reply and not short_answers.is_short(rest):  # "No, it closed in May" says two things
            if self._question:
                yield begin, reply.end(), ""
            begin = len(sentence) - len(rest)
        for start, end, shared in split_clauses(sentence[begin:], chatter.NO_ANSWER):
            yield begin + start, begin + end, plain(shared)

    def _standing_alone(self, words: str, opens_item: bool) -> str:
        if opens_item and _is_fragment(words):
            lead_in = ": ".join(filter(None, self._lead_ins.values()))
            heading = self._heading * (self._heading.lower() not in lead_in.lower())
            words = ": ".join(
                filter(None, [heading, lead_in or self._question * (not heading), words])
            )
        elif self._question and (
            short_answers.YES_OR_NO.match(words) or short_answers.is_short(words)
        ):
            words = short_answers.as_statement(self._question, words)
        else:
            asked = self._question and short_answers.as_statement(self._question, "")
            words = resolved(words, asked or self._previous)
        return words[:1].upper() + words[1:] + "." * words[-1:].isalnum()
