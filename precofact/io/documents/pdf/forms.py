"""What is laid over a page: a form's answers, typed notes, and lines that strike text out."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

from pypdfium2 import raw

from precofact.io.documents.pdf.drawing import Box
from precofact.io.documents.source import TICKED, UNTICKED

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TEXTS = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


def read_annotations(page: Any) -> tuple[list[tuple[str, Box]], list[Box]]:
    """Each text with its box, and the boxes that are struck out."""
    texts: list[tuple[str, Box]] = []
    struck: list[Box] = []
    for annotation in _annotations(page):
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFAnnot_GetRect(annotation, rect := raw.FS_RECTF())
        (left, right), (bottom, top) = (
            sorted([rect.left, rect.right]),
            sorted([rect.bottom, rect.top]),
        )
        if kind == raw.FPDF_ANNOT_WIDGET and page.formenv:
            texts.append((_answer(page.formenv, annotation), (left, bottom, right, top)))
        elif kind == raw.FPDF_ANNOT_FREETEXT:
            typed = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
            texts.append((typed, (left, bottom, right, top)))
        elif kind == raw.FPDF_ANNOT_STRIKEOUT:
            struck += _marked(annotation)
    return [(" ".join(text.split()), box) for text, box in texts if text.strip()], struck


def _annotations(page: Any) -> Iterator[Any]:
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, at)
        if not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            yield annotation
        raw.FPDFPage_CloseAnnot(annotation)


def _answer(form: Any, field: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    if kind in _TICKS:
        return TICKED if raw.FPDFAnnot_IsChecked(form, field) else UNTICKED
    # A list stores a code for each choice, and shows its label.
    chosen = [
        _string(raw.FPDFAnnot_GetOptionLabel, form, field, at)
        for at in range(raw.FPDFAnnot_GetOptionCount(form, field))
        if raw.FPDFAnnot_IsOptionSelected(form, field, at)
    ]
    secret = raw.FPDFAnnot_GetFormFieldFlags(form, field) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    if kind not in _TEXTS or secret:
        return ""
    return ", ".join(chosen) or _string(raw.FPDFAnnot_GetFormFieldValue, form, field)


def _marked(annotation: Any) -> Iterator[Box]:
    for at in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, at, quad := raw.FS_QUADPOINTSF())
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield min(xs), min(ys), max(xs), max(ys)


def _string(get: Callable[..., int], *arguments: Any) -> str:
    size = get(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
