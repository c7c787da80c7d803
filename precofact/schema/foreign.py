"""Other libraries' documents and messages as plain JSON. None of those libraries is imported."""

import re
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from precofact.schema.records import plain_value

DEEPEVAL_MARKER = "deepeval_source="
_MARKED = re.compile(rf"{DEEPEVAL_MARKER}(.*?),deepeval_context=(.*)", re.DOTALL)


def plain_objects(value: Any) -> Any:
    """OpenAI's, Anthropic's, LangChain's and LlamaIndex's messages are all pydantic models."""
    if isinstance(value, BaseModel):
        return _jsonable(value.model_dump(exclude_none=True))
    if isinstance(value, dict):
        return {key: plain_objects(item) for key, item in value.items()}
    return list(map(plain_objects, value)) if isinstance(value, list | tuple) else value


def plain_document(document: Any) -> Any:
    """Anything that is not another library's document comes back as it is."""
    if isinstance(document, str):
        marked = _MARKED.fullmatch(document)
        return {"text": marked[2], "source": marked[1]} if marked else document
    if hasattr(document, "page_content"):  # LangChain
        return _described(document.page_content, document.metadata, document.id)
    if hasattr(document, "get_content"):  # LlamaIndex, with a score or without
        return _described(document.get_content(), document.metadata, document.node_id)
    if isinstance(document, dict) and document.get("class_name") == "NodeWithScore":
        return document.get("node")
    return document


def _described(text: str, metadata: dict[str, Any], identifier: str | None) -> dict[str, Any]:
    """The id is usually random, so it must not be taken for the name where there is a better."""
    return {"text": text, "metadata": _jsonable(metadata), "id_": identifier}


def _jsonable(value: Any) -> Any:
    return to_jsonable_python(plain_value(value), bytes_mode="base64", fallback=str)
