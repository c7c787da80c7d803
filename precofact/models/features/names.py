"""The features' names, in the order that models read them, and the texts they are taken from."""

from precofact.schema.cases import Case

TEXTS = ["claim", "evidence", "question", "claim_answer", "evidence_answer"]
COUNTS = [
    "characters",
    "words",
    "capitals",
    "capital_words",
    "punctuation",
    "quoted_words",
    "sentences",
    "unique_words",
    "hashtags",
    "mentions",
    "stop_words",
]
PAIRINGS = ["text", "answer"]  # claim against evidence; the claim's answers against the evidence's
SIMILARITIES = ["simcse", "mpnet", "fuzz", "tfidf", "rouge"]

NAMES = [f"{text}_{count}" for text in TEXTS for count in COUNTS]
NAMES += [f"{pairing}_{similarity}" for pairing in PAIRINGS for similarity in SIMILARITIES]


def texts_of(case: Case) -> dict[str, list[str]]:
    evidence = "\n".join(case.documents)
    texts = [[case.claim], [evidence], case.questions, case.claim_answers, case.evidence_answers]
    return dict(zip(TEXTS, texts, strict=True))


def pairs_of(case: Case) -> dict[str, list[tuple[str, str]]]:
    answers = list(zip(case.claim_answers, case.evidence_answers, strict=True))
    return {"text": [(case.claim, "\n".join(case.documents))], "answer": answers}


def is_blank(pair: tuple[str, str]) -> bool:
    """Such a pair has similarity 0, by every measure."""
    return not all(map(str.strip, pair))
