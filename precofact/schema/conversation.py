"""What in a conversation is the text, what may support it, and what only explains it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sentencex

from precofact.schema.messages import Turn, read_turns
from precofact.schema.records import MAX_EVIDENCE_CHARACTERS, check_texts

_MESSAGE = re.compile(r"message \d+ \((.*)\)", re.DOTALL)
_LINE = re.compile(r"\S(?:[^\n]|\n(?=[a-z])){0,20000}")  # with the lines that it wraps onto
_ASKS = re.compile(r"[?？](?!\w)")  # not the one in an address
_CLOSED = re.compile(r"[.!|}\]][\s\"'”’)*`]*$")  # as a sentence, a table's row or JSON is
_REPLY_WORDS = 5


@dataclass(frozen=True)
class Conversation:
    text: str
    evidence: list[Any]
    prompt: str


def is_message(source: str | None) -> bool:
    """Whether a document of this name is part of a message, rather than one that was listed."""
    return bool(_MESSAGE.fullmatch(source or ""))


def is_talk(source: str | None) -> bool:
    """Whether it is the user's or the system's words, which leave an index still to be searched."""
    found = _MESSAGE.fullmatch(source or "")
    return found is not None and found[1] in ("user", "system")


def read_conversation(messages: Any, most_characters: int) -> Conversation:
    """The assistant's last message is the text, and what follows it cannot have informed it."""
    turns = read_turns(messages)
    while turns and turns[-1].role != "assistant":
        turns.pop()
    if not turns:
        raise ValueError("no message has the role 'assistant', so there is no text to check")
    *earlier, answer = turns
    try:
        check_texts([answer.words], most_characters, "text")
        if not answer.words.strip():
            raise ValueError("has no text, and this is the assistant's last message")
    except ValueError as error:
        raise ValueError(f"message {answer.number}: field 'content': {error}") from None
    check_texts([turn.words for turn in earlier], MAX_EVIDENCE_CHARACTERS, "text")
    documents = [document for turn in turns for document in turn.documents]
    return Conversation(answer.words, [*documents, *_told(earlier)], _prompt(earlier))


def _prompt(earlier: list[Turn]) -> str:
    spoken = [turn for turn in earlier if turn.role in ("user", "assistant") and turn.words.strip()]
    while spoken and spoken[-1].role != "user":  # "Let me look that up."
        spoken.pop()
    if len(spoken) == 1:
        return spoken[0].words
    return "\n".join(f"{turn.role.title()}: {turn.words}" for turn in spoken)


def _told(earlier: list[Turn]) -> Iterator[dict[str, str]]:
    """What the system and the user told the assistant. Its own words support nothing."""
    has_spoken = was_asked = False
    for turn in earlier:
        if turn.role == "assistant":
            # Before the user has spoken, a question is only "How can I help?"
            was_asked = has_spoken and bool(_ASKS.search(turn.words))
            continue
        words = _stated(turn.words, was_asked) if turn.role == "user" else turn.words
        has_spoken |= turn.role == "user"
        if words.strip():
            yield {"source": turn.source(turn.role), "text": words}


def _stated(words: str, was_asked: bool) -> str:
    """Without its questions, or "Why did it close in 1987?" would support that it closed then.

    People often leave the last mark out, so a last sentence that has none may be a question too.
    It counts only where it is all of a short reply, such as "4417".
    """
    starts = sorted(set(_sentence_starts(words)))
    sentences = [words[a:b] for a, b in zip(starts, [*starts[1:], len(words)], strict=False)]
    is_reply = was_asked and len(words.split()) <= _REPLY_WORDS
    if sentences and not (is_reply or _CLOSED.search(sentences[-1].rstrip()[-20:])):
        sentences.pop()
    return "".join(sentence for sentence in sentences if not _ASKS.search(sentence)).strip()


def _sentence_starts(words: str) -> Iterator[int]:
    for line in _LINE.finditer(words):
        yield line.start()
        for sentence in sentencex.get_sentence_boundaries("en", line.group()):
            if sentence["text"].strip():
                yield line.start() + sentence["start_index"]
