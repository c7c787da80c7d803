"""What a Word paragraph or run takes from its style, and the number that Word gives it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lxml.etree import _Element as Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_LONGEST_CHAIN = 12  # of styles based on each other, which a broken file may make a ring of
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def value_of(parent: Element | None, *path: str) -> str | None:
    """Of a setting. One that is there with no value is switched on."""
    for name in path:
        parent = None if parent is None else next(parent.iterchildren(W + name), None)
    return None if parent is None else parent.get(f"{W}val", "1")


def is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


def number_in(value: str | None, default: int = 0) -> int:
    return int(value) if value and re.fullmatch(r"-?\d{1,6}", value) else default


class Styles:
    def __init__(self, root: Element | None) -> None:
        found = () if root is None else root.iterchildren(f"{W}style")
        self._by_id = {style.get(f"{W}styleId"): style for style in found}
        self._known: dict[tuple[str, ...], str | None] = {}

    def setting(self, name: str | None, *path: str) -> str | None:
        if not name:
            return None
        if (key := (name, *path)) not in self._known:
            values = (value_of(style, *path) for style in self._chain(name))
            self._known[key] = next((value for value in values if value is not None), None)
        return self._known[key]

    def of_paragraph(self, paragraph: Element, *path: str) -> str | None:
        style = value_of(paragraph, "pPr", "pStyle")
        return value_of(paragraph, "pPr", *path) or self.setting(style, "pPr", *path)

    def of_run(self, run: Element, paragraph_style: str | None, name: str) -> str | None:
        own = value_of(run, "rPr", name) or self.setting(
            value_of(run, "rPr", "rStyle"), "rPr", name
        )
        return own or self.setting(paragraph_style, "rPr", name)

    def heading_level(self, paragraph: Element) -> int | None:
        """0 for the title. Built-in styles have their English names in every language."""
        style = value_of(paragraph, "pPr", "pStyle")
        name = (self.setting(style, "name") or style or "").lower()
        if named := re.fullmatch(r"title|heading ?(\d)", name):
            return int(named[1] or 0)
        outline = number_in(self.of_paragraph(paragraph, "outlineLvl"), 9)
        return outline + 1 if outline < 9 else None

    def _chain(self, name: str | None) -> Iterator[Element]:
        for _ in range(_LONGEST_CHAIN):
            if (style := self._by_id.get(name)) is None:
                return
            yield style
            name = value_of(style, "basedOn")


class Numbering:
    """Counts a document's numbered paragraphs, which must be given in order."""

    def __init__(self, root: Element | None) -> None:
        def by_id(tag: str, key: str) -> dict[str | None, Element]:
            return {} if root is None else {e.get(W + key): e for e in root.iterchildren(W + tag)}

        self._lists, self._abstract = by_id("num", "numId"), by_id("abstractNum", "abstractNumId")
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._started: set[tuple[str, int]] = set()

    def marker(self, list_id: str | None, depth: int) -> str | None:
        if not list_id or (level := self._level(list_id, depth)) is None:
            return None
        counts = self._counts[value_of(self._lists[list_id], "abstractNumId")]
        restart = value_of(_of_depth(self._lists[list_id], "lvlOverride", depth), "startOverride")
        if restart and (list_id, depth) not in self._started:
            counts[depth] = number_in(restart) - 1
        self._started.add((list_id, depth))
        counts[depth] = counts.get(depth, number_in(value_of(level, "start"), 1) - 1) + 1
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]
        if value_of(level, "numFmt") == "bullet":
            return "-"

        def shown(field: re.Match[str]) -> str:
            own = self._level(list_id, at := int(field[1]) - 1)
            count = counts.setdefault(at, number_in(value_of(own, "start"), 1))
            is_legal = is_on(value_of(level, "isLgl"))
            return _written(count, "decimal" if is_legal else value_of(own, "numFmt") or "decimal")

        return re.sub(r"%([1-9])", shown, (value_of(level, "lvlText") or "")[:80]).strip() or None

    def _level(self, list_id: str, depth: int) -> Element | None:
        if (own := self._lists.get(list_id)) is None:
            return None
        abstract = self._abstract.get(value_of(own, "abstractNumId"))
        if link := value_of(abstract, "numStyleLink"):
            linked = (a for a in self._abstract.values() if value_of(a, "styleLink") == link)
            abstract = next(linked, None)
        level = _of_depth(_of_depth(own, "lvlOverride", depth), "lvl", depth)
        return _of_depth(abstract, "lvl", depth) if level is None else level


def _of_depth(parent: Element | None, tag: str, depth: int) -> Element | None:
    children = () if parent is None else parent.iterchildren(W + tag)
    return next((child for child in children if child.get(f"{W}ilvl") == str(depth)), None)


def _written(count: int, form: str) -> str:
    text = ""
    if form.endswith("Letter") and 0 < count < 260:
        text = chr(ord("a") + (count - 1) % 26) * ((count - 1) // 26 + 1)
    elif form.endswith("Roman") and 0 < count < 4000:
        for letters, worth in _ROMAN.items():
            times, count = divmod(count, worth)
            text += letters * times
    elif form != "none":
        text = f"{count:02}" if form == "decimalZero" else str(count)
    return text.upper() if form.startswith("upper") else text
