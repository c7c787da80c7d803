"""What `check` does with its results: counts them, writes its reports, and passes or fails."""

from collections import Counter
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from typer import Exit

from precofact.commands.gate import Gate
from precofact.schema.checked import CheckedText
from precofact.schema.errors import PrecofactError

UNDER_THE_BAR = 3  # 1 is an error, and 2 a misuse of the command


def check_name(flag: str, path: str | None, *endings: str) -> None:
    """Refuse now what would otherwise fail once the work is done."""
    from precofact.io import storage

    if path and not path.lower().endswith(endings):
        raise PrecofactError(f"{flag} {path}: the name must end in {endings[0]}")
    if path and storage.is_folder(path):
        raise PrecofactError(f"{flag} {path}: it is a folder")


@dataclass
class Results:
    """It keeps each text's part of the reports, which is far smaller than its row."""

    gate: Gate
    report: str | None
    junit: str | None
    _notes: Counter[str] = field(default_factory=Counter)
    _rendered: list[str] = field(default_factory=list)
    _cases: list[Element] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_name("--report", self.report, ".html", ".htm")
        check_name("--junit", self.junit, ".xml")

    @property
    def tally(self) -> dict[str, int]:
        return dict([*self.gate.outcomes.items(), *self._notes.items()])

    def add(self, checked: CheckedText) -> None:
        from precofact.io.reports.junit import junit_case
        from precofact.io.reports.text_report import render_text

        self.gate.add(checked)
        self._notes["to review"] += checked.needs_review
        self._notes["with warnings"] += bool(checked.warnings)
        if self.report:
            self._rendered.append(render_text(checked, len(self._rendered)))
        if self.junit:
            self._cases.append(junit_case(checked))

    def finish(self) -> None:
        from precofact.io.progress import log
        from precofact.io.reports.junit import write_junit
        from precofact.io.reports.text_report import write_report

        if self.report:
            write_report(self.report, self._rendered)
        if self.junit:
            write_junit(self.junit, self._cases)
        if self.gate.judges_shares or self.gate.outcomes.total() > 1:
            log.info("Supported: %s", self.gate.share("supported"))
            log.info("Declined: %s", self.gate.share("declined"))
        if failures := self.gate.failures():
            log.error("%s", "\n".join(failures))
            raise Exit(UNDER_THE_BAR)
