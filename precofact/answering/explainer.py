"""The paper's first phase, and our comparison on top: from cases to their aspects."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from precofact.answering.comparison import AnswerPair, Judge, guess_stands
from precofact.answering.questions import QuestionWriter, kind_of
from precofact.answering.reader import Answer, ExtractiveReader, Query, Reader
from precofact.recipes import schema
from precofact.records import Aspect, Case, Explanation


class Explainer:
    """Each of its models loads when a case first needs it."""

    def __init__(self, recipe: schema.Recipe, fast: bool) -> None:
        self._recipe = recipe
        self._fast = fast
        self._write_questions = QuestionWriter(recipe.questions, fast)
        self._judge = Judge(recipe.judge, fast)

    @cached_property
    def _reader(self) -> Reader:
        settings = self._recipe.reader
        if isinstance(settings, schema.PromptedReader):
            from precofact.answering.prompted import PromptedReader

            return PromptedReader(settings)
        return ExtractiveReader(settings, self._fast)

    def _read(self, queries: Sequence[Query]) -> list[Answer]:
        distinct = list(dict.fromkeys(queries))
        answers = dict(zip(distinct, self._reader(distinct), strict=True)) if distinct else {}
        return [answers[query] for query in queries]

    def load_models(self, answers: bool) -> None:
        _ = self._judge.model, answers and self._reader
        if answers and self._recipe.questions.generator == "model":
            _ = self._write_questions.model

    def _answer(self, cases: Sequence[Case]) -> list[tuple[Case, list[tuple[Answer, Answer]]]]:
        unasked = [case.claim for case in cases if not any(map(str.strip, case.questions))]
        written = dict(zip(unasked, self._write_questions(unasked, self._read), strict=True))
        questions = [
            case.questions if any(map(str.strip, case.questions)) else written[case.claim]
            for case in cases
        ]
        queries = [
            query
            for case, asked in zip(cases, questions, strict=True)
            for q in asked
            for query in (Query(q, (case.claim,), read_all=True), Query(q, case.documents))
        ]
        answers = iter(self._read(queries))
        answered = []
        for case, asked in zip(cases, questions, strict=True):
            pairs = []
            for question in asked:
                claimed, found = next(answers), next(answers)
                if (
                    claimed.span
                    and found.guess
                    and guess_stands(case, question, claimed.span, found.guess)
                ):
                    found = replace(found, span=found.guess)
                pairs.append((claimed, found))
            case = replace(
                case,
                questions=asked,
                claim_answers=[claimed.text for claimed, _ in pairs],
                evidence_answers=[found.text for _, found in pairs],
            )
            answered.append((case, pairs))
        return answered

    def answer(self, cases: Sequence[Case]) -> list[Case]:
        """The cases with questions and answers, and no comparison: what members need."""
        return [case for case, _ in self._answer(cases)]

    def __call__(self, cases: Sequence[Case], answers: bool = True) -> list[Explanation]:
        answered = self._answer(cases) if answers else [(case, []) for case in cases]
        comparable = [
            AnswerPair.of(case, question, claimed.span, found.span)
            for case, pairs in answered
            for question, (claimed, found) in zip(case.questions, pairs, strict=False)
            if claimed.span and found.span
        ]
        statuses = iter(self._judge.statuses(comparable))
        explanations = []
        for (case, pairs), conflict in zip(answered, self._judge.conflicts(cases), strict=True):
            aspects = [
                Aspect(
                    kind=kind_of(question),
                    question=question,
                    claim_answer=claimed.text,
                    evidence_answer=found.text,
                    claim_span=claimed.span,
                    evidence_span=found.span,
                    status=next(statuses) if claimed.span and found.span else "unanswered",
                )
                for question, (claimed, found) in zip(case.questions, pairs, strict=False)
            ]
            warnings = {f"reader: {a.warning}" for pair in pairs for a in pair if a.warning}
            explanations.append(Explanation(case, aspects, conflict, sorted(warnings)))
        return explanations
