"""What goes in: a record, its limits, and how it is checked."""

from collections.abc import Callable, Mapping
from functools import partial
from math import isnan
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import to_json

from precofact.schema.errors import PrecofactError, describe
from precofact.schema.labels import LABELS, Label, label_named, parse_label

MAX_EVIDENCE_CHARACTERS = 2_000_000
MAX_CLAIM_CHARACTERS = 5_000
MAX_QUESTION_CHARACTERS = 5_000
MAX_QUESTIONS = 64
MAX_DOCUMENTS = 10_000

Row = dict[str, Any]
SOFT_LABEL = "soft_label"
_OF_A_VERDICT = {"probabilities", "passages", "needs_review"}
_ODDS = TypeAdapter(dict[str, Annotated[float, Field(ge=0, le=1)] | None])


def check_texts(texts: list[Any], limit: int, expected: str) -> None:
    if not all(isinstance(text, str) for text in texts):
        raise ValueError(f"must be {expected}")
    if (length := sum(map(len, texts))) > limit:
        raise ValueError(f"has {length:,} characters; the limit is {limit:,}")
    try:
        for text in texts:
            text.encode()
    except UnicodeEncodeError:
        raise ValueError("holds half of a surrogate pair, which is not valid Unicode") from None


def check_writable(name: str, value: Any) -> None:
    try:
        to_json([[[{name: value}]]], fallback=str)  # about as deep as in a batch's reply
    except ValueError:
        raise ValueError(f"field {name!a}: is not valid Unicode, or nests too deep") from None


def _as_list(value: Any) -> list[Any]:
    if value is None or value == "":
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def listed_documents(evidence: Any) -> list[Any]:
    documents = _as_list(evidence)
    if len(documents) > MAX_DOCUMENTS:
        raise ValueError(f"has {len(documents):,} documents; the limit is {MAX_DOCUMENTS:,}")
    return documents


