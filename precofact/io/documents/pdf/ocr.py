"""The words of a scanned page, by RapidOCR, which the extra `ocr` installs."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from precofact.io.documents.pdf.shapes import Rules, Sheet, Word

_PIXELS = 1_600  # along a page's longer side
_SURE = 0.9
_FAINT = 64  # of 255; a page with less contrast is blank
_Found = tuple[str, np.ndarray]  # a line's text and its corners, clockwise from the top left


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def picture_of(page: Any) -> tuple[np.ndarray, float]:
    """With its pixels to a point."""
    scale = _PIXELS / max(page.get_size())
    return page.render(scale).to_numpy().copy(), scale


def recognise(picture: np.ndarray, scale: float) -> Sheet:
    """Whichever way up the page was laid on the glass."""
    readings = []
    for turns in (0, 1, 3, 2):
        turned = np.ascontiguousarray(np.rot90(picture, turns))
        sureness, lines = _read(turned)
        readings.append((sureness, lines, len(turned)))
        if sureness > _SURE or not (lines or turns):
            break
    _, lines, height = max(readings, key=lambda reading: reading[0])
    words = list(_words([(text, corners / scale) for text, corners in lines]))
    return Sheet(words, Rules(), 0, height / scale)


@cache
def _engine() -> Any:
    import rapidocr

    # With the paths of the models in its wheel, it has nothing to download.
    folder = Path(rapidocr.__file__).parent / "models"
    paths = {
        f"{step}.model_path": str(max(folder.glob(f"*_{step.lower()}_*.onnx")))
        for step in ("Det", "Rec")
    }
    return rapidocr.RapidOCR(params={"Global.use_cls": False, "Global.log_level": "error", **paths})


def _read(picture: np.ndarray) -> tuple[float, list[_Found]]:
    """With how sure it is of the lines that lie level, as a share of all that it found."""
    if np.ptp(picture) < _FAINT:
        return 0, []
    result = _engine()(picture, text_score=0.0)
    if not getattr(result, "txts", None):
        return 0, []
    sides = np.ptp(result.boxes, axis=1)
    sure = np.array(result.scores) * (sides[:, 0] > sides[:, 1] / 2)
    found = zip(result.txts, result.boxes, result.scores, strict=True)
    lines = [(text, corners) for text, corners, score in found if score > 0.5]
    return float(np.average(sure, weights=sides.max(axis=1))), lines


def _words(lines: Sequence[_Found]) -> Iterator[Word]:
    if not lines:
        return
    corners = np.array([corners for _, corners in lines])
    across, down = (corners[:, 1] - corners[:, 0]).sum(axis=0)
    skew = math.atan2(down, across)
    corners = corners @ np.array([[np.cos(skew), -np.sin(skew)], [np.sin(skew), np.cos(skew)]])
    heights = (corners[:, 2:, 1] - corners[:, :2, 1]).mean(axis=1)
    usual = float(np.median(heights))
    for (text, _), box, height in zip(lines, corners, heights, strict=True):
        # A box has a margin, and its height varies with its letters as well as with their size.
        size = 0.8 * (float(height) if height > 1.35 * usual else usual)
        left, right = float(box[:, 0].min()) + 0.15 * size, float(box[:, 0].max()) - 0.15 * size
        base, width = float(box[:, 1].mean()) + 0.3 * size, (right - left) / len(text)
        for word in re.finditer(r"\S+", text):
            end = min(len(text), word.end() + 0.5)
            yield Word(word[0], left + word.start() * width, left + end * width, base, size)
