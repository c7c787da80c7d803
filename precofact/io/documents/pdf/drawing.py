"""What a page draws beside its text: rules, pictures, and where there is ink at all."""

import ctypes
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from pypdfium2 import PdfMatrix, raw

Box = tuple[float, float, float, float]  # left, bottom, right, top, as the PDF counts them
Segment = tuple[float, float, float, float]  # x and y of each end

_THIN = 3.0  # a shape no thicker than this is a rule
_MAX_POINTS = 4_000  # a longer path is a map or a chart
_MAX_PIXELS = 4e6
_CONTRAST = 16  # of 255


@dataclass
class Drawing:
    segments: list[Segment] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    squares: list[Box] = field(default_factory=list)  # outlines of the size of a check box


class Ink:
    """The page as shown, less its pictures: text that is white, covered or clipped leaves none."""

    def __init__(self, page: Any, images: Sequence[Any]) -> None:
        self._left, _, _, self._top = page.get_bbox()
        self._scale = min(1.5, math.sqrt(_MAX_PIXELS / max(1, math.prod(page.get_size()))))
        for image in images:  # they are slow to unpack
            raw.FPDFPageObj_SetIsActive(image, False)
        upright = -page.get_rotation() % 360
        self._pixels = (
            page.render(self._scale, upright, may_draw_forms=False, grayscale=True)
            .to_numpy()
            .copy()
        )

    def marks(self, box: Box) -> bool:
        left, right = (max(0, int((x - self._left) * self._scale)) for x in box[::2])
        bottom, top = (max(0, int((self._top - y) * self._scale)) for y in box[1::2])
        patch = self._pixels[top : bottom + 1, left : right + 1]
        return bool(patch.size and np.ptp(patch) >= _CONTRAST)


def read_drawing(page: Any) -> tuple[Drawing, list[Any]]:
    """With the objects that are its pictures."""
    drawing, images = Drawing(), []
    count = raw.FPDFPage_CountObjects(page)
    objects = (raw.FPDFPage_GetObject(page, at) for at in range(count))
    for kind, item, matrix in _flattened(objects, PdfMatrix()):
        box = matrix.on_rect(*_bounds(item))
        width, height = box[2] - box[0], box[3] - box[1]
        if kind == raw.FPDF_PAGEOBJ_IMAGE and min(width, height) > _THIN:
            drawing.pictures.append(box)
            images.append(item)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            drawing.segments.append(_axis(box))
        elif max(width, height) > _THIN:
            sides = list(_rules_of(item, matrix))
            if len(sides) == 4 and 5 < width < 18 and abs(width - height) < 1:
                drawing.squares.append(box)
            else:
                drawing.segments += sides
    return drawing, images


def _flattened(objects: Iterator[Any], matrix: PdfMatrix) -> Iterator[tuple[int, Any, PdfMatrix]]:
    for item in objects:
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            count = raw.FPDFFormObj_CountObjects(item)
            inner = [raw.FPDFFormObj_GetObject(item, at) for at in range(count)]
            yield from _flattened(iter(inner), _matrix(item).multiply(matrix))
        elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield kind, item, matrix


def _matrix(item: Any) -> PdfMatrix:
    raw.FPDFPageObj_GetMatrix(item, matrix := raw.FS_MATRIX())
    return PdfMatrix.from_raw(matrix)


def _bounds(item: Any) -> list[float]:
    sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(item, *sides)
    return [side.value for side in sides]


def _axis(box: Box) -> Segment:
    left, bottom, right, top = box
    x, y = (left + right) / 2, (bottom + top) / 2
    return (left, y, right, y) if right - left > top - bottom else (x, bottom, x, top)


def _rules_of(path: Any, matrix: PdfMatrix) -> Iterator[Segment]:
    """A rule is stroked, or is a thin shape that is filled."""
    raw.FPDFPath_GetDrawMode(path, filled := ctypes.c_int(), stroked := ctypes.c_int())
    for points in _outlines(path, _matrix(path).multiply(matrix)):
        xs, ys, _ = zip(*points, strict=True)
        box = min(xs), min(ys), max(xs), max(ys)
        if min(box[2] - box[0], box[3] - box[1]) <= _THIN:
            if filled.value or stroked.value:
                yield _axis(box)
        elif stroked.value:
            for (x0, y0, _), (x1, y1, straight) in pairwise(points):
                if straight and (abs(x1 - x0) < 0.5) != (abs(y1 - y0) < 0.5):
                    yield x0, y0, x1, y1


def _outlines(path: Any, matrix: PdfMatrix) -> list[list[tuple[float, float, bool]]]:
    """Points, each with whether a straight line leads to it."""
    outlines: list[list[tuple[float, float, bool]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    count = raw.FPDFPath_CountSegments(path)
    for at in range(count if count <= _MAX_POINTS else 0):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        outlines[-1].append((*matrix.on_point(x.value, y.value), kind == raw.FPDF_SEGMENT_LINETO))
    return outlines