def _parse_id(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():  # a column with gaps, from pandas
        return int(value)
    if value is not None and type(value) is not int:
        check_texts([value], MAX_CLAIM_CHARACTERS, "text or a whole number")
    return value


def _parse_answers(value: Any) -> list[str | None]:
    answers = [str(a) if isinstance(a, int | float) else a for a in _as_list(value)]
    known = [answer for answer in answers if answer is not None]
    check_texts(known, MAX_EVIDENCE_CHARACTERS, "a list of texts")
    return answers


AnyId = Annotated[int | str | None, BeforeValidator(_parse_id)]
AnyLabel = Annotated[Label | None, BeforeValidator(parse_label)]
Answers = Annotated[list[str | None], BeforeValidator(_parse_answers)]


class InputRow(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: AnyId = None

    @model_validator(mode="after")
    def _other_fields_can_be_written(self) -> Self:
        for name, value in (self.model_extra or {}).items():
            check_writable(name, value)
        return self

    def numbered(self, number: int) -> Self:
        return self.model_copy(update={"id": number}) if self.id is None else self


class Record(InputRow):
    """A claim and its evidence. Any other field is carried to the output untouched."""

    needs_evidence: ClassVar[bool] = True

    claim: str = Field(max_length=MAX_CLAIM_CHARACTERS)
    evidence: str | list[str] = Field(description="One document, or a list of them.")
    question: list[str] = Field(default=[], max_length=MAX_QUESTIONS)
    claim_answer: Answers = Field(default=[], description="Gold; only for training.")
    evidence_answer: Answers = Field(default=[], description="Gold; only for training.")
    label: AnyLabel = Field(default=None, description="Gold; comes back as `gold_label`.")

    @model_validator(mode="before")
    @classmethod
    def _plural_questions(cls, row: Any) -> Any:
        if not isinstance(row, dict) or "questions" not in row or row.get("question"):
            return row
        others = {name: value for name, value in row.items() if name != "questions"}
        return others | {"question": row["questions"]}

    @field_validator("claim", mode="before")
    @classmethod
    def _claim(cls, value: Any) -> Any:
        check_texts(_as_list(value), MAX_CLAIM_CHARACTERS, "text")
        if not "".join(_as_list(value)).strip():
            raise ValueError("is empty")
        return value

    @field_validator("evidence", mode="before")
    @classmethod
    def _evidence(cls, value: Any) -> Any:
        documents = listed_documents(value)
        check_texts(documents, MAX_EVIDENCE_CHARACTERS, "text or a list of texts")
        if any(document.strip() for document in documents):
            return value
        if cls.needs_evidence:
            raise ValueError("is empty")
        return []

    @field_validator("question", mode="before")
    @classmethod
    def _questions(cls, value: Any) -> list[str]:
        # A null question keeps its place, so that the answers still line up.
        questions = ["" if question is None else question for question in _as_list(value)]
        if len(questions) > MAX_QUESTIONS:
            raise ValueError(f"has {len(questions)} questions; the limit is {MAX_QUESTIONS}")
        for question in questions:
            check_texts([question], MAX_QUESTION_CHARACTERS, "text or a list of texts")
        return questions

    @property
    def documents(self) -> tuple[str, ...]:
        return (self.evidence,) if isinstance(self.evidence, str) else tuple(self.evidence)

    @property
    def is_verdict(self) -> bool:
        """Whether this is one of our own output rows, whose `label` is a prediction."""
        return set(self.model_extra or ()) >= _OF_A_VERDICT

    @property
    def soft_target(self) -> list[float] | None:
        """The column `soft_label`, in label order. Only training reads it, so only it refuses."""
        given = (self.model_extra or {}).get(SOFT_LABEL)
        if given is None:
            return None
        try:
            odds = (_ODDS.validate_json if isinstance(given, str) else _ODDS.validate_python)(given)
        except ValidationError:
            odds = {}
        named = {label_named(name): value or 0.0 for name, value in odds.items()}
        if None in named or abs((total := sum(named.values())) - 1) > 0.02:
            raise ValueError(
                f"field '{SOFT_LABEL}': must name labels and their shares, summing to 1, "
                'as in {"Support": 0.7, "Neutral": 0.3}'
            )
        return [named.get(label, 0.0) / total for label in LABELS]

    @property
    def gold(self) -> Label | None:
        if self.is_verdict:
            return label_named(str((self.model_extra or {}).get("gold_label")))
        return self.label

    def to_row(self) -> Row:
        return self.model_dump(mode="json", exclude={"label"} if self.label is None else None)


class OpenRecord(Record):
    """A claim whose evidence, if it comes with none, is found in the index."""

    needs_evidence: ClassVar[bool] = False

    evidence: str | list[str] = Field(default=[], description="One document, a list, or none.")


def parse_record(row: Row, searching: bool = False) -> Record:
    """A verdict for which nothing was found has no evidence either."""
    may_lack = searching or row.keys() >= _OF_A_VERDICT
    return (OpenRecord if may_lack else Record).model_validate(row)


def plain_value(value: Any) -> Any:
    """numpy's and pandas's values as JSON has them. What they use for a gap becomes null."""
    if isinstance(value, dict):
        return {key: plain_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_value(item) for item in value]
    if type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, float) and isnan(value)):
        return None
    if type(value).__name__ == "datetime64":  # its `tolist` may be a count of nanoseconds
        return plain_value(value.astype("datetime64[us]").tolist())
    if hasattr(value, "tolist"):
        listed = value.tolist()
        return float(value) if type(listed) is type(value) else plain_value(listed)
    return value


Input = TypeVar("Input", bound=InputRow)


def check_record(row: Mapping[str, Any], number: int, searching: bool = False) -> Record:
    return check_row(partial(parse_record, searching=searching), row, number)


def check_row(parse: Callable[[Row], Input], row: Mapping[str, Any], number: int) -> Input:
    if not hasattr(row, "items"):  # a pandas Series has, though it is no Mapping
        raise PrecofactError(
            f"record {number}: is a {type(row).__name__}, not a mapping with named fields. "
            'For a DataFrame, pass frame.to_dict("records")'
        )
    try:
        fields = {str(name): plain_value(value) for name, value in row.items()}
        return parse(fields).numbered(number)
    except RecursionError:
        raise PrecofactError(f"record {number}: a field nests too deep") from None
    except ValidationError as error:
        raise PrecofactError(f"record {number}: {describe(error)}") from None
    except ValueError as error:
        raise PrecofactError(f"record {number}: {error}") from None
