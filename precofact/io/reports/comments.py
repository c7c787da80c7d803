"""A checked draft as a Word file, with a comment on each finding."""

import io
import zipfile

import docx
from docx.document import Document

from precofact.io.documents.office import opened
from precofact.io.reports.findings import findings_of, fit_for_xml
from precofact.io.reports.matching import Alignment
from precofact.io.reports.runs import Runs, mark_between
from precofact.io.reports.typesetting import as_word
from precofact.schema.checked import CheckedText
from precofact.schema.errors import PrecofactError

AUTHOR = "precofact"
_NOT_WORD = (
    "cannot add comments to the draft: it does not open as a Word document; save it again as .docx"
)


def commented(checked: CheckedText, draft: bytes | None) -> bytes:
    """A copy of `draft`, the .docx that was checked. With None, a new file of the checked text."""
    document = as_word(checked.text) if draft is None else _opened(draft)
    runs = Runs(document)
    alignment = Alignment(checked.text, runs.text)
    marks = []
    for finding in findings_of(checked):
        lines = finding.explained()
        words = " ".join(checked.text[finding.start : finding.end].split())
        found = alignment.find(finding.start, finding.end)
        place = found or alignment.near(finding.start)
        if found is None:
            lines.insert(1, f"This is about “{words}”, which could not be marked in this file.")
        elif runs.is_boxed(found[0]):
            lines.insert(1, f"This is about “{words}”, in the text box.")
        text = fit_for_xml("\n".join(lines))
        comment = document.comments.add_comment(text, AUTHOR, initials="pf").comment_id
        if place:
            marks.append((*runs.within_one_story(*place), comment))
        else:
            empty = (document.paragraphs or [document.add_paragraph()])[0].add_run().element
            mark_between(empty, empty, comment)
    runs.cut(edge for start, end, _ in marks for edge in (start, end))
    for mark in marks:
        runs.mark(*mark)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def _opened(draft: bytes) -> Document:
    try:
        opened(draft).close()  # which refuses one that is locked or unpacks too far
    except ValueError as error:
        raise PrecofactError(f"cannot add comments to the draft: {error}") from None
    except zipfile.BadZipFile:
        raise PrecofactError(_NOT_WORD) from None
    try:
        return docx.Document(io.BytesIO(draft))
    except Exception:  # the archive, its XML and its parts each have errors of their own
        raise PrecofactError(_NOT_WORD) from None
