"""Writes 5W questions for a claim that came without any."""

import re
from collections.abc import Sequence
from typing import Any

import torch
import transformers

from precofact.language.sentences import split_sentences
from precofact.language.terms import terms
from precofact.models.aspects.fluency import fluent_cloze, reads_well
from precofact.models.aspects.parts import Part, checkable_parts, prose
from precofact.models.aspects.reader import Query, Reader
from precofact.models.encoders.encoder import shared_encoder
from precofact.models.encoders.tokens import batch_by_length
from precofact.schema import spec
from precofact.schema.verdicts import Kind, Span

_KINDS: dict[Kind, str] = {
    "how many": r"how (?:many|much|old|long|far|often)|what (?:percent\w*|number)",
    "when": r"when|(?:what|which) (?:year|date|day|month|time|century|decade)",
    "where": r"where|(?:what|which) (?:country|city|state|place)",
    "who": r"who|whom|whose",
    "why": r"why",
    "how": r"how",
    "what": r"what|which",
}
_PROMPT = "{sentence}\nAsk a question about this text. The answer must be: {answer}"
# A question may use these beside the claim's own words. Any other would be the model's invention.
_ASKING_WORDS = set(
    terms("name many much long old year date day time type kind place country city person people")
)
_MAX_QUESTION_TOKENS = 32
_ANSWER_SLACK = 4  # words that the claim's answer may have beyond the part that was asked for


def kind_of(question: str) -> Kind:
    """Going by the first question word."""
    found = [
        (match.start(), rank, kind)
        for rank, (kind, words) in enumerate(_KINDS.items())
        if (match := re.search(rf"\b(?:{words})\b", question, re.IGNORECASE))
    ]
    return min(found)[2] if found else "what"


def _around(claim: str, part: Part) -> tuple[str, str]:
    """The rest of the part's sentence, before it and after it."""
    text = prose(claim)
    touched = [span for span in split_sentences(text) if part.overlaps(*span)]
    return text[touched[0][0] : part.start], text[part.end : touched[-1][1]]


def cloze_question(claim: str, part: Part) -> str:
    """The claim's own sentence, with a question word in the part's place."""
    before, after = _around(claim, part)
    word: str = part.kind
    if part.kind in ("when", "where"):
        before = re.sub(r"\b(?:in|on|at) (?:the )?$", "", before, flags=re.IGNORECASE)
    elif part.kind in ("who", "what"):
        before, articles = re.subn(r"\b(?:the|an?) $", "", before, flags=re.IGNORECASE)
        word = "what" if articles else word
    return _as_question(before + word + after)


def fluent_question(claim: str, part: Part) -> str:
    """A cloze question, or none if it would be garbled."""
    before, after = _around(claim, part)
    cloze = fluent_cloze(before, claim[part.start : part.end], after, part.kind)
    return _as_question(cloze) if cloze else ""


def _as_question(text: str) -> str:
    question = " ".join(text.split()).rstrip(" .!?")
    return f"{question[0].upper()}{question[1:]}?"


class QuestionWriter:
    def __init__(self, settings: spec.Questions, fast: bool) -> None:
        self._settings = settings
        if settings.generator == "model":
            self.model = shared_encoder(settings.model, transformers.AutoModelForSeq2SeqLM, fast)

    def __call__(self, claims: Sequence[str], reader: Reader) -> list[list[str]]:
        """Questions that pass a round trip: asked of the claim, each returns its own part."""
        settings = self._settings
        parts = {claim: checkable_parts(claim)[: settings.limit] for claim in claims}
        waiting = [(claim, part) for claim, found in parts.items() for part in found]
        kept: dict[str, list[tuple[str, Span]]] = {claim: [] for claim in claims}
        # A part that the model's question misses gets a second try, with the plainer question.
        writers = [self._generate] * (settings.generator == "model") + [self._clozes]
        for write in writers:
            questions = write(waiting) if waiting else []
            asked = zip(questions, waiting, strict=True)
            answers = reader([Query(q, (claim,), read_all=True) for q, (claim, _) in asked])
            missed = []
            for (claim, part), question, answer in zip(waiting, questions, answers, strict=True):
                if answer.span is None or not _returns(answer.span, claim, part):
                    missed.append((claim, part))
                elif not any(_repeats(question, answer.span, *other) for other in kept[claim]):
                    kept[claim].append((question, answer.span))
            waiting = missed
        return [[q for q, _ in sorted(kept[claim], key=lambda k: k[1].start)] for claim in claims]

    def _clozes(self, parts: Sequence[tuple[str, Part]]) -> list[str]:
        write = fluent_question if self._settings.fluent else cloze_question
        return [write(claim, part) for claim, part in parts]

    @torch.inference_mode()
    def _generate(self, parts: Sequence[tuple[str, Part]]) -> list[str]:
        tokenizer = self.model.tokenizer
        prompts = []
        for claim, part in parts:
            before, after = _around(claim, part)
            answer = claim[part.start : part.end]
            prompt = _PROMPT.format(answer=answer, sentence=before + answer + after)
            prompts.append(tokenizer.single(tokenizer.ids(prompt)))
        questions = [""] * len(prompts)
        # Each step of decoding reads all the weights, so it pays to fill the batch.
        for batch in batch_by_length(list(map(len, prompts)), 2 * self.model.batch_tokens):
            inputs = tokenizer.pad([prompts[i] for i in batch], self.model.device)
            settings: dict[str, Any] = {"do_sample": False, "num_beams": 1, "max_length": None}
            output = self.model.model.generate(
                **inputs, max_new_tokens=_MAX_QUESTION_TOKENS, **settings
            )
            texts = tokenizer.stock.batch_decode(output, skip_special_tokens=True)
            for index, text in zip(batch, map(str.strip, texts), strict=True):
                fluent = reads_well(text) or not self._settings.fluent
                if fluent and _is_faithful(text, *parts[index]):
                    questions[index] = text[0].upper() + text[1:].removesuffix("?").rstrip() + "?"
        return questions


def _is_faithful(question: str, claim: str, part: Part) -> bool:
    asked = set(terms(question)) - _ASKING_WORDS
    gives_away = set(terms(claim[part.start : part.end])) <= asked
    invented = asked - set(terms(claim))
    return question.endswith("?") and 4 * len(invented) < len(asked) and not gives_away


def _returns(answer: Span, claim: str, part: Part) -> bool:
    extra = len(answer.text.split()) - len(claim[part.start : part.end].split())
    return part.overlaps(answer.start, answer.end) and extra <= _ANSWER_SLACK


def _repeats(question: str, answer: Span, other_question: str, other_answer: Span) -> bool:
    return question.lower() == other_question.lower() or answer == other_answer
