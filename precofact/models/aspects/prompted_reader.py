"""A reader that asks a chat model, and keeps only answers that are in the text."""

from collections.abc import Sequence

from precofact.models.aspects.alignment import align
from precofact.models.aspects.reader import Answer, Query
from precofact.models.prompting.client import Chat, Reply, fitting_evidence
from precofact.models.prompting.designs import ANSWER_PROMPT, NO_ANSWER
from precofact.retrieval.evidence import evidence_of, join_passages
from precofact.schema import spec
from precofact.schema.verdicts import Span


class PromptedReader:
    def __init__(self, settings: spec.PromptedReader) -> None:
        self._words = settings.evidence_words
        self._chat = Chat(settings)

    def __call__(self, queries: Sequence[Query]) -> list[Answer]:
        contexts = {query: self._context(query) for query in queries if query.question.strip()}
        materials = [
            {"context": join_passages(passages), "question": query.question}
            for query, passages in contexts.items()
        ]
        replies = dict(zip(contexts, self._chat.ask(ANSWER_PROMPT, materials), strict=True))
        return [_answer(replies.get(q, Reply(NO_ANSWER)), contexts.get(q, [])) for q in queries]

    def _context(self, query: Query) -> list[Span]:
        if query.read_all:
            return evidence_of(query.documents).whole()
        return fitting_evidence(query.question, query.documents, self._words)


def _answer(reply: Reply, passages: list[Span]) -> Answer:
    text = reply.text.strip(' \n."')
    if reply.fault or text.upper() == NO_ANSWER:
        return Answer(None, reply.fault)
    span = align(text, passages)
    return Answer(span, None if span else "a reply was not a span of the text, and was left out")
