import pytest

from precofact.language.values.statuses import in_full
from precofact.models.aspects.agreement import AnswerPair, guess_stands, plain_status
from precofact.models.aspects.parts import checkable_parts
from precofact.models.aspects.questions import (
    QuestionWriter,
    cloze_question,
    fluent_question,
    kind_of,
)
from precofact.models.aspects.reader import Answer
from precofact.schema.cases import Case
from precofact.schema.records import Record
from precofact.schema.spec import Questions
from precofact.schema.verdicts import Span

CLAIM = (
    "Ana Lund sold more than 30 boats in Bergen on 3 May 2019 because prices rose. https://t.co/A1"
)


@pytest.mark.parametrize(
    ("claimed", "found", "status"),
    [
        ("33", "thirty-three", "agrees"),
        ("Saprissa", "Deportivo Saprissa", "agrees"),
        ("Deportivo Saprissa", "Saprissa", "agrees"),
        ("more than 30", "33", "agrees"),
        ("more than 33", "33", "differs"),
        ("at least 33", "33", "agrees"),
        ("more than 30", "over 20", "unanswered"),
        ("under $ 2.5 million", "2,600,000", "differs"),
        ("2.5 million", "2,530,000", "agrees"),
        ("about 100", "96", "agrees"),
        ("before 1990", "1991", "differs"),
        ("after 43 reviews", "43", "agrees"),
        ("1987", "1991", "differs"),
        ("84 %", "168", None),
        ("3 May 2019", "May 2019", "unanswered"),
        ("7 miles", "7 km", "differs"),
        ("7 km", "7,000 metres", "agrees"),
        ("three hours", "180 minutes", "agrees"),
        ("$40m", "£40m", "differs"),
        ("$40m", "40 million dollars", "agrees"),
        ("-12", "12", "differs"),
        ("9 April 2021", "2021-04-09", "agrees"),
        ("9 April 2021", "April 10, 2021", "differs"),
        ("the 1960s", "1964", "agrees"),
        ("a quarter of a million", "250,000", "agrees"),
        ("Dakota", "North Dakota", "differs"),
        ("New Mexico", "Mexico", "differs"),
        ("South Korea", "North Korea", "differs"),
        ("guilty", "not guilty", None),
        ("Leeds", "Rotterdam", None),
    ],
)
def test_what_takes_no_model(claimed, found, status):
    assert plain_status(AnswerPair("?", claimed, found)) == status


@pytest.mark.parametrize(
    ("claimed", "guess", "stands"),
    [
        ("31 metres", "28 metres", True),
        ("1987", "1979", True),
        ("31 metres", "1979", False),
        ("ninety", "1979", False),
        ("1987", "28 metres", False),
    ],
)
def test_a_declined_answer_stands_only_beside_one_of_its_kind(claimed, guess, stands):
    claim, evidence = f"The tower: {claimed}.", "The tower, of 28 metres, was built in 1979."
    spans = [
        Span.of((text,), 0, text.index(part), text.index(part) + len(part))
        for text, part in ((claim, claimed), (evidence, guess))
    ]
    case = Case.of(Record(id=0, claim=claim, evidence=evidence))
    assert guess_stands(case, "What of the tower?", *spans) == stands


def test_a_number_gets_back_its_bound_and_scale():
    assert in_full("It made more than $ 5 million .", 20, 21) == "more than $ 5 million"


def test_parts_and_their_questions():
    parts = {CLAIM[part.start : part.end]: part for part in checkable_parts(CLAIM)}
    kinds = {
        "3 May 2019": "when",
        "more than 30": "how many",
        "because prices rose": "why",
        "Bergen": "where",
        "Ana Lund": "who",
    }
    assert {text: parts[text].kind for text in kinds} == kinds
    assert "t.co" not in "".join(parts)
    assert (
        cloze_question(CLAIM, parts["Bergen"])
        == "Ana Lund sold more than 30 boats where on 3 May 2019 because prices rose?"
    )


@pytest.mark.parametrize(
    ("claim", "questions"),
    [
        (
            "The Telby viaduct opened in 1902.",
            ["The Telby viaduct opened when?", "Which viaduct opened in 1902?"],
        ),
        ("In 1902 Ida Moen left Oslo.", ["Ida Moen left Oslo when?"]),
        ("It cost $9 million.", ["It cost how much?"]),
    ],
)
def test_fluent_questions(claim, questions):
    assert {fluent_question(claim, part) for part in checkable_parts(claim)} >= set(questions)


@pytest.mark.parametrize(
    ("claim", "part"),
    [
        ("Lack of vitamin B6 harms nerves.", "B6"),
        ("It was rated 5.4/10 by critics.", "10"),
        ("Cases of measles rose in 15 Bulgarian provinces.", "Bulgarian"),
        ("Cases of measles rose in 15 Bulgarian provinces.", "Cases"),
    ],
)
def test_a_piece_of_a_phrase_gets_no_question(claim, part):
    [found] = [p for p in checkable_parts(claim) if claim[p.start : p.end] == part]
    assert cloze_question(claim, found) and not fluent_question(claim, found)


def test_the_rest_of_a_name_is_no_part():
    claim = "The Harwick bridge is painted green."
    assert [claim[p.start : p.end] for p in checkable_parts(claim)] == ["green", "Harwick"]


@pytest.mark.parametrize(
    ("question", "kind"),
    [("In what year?", "when"), ("How much, and who?", "how many"), ("Did he?", "what")],
)
def test_kinds(question, kind):
    assert kind_of(question) == kind


@pytest.mark.parametrize("generator", ["cloze", "model"])
def test_only_questions_that_return_their_part_are_kept(tiny, generator):
    def always_bergen(queries):
        start = CLAIM.index("Bergen")
        return [
            Answer(Span.of((CLAIM,), 0, start, start + 6) if q.question else None) for q in queries
        ]

    # The tiny model writes nonsense, so its parts get their second try.
    write = QuestionWriter(Questions(generator=generator, model=tiny["t5"]), False)
    [[question], none] = write([CLAIM, "..."], always_bergen)
    assert (kind_of(question), none) == ("where", [])
