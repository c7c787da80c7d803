"""Runs the RAG guide's Python word for word, in real chains whose LLM is scripted."""

import re

import pytest
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.llms import ChatMessage, CompletionResponse, MockLLM
from llama_index.core.schema import TextNode

from precofact import CheckedText
from precofact.schema.texts import TextRecord, documents_of, own_name, own_place
from tests.tiny import ROOT

SOURCE, ANSWER = "The ferry sails daily.", "It sails daily (ferry.pdf, p. 2)."
LOADING, MESSAGES, LANGCHAIN, LLAMA_INDEX = re.findall(
    r"(?s)```python\n(.*?)```", (ROOT / "docs/guides/rag.md").read_text()
)


@pytest.fixture
def follow(recipe_file):
    def run(lines, **yours):
        exec(LOADING.replace("load()", f"load({recipe_file!r}, answers=False)") + lines, yours)
        checked = yours["checked"]
        assert checked.prompt == "When does the ferry sail?"
        assert CheckedText.model_validate_json(checked.model_dump_json()).text == checked.text
        return checked

    return run


def assert_read(checked):
    [document] = checked.evidence
    assert (checked.text, documents_of(document)) == (ANSWER, (SOURCE,))
    assert (own_name(document), own_place(document)) == ("ferry.pdf", "page 2")


def test_messages(follow):
    assert list(map(own_name, follow(MESSAGES).evidence)) == ["message 2 (tool timetable)"]


def test_langchain(follow):
    metadata = {"source": "ferry.pdf", "page": 1, "page_label": "2", "folder": ROOT}
    store = InMemoryVectorStore(DeterministicFakeEmbedding(size=4))
    store.add_documents([Document(SOURCE, metadata=metadata)])
    prompt = ChatPromptTemplate.from_template("{context}\n{question}")
    llm = FakeListChatModel(responses=[ANSWER])
    assert_read(follow(LANGCHAIN, retriever=store.as_retriever(), prompt=prompt, llm=llm))


def test_llama_index(follow, monkeypatch):
    class Scripted(MockLLM):
        def complete(self, prompt, **_):
            return CompletionResponse(text=ANSWER if SOURCE in prompt else "")

    monkeypatch.setattr("llama_index.core.global_tokenizer", str.split)  # it might download its own
    node = TextNode(text=SOURCE, metadata={"file_name": "ferry.pdf", "page_label": "2"})
    index = VectorStoreIndex([node], embed_model=MockEmbedding(embed_dim=4))
    checked = follow(LLAMA_INDEX, query_engine=index.as_query_engine(llm=Scripted()))
    assert_read(checked)
    [saved] = (hit.model_dump() for hit in index.as_retriever().retrieve("ferry"))
    assert TextRecord(text=ANSWER, evidence=[saved]).documents == (SOURCE,)


def test_their_messages_read_too():
    call = {"name": "timetable", "args": {}, "id": "1"}
    langchain = [HumanMessage("When?"), AIMessage("", tool_calls=[call])]
    langchain += [ToolMessage(SOURCE, tool_call_id="1"), AIMessage(ANSWER)]
    said = {"user": "When?", "tool": SOURCE, "assistant": ANSWER}
    llama_index = [ChatMessage(role=role, content=words) for role, words in said.items()]
    for messages in (langchain, llama_index):
        record = TextRecord.model_validate({"messages": messages})
        assert (record.text, record.documents, record.prompt) == (ANSWER, (SOURCE,), "When?")
