"""SQuAD-format files, as records for training and validating the reader."""

from collections.abc import Iterator

from pydantic import BaseModel, ValidationError

from precofact.io import storage
from precofact.io.rows.opened import Source
from precofact.io.rows.reading import RecordReader, read_errors, suffix_of
from precofact.schema.errors import PrecofactError, describe
from precofact.schema.records import Record


class _Answer(BaseModel):
    text: str
    answer_start: int


class _Question(BaseModel):
    question: str
    answers: list[_Answer]


class _Paragraph(BaseModel):
    context: str
    qas: list[_Question]


class _Article(BaseModel):
    paragraphs: list[_Paragraph]


class _File(BaseModel):
    data: list[_Article]


def read_answered(source: str, files: RecordReader) -> Iterator[Record]:
    """The records of a SQuAD file, or of any other source."""
    if suffix_of(source) == ".json" and storage.exists(source):
        with (
            read_errors(source, files.dialect),
            Source(source, files.dialect, ()).open_bytes(whole=True) as file,
        ):
            content = file.read()
        if b'"paragraphs"' in content and b'"qas"' in content:
            return _read_squad(source, content)
    return files.records(source)


def _read_squad(path: str, content: bytes) -> Iterator[Record]:
    try:
        articles = _File.model_validate_json(content.removeprefix(b"\xef\xbb\xbf")).data
        asked = ((p.context, qa) for a in articles for p in a.paragraphs for qa in p.qas)
        for number, (context, qa) in enumerate(asked, 1):
            answer = qa.answers[0] if qa.answers else _Answer(text="", answer_start=0)
            # SQuAD has no claim. With no claim answers, the reader never looks at this one.
            yield Record.model_validate(
                {
                    "id": number,
                    "claim": qa.question,
                    "evidence": context,
                    "question": [qa.question],
                    "evidence_answer": [answer.text],
                    "answer_start": answer.answer_start,
                }
            )
    except ValidationError as error:
        raise PrecofactError(f"{path}: {describe(error)[:300]}") from None
