"""A claim or a text, and all that is known about it so far. Each stage fills in more."""

from dataclasses import dataclass, field, replace

from precofact.schema.checked import CheckedText, Skipped
from precofact.schema.records import Record, listed_documents
from precofact.schema.texts import MAX_TEXT_CHARACTERS, TextRecord, own_name, own_place
from precofact.schema.verdicts import Aspect, Conflict, Span, Verdict


@dataclass(frozen=True)
class Opinion:
    probabilities: list[float] | None  # Support, Neutral, Refute; None if it gave no answer
    passages: list[Span]  # the evidence that it read
    warnings: list[str]


ROLES = ("asserts", "pleasantry", "opinion", "no_answer")  # what a sentence may be doing


@dataclass(frozen=True)
class Marks:
    """What the marker makes of a sentence."""

    odds: list[float]  # in label order
    roles: list[float]  # in the order of `ROLES`
    words: list[tuple[int, int, float]]  # of the claim, each with the chance that it fails
    warnings: list[str]


@dataclass(frozen=True)
class Excerpt:
    text: str  # what a model reads
    passages: list[Span]  # where that comes from
    leads: list[tuple[Span, float]] = field(default_factory=list)  # as a search ranked them
    sides: list[Span] = field(default_factory=list)  # each file's best, if several have one
    on_subject: bool = True  # if not, it may support the claim but cannot refute it
    working: str | None = None
    instead: dict[int, str] = field(default_factory=dict)  # for the claim's amount at an offset


@dataclass(frozen=True)
class Origin:
    """Where a claim stands in the text that it comes from."""

    start: int
    end: int
    cited: tuple[int, ...] = ()  # sources, numbered from 1
    written: str = ""  # the sentence as it stands, with its marks and citations
    shape: str = "prose"  # the kind of its block
    context: str = ""  # what a reader has just before it, which explains it and proves nothing
    setting: tuple[str, ...] = ()  # what may name its subject and its period, nearest first


@dataclass(frozen=True)
class Provenance:
    """Where a document comes from."""

    source: str | None
    place: str | None = None
    rows: tuple[int, ...] = ()  # from a spreadsheet: the row that each line shows, or 0
    title: str | None = None  # of the whole file
    date: str | None = None  # that the file gives itself, as 2024-03-09

    def place_of(self, document: str, start: int, end: int) -> str | None:
        lines = slice(document.count("\n", 0, start), document.count("\n", 0, end) + 1)
        if not (rows := list(filter(None, self.rows[lines]))):
            return self.place
        named = f"row {rows[0]}" if len(rows) == 1 else f"rows {rows[0]} to {rows[-1]}"
        return f"{self.place}, {named}" if self.place else named


@dataclass(frozen=True)
class Match:
    """How a passage that an index found fits the claim."""

    fit: float  # its score, as a share of the best one's
    cosine: float
    covered: float  # of the claim's wording, with rare words counting for most
    is_of_another: bool  # it has another name in the place of one of the claim's
    subject: str  # the names in the claim that its whole document is about


@dataclass(frozen=True)
class Case:
    claim: str
    documents: tuple[str, ...]
    questions: list[str] = field(default_factory=list)
    claim_answers: list[str] = field(default_factory=list)
    evidence_answers: list[str] = field(default_factory=list)
    aspects: list[Aspect] = field(default_factory=list)
    conflict: Conflict | None = None
    warnings: list[str] = field(default_factory=list)
    features: dict[str, float] = field(default_factory=dict)
    opinions: dict[str, Opinion] = field(default_factory=dict)  # by member
    record: Record | None = None  # it may hold gold, so it is only for writing the output
    verdict: Verdict | None = None
    origin: Origin | None = None  # if it is part of a text
    excerpt: Excerpt | None = None  # once what to read has been chosen
    marks: Marks | None = None
    should_cite: tuple[int, ...] = ()  # the sources that support it, where those it cites do not
    provenance: tuple[Provenance, ...] = ()  # of each document, if any is known
    searched: bool = False  # whether the documents were found in an index
    matches: tuple[Match, ...] = ()  # how well each of those fits, until they are weighed
    memory_key: str = ""  # what it is remembered by, if the flow has a memory
    recalled: bool = False  # an earlier run has done all but its score

    @property
    def has_evidence(self) -> bool:
        return any(map(str.strip, self.documents))

    @property
    def role(self) -> str:
        roles = self.marks.roles if self.marks else [1.0]
        return "asserts" if roles[0] >= 0.5 else ROLES[roles.index(max(roles[1:]), 1)]

    @property
    def passages(self) -> list[Span]:
        """All the evidence that a model has read for its verdict."""
        marked = self.excerpt.passages if self.excerpt and self.marks else []
        return marked + [span for opinion in self.opinions.values() for span in opinion.passages]

    def cited(self, span: Span) -> Span:
        """With its source and its place."""
        if not self.provenance:
            return span
        known = self.provenance[span.document]
        place = known.place_of(self.documents[span.document], span.start, span.end)
        return span.model_copy(update={"source": known.source, "place": place})

    @classmethod
    def of(cls, record: Record) -> "Case":
        return cls(record.claim, record.documents, record.question, record=record)

    @classmethod
    def with_answers_of(cls, record: Record) -> "Case":
        """For records whose answers the reader wrote, or that the user chose to train on."""
        count = len(record.question)
        claim_answers, evidence_answers = (
            [answer or "" for answer in (answers + [None] * count)[:count]]
            for answers in (record.claim_answer, record.evidence_answer)
        )
        texts = record.claim, record.documents, record.question, claim_answers, evidence_answers
        return cls(*texts, record=record)

    @classmethod
    def prepared(cls, record: Record) -> "Case":
        """A training row, with what the stages before the members added to it."""
        aspects = (record.model_extra or {}).get("aspects", [])
        return replace(
            cls.with_answers_of(record), aspects=list(map(Aspect.model_validate, aspects))
        )


WHOLE = (0, MAX_TEXT_CHARACTERS)


@dataclass(frozen=True)
class TextCase:
    record: TextRecord
    part: tuple[int, int] = WHOLE  # only what starts in it is checked
    claims: list[Case] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    checked: CheckedText | None = None

    @property
    def documents(self) -> tuple[str, ...]:
        return self.record.documents

    @property
    def provenance(self) -> tuple[Provenance, ...]:
        return tuple(
            Provenance(own_name(each), own_place(each))
            for each in listed_documents(self.record.evidence)
        )

    @property
    def result(self) -> CheckedText:
        assert self.checked, "a text has been through its stages"
        return self.checked
