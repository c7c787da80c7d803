"""Reads a list of messages, in any of the usual shapes, as turns of one shape.

OpenAI's chat messages and Responses items, and Anthropic's messages, differ in where they put a
tool's result. LangChain, LlamaIndex, RAGAS and DeepEval vary the first of these a little.
"""

import json
from dataclasses import dataclass, field
from typing import Any

from precofact.schema.foreign import plain_document
from precofact.schema.records import MAX_EVIDENCE_CHARACTERS, Row, check_texts, listed_documents

MAX_MESSAGES = 10_000
_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_WORDS_UNDER = {"text": "text", "input_text": "text", "output_text": "text", "refusal": "refusal"}
_THOUGHTS = ("reasoning", "thinking", "redacted_thinking", "compaction")
_BOOKKEEPING = ("mcp_list_tools", "mcp_approval_request", "mcp_approval_response")


@dataclass
class Turn:
    number: int  # of its message, from 1
    role: str  # user, assistant, system or tool
    words: str = ""
    documents: list[Any] = field(default_factory=list)  # results and attachments

    def source(self, what: str) -> str:
        return f"message {self.number} ({what})"


def read_turns(messages: Any) -> list[Turn]:
    if not isinstance(messages, list):
        raise ValueError("must be a list of messages")
    if len(messages) > MAX_MESSAGES:
        raise ValueError(f"has {len(messages):,} messages; the limit is {MAX_MESSAGES:,}")
    reader, turns = _Reader(), []
    for number, message in enumerate(messages, 1):
        try:
            turns.append(reader.turn(number, message))
        except ValueError as error:
            raise ValueError(f"message {number}: {error}") from None
    return [turn for turn in turns if turn]


