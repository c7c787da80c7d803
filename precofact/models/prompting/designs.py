"""The ten prompt designs of the paper's Table 11, and its prompt for answering."""

from precofact.schema.spec import Design

_TASK = "You will get a claim and some evidence. "
_ODDS = "Estimate the odds that the evidence supports the claim, is neutral, or refutes it. "
_ODDS_FORMAT = "End with one line in this form: Support: N%, Neutral: N%, Refute: N%"
_LABEL_FORMAT = "End with your choice in braces: {Support}, {Neutral} or {Refute}."
_SUMMARY = "Begin with a short summary of the evidence. "
_ANSWERS = "questions, each with the claim's answer and the evidence's answer. "
_EXAMPLES = """Three examples:
{"claim": "The ferry runs twice a day.", "evidence": "Sailings leave at 8:00 and 17:00 daily."}
Support: 94%, Neutral: 5%, Refute: 1%
{"claim": "The ferry carries cars.", "evidence": "The ferry was repainted last spring."}
Support: 3%, Neutral: 95%, Refute: 2%
{"claim": "The ferry is free.", "evidence": "A single ticket costs nine euros."}
Support: 1%, Neutral: 3%, Refute: 96%
"""

VERDICT_PROMPTS: dict[Design, str] = {
    "zero-shot": _TASK
    + "Say whether the evidence supports the claim, is neutral on it, or refutes it. "
    + _LABEL_FORMAT,
    "few-shot": _TASK + _ODDS + _EXAMPLES + _ODDS_FORMAT,
    "probability": _TASK + _ODDS + _ODDS_FORMAT,
    "summarized": _TASK + _SUMMARY + _ODDS + _LABEL_FORMAT,
    "defined": _TASK
    + _ODDS
    + "Support: they concern the same matter, and the claim is probably true. "
    + "Refute: they concern the same matter, and the claim is probably false. "
    + "Neutral: the evidence does not bear on the claim. "
    + _ODDS_FORMAT,
    "characterized": "You work as a fact-checker at a newspaper. " + _TASK + _ODDS + _ODDS_FORMAT,
    "chain-of-thought": _TASK + _SUMMARY + "Then reason step by step. " + _ODDS + _LABEL_FORMAT,
    "socratic": _TASK
    + "List five points from the evidence in the claim's favour and five against it. Rate each "
    + "from 0 to 1 for likelihood and for importance, and multiply the two. Add the products in "
    + "favour and subtract those against. Above 0.1 choose Support, below -0.1 Refute, and "
    + "otherwise Neutral. "
    + _LABEL_FORMAT,
    "with-qa": "You will get a claim, some evidence, and " + _ANSWERS + _ODDS + _LABEL_FORMAT,
    "qa-only": "You will get " + _ANSWERS + _ODDS + _LABEL_FORMAT,
}

NO_ANSWER = "NONE"
ANSWER_PROMPT = (
    "You will get a context and a question. Reply with the shortest stretch of the context that "
    f"answers the question, copied word for word, and nothing else. "
    f"If there is none, reply {NO_ANSWER}."
)
