"""A member that asks a chat model."""

from collections.abc import Sequence
from typing import Any

from precofact.models.prompting.client import Chat, fitting_evidence
from precofact.models.prompting.designs import VERDICT_PROMPTS
from precofact.models.prompting.replies import parse_verdict
from precofact.retrieval.evidence import join_passages
from precofact.schema import spec
from precofact.schema.cases import Case, Opinion
from precofact.schema.verdicts import Span

UNPARSED = "the reply could not be parsed"


class PromptedMember:
    def __init__(self, settings: spec.Prompted) -> None:
        self._settings = settings
        self._chat = Chat(settings)

    def __call__(self, cases: Sequence[Case]) -> list[Opinion]:
        shown = [self._material(case) for case in cases]
        instruction = VERDICT_PROMPTS[self._settings.prompt]
        replies = self._chat.ask(instruction, [material for material, _ in shown])
        opinions = []
        for reply, (_, passages) in zip(replies, shown, strict=True):
            verdict = parse_verdict(reply.text)
            opinions.append(
                Opinion(verdict, passages, [] if verdict else [reply.fault or UNPARSED])
            )
        return opinions

    def _material(self, case: Case) -> tuple[dict[str, Any], list[Span]]:
        material: dict[str, Any] = {}
        passages = []
        if self._settings.prompt != "qa-only":
            passages = fitting_evidence(case.claim, case.documents, self._settings.evidence_words)
            material = {"claim": case.claim, "evidence": join_passages(passages)}
        if self._settings.needs_answers:
            answers = zip(case.questions, case.claim_answers, case.evidence_answers, strict=True)
            material["questions"] = [
                {"question": question, "claim_answer": claimed, "evidence_answer": found}
                for question, claimed, found in answers
            ]
        return material, passages