class _Reader:
    """A result gives only the id of its call, so the calls' names are kept on the way."""

    def __init__(self) -> None:
        self._tools: dict[str, Any] = {}

    def turn(self, number: int, message: Any) -> Turn | None:
        if not isinstance(message, dict):
            raise ValueError("must be an object with a `role` and a `content`")
        kind = str(message.get("role") or message.get("type") or "")
        if kind in _ROLES:
            return self._message(Turn(number, _ROLES[kind]), message)
        if message.get("role"):
            raise ValueError("field 'role': must be user, assistant, system, developer or tool")
        if kind.endswith(("_call", "_call_output")):
            return self._item(number, kind, message)
        if kind in _THOUGHTS + _BOOKKEEPING:
            return None
        raise ValueError("field 'role': is missing")

    def _message(self, turn: Turn, message: Row) -> Turn:
        key = "blocks" if message.get("blocks") else "content"
        if turn.role == "tool":
            turn.documents += self._result(turn, message, key)
            return turn
        content = message.get(key)
        if content is None and turn.role != "assistant":
            raise ValueError("field 'content': is missing")
        for call in _objects(message, "tool_calls"):
            self._note(call)
        if content is None:
            key = "refusal"
        turn.words, turn.documents = self._content(turn, message, key)
        turn.documents += map(plain_document, listed_documents(message.get("retrieval_context")))
        return turn

    def _item(self, number: int, kind: str, item: Row) -> Turn:
        """Of the Responses API. A tool that OpenAI runs itself has its result in its call."""
        turn = Turn(number, "assistant" if kind.endswith("_call") else "tool")
        if turn.role == "assistant":
            self._note(item)
        if turn.role == "tool" or item.get("output") is not None:
            turn.documents += self._result(turn, item, "output")
        for found in _objects(item, "results"):
            name = found.get("filename") or turn.source("tool")
            turn.documents.append({"source": name, "text": _text(found, "text")})
        return turn

    def _note(self, call: Row) -> None:
        function = call.get("function") or call.get("custom")
        name = (function if isinstance(function, dict) else call).get("name")
        self._tools[str(call.get("call_id") or call.get("id"))] = name

    def _result(self, turn: Turn, result: Row, key: str) -> list[Any]:
        call = result.get("tool_call_id") or result.get("tool_use_id") or result.get("call_id")
        name = result.get("name") or self._tools.get(str(call))
        content = result.get(key)
        if content is None and key not in result and not result.get("tool_use_id"):
            raise ValueError(f"field '{key}': is missing")
        if isinstance(content, str | None) or _are_parts(content):
            words, documents = self._content(turn, result, key)
        else:  # what the tool returned, before anyone made text of it
            words, documents = json.dumps(content, ensure_ascii=False, default=str), []
        source = turn.source(f"tool {name}" if name else "tool")
        return [{"source": source, "text": words}] * bool(words.strip()) + documents

    def _content(self, turn: Turn, holder: Row, key: str) -> tuple[str, list[Any]]:
        """Its own words, and the documents among its parts."""
        content = holder.get(key)
        if isinstance(content, str | None):
            return _text(holder, key, required=False), []
        if not isinstance(content, list):
            raise ValueError(f"field '{key}': must be text, or a list of parts")
        words, documents = [], []
        for number, given in enumerate(content, 1):
            part = {"type": "text", "text": given} if isinstance(given, str) else given
            try:
                if (kind := _kind(part)) in _WORDS_UNDER:
                    words.append(_text(part, _WORDS_UNDER[kind]))
                else:
                    documents += self._documents(turn, kind, part)
            except ValueError as error:
                raise ValueError(f"field '{key}', part {number}: {error}") from None
        # Anthropic cuts an answer wherever a citation begins or ends, even inside a sentence.
        is_cut = any(isinstance(part, dict) and part.get("citations") for part in content)
        return ("" if is_cut else "\n\n").join(words), documents

    def _documents(self, turn: Turn, kind: str, part: Row) -> list[Any]:
        if kind.endswith("tool_result"):
            return self._result(turn, part, "content")
        if kind.endswith(("tool_use", "_call")):
            self._note(part)
            return []
        if kind in _THOUGHTS:
            return []
        source = part.get("source")
        if kind == "search_result":
            words, others = self._content(turn, part, "content")
            return [{"source": source, "title": part.get("title"), "text": words}, *others]
        if kind == "document" and isinstance(source, dict) and not _is_binary(source):
            words, others = self._content(turn, source, "data" if source.get("data") else "content")
            return [{"source": part.get("title") or turn.source(kind), "text": words}, *others]
        # A picture, a sound or a PDF. It is listed, so that the output shows what was passed over.
        return [{"source": turn.source(f"{kind}, not read"), "text": ""}]


def _is_binary(source: Row) -> bool:
    return source.get("type") not in ("text", "content")


def _kind(part: Any) -> str:
    if not isinstance(part, dict):
        raise ValueError("must be an object with a `type`")
    return _text(part, "block_type" if part.get("block_type") else "type")


def _are_parts(content: Any) -> bool:
    """A tool's own rows may have a `type` too, but theirs is seldom one of these."""
    kinds = (*_WORDS_UNDER, "search_result", "web_search_result", "document", "image", "file")
    kinds += ("image_url", "input_image", "input_file")
    return isinstance(content, list) and all(
        isinstance(part, dict) and (part.get("type") or part.get("block_type")) in kinds
        for part in content
    )


def _objects(holder: Row, key: str) -> list[Row]:
    found = holder.get(key) or []
    if not (isinstance(found, list) and all(isinstance(each, dict) for each in found)):
        raise ValueError(f"field '{key}': must be a list of objects")
    return found


def _text(holder: Row, key: str, required: bool = True) -> str:
    if holder.get(key) is None:
        if required:
            raise ValueError(f"field '{key}': is missing")
        return ""
    try:
        check_texts([holder[key]], MAX_EVIDENCE_CHARACTERS, "text")
    except ValueError as error:
        raise ValueError(f"field '{key}': {error}") from None
    return holder[key]
