"""Checked texts as JUnit XML, which build servers show as a list of tests."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from precofact.io import storage
from precofact.io.reports.findings import findings_of, fit_for_xml
from precofact.schema.checked import CheckedText

_ANSWERS, _DECLINED = "precofact.answers", "precofact.declined"


def junit_case(checked: CheckedText) -> Element:
    """One text's test, which is far smaller than its row. A declined text is a skipped test."""
    suite = _DECLINED if checked.declined else _ANSWERS
    case = Element("testcase", classname=suite, name=fit_for_xml(str(checked.id)))
    if checked.declined:
        outcome = SubElement(case, "skipped", message="It gives no answer to its prompt")
    elif not checked.supported:
        message = f"Not supported (score {checked.score:.2f})"
        outcome = SubElement(case, "failure", message=message, type="unsupported")
    elif checked.needs_review or checked.warnings:
        outcome = SubElement(case, "system-out")
    else:
        return case
    outcome.text = fit_for_xml("\n".join(_details(checked)))
    return case


def _details(checked: CheckedText) -> list[str]:
    lines = [f"In answer to: {checked.prompt}"] if checked.prompt else []
    for finding in findings_of(checked):
        lines.append(f"“{checked.text[finding.start : finding.end]}”")
        lines += [f"    {line}" for line in finding.explained()]
    lines += ["It needs review."] * checked.needs_review
    return lines + [f"Warning: {warning}" for warning in checked.warnings]


def write_junit(path: str, cases: Sequence[Element]) -> None:
    """The declined texts are a suite of their own."""
    root = Element("testsuites", _counts(cases), name="precofact")
    for name in (_ANSWERS, _DECLINED):
        if own := [case for case in cases if case.get("classname") == name]:
            SubElement(root, "testsuite", _counts(own), name=name).extend(own)
    indent(root)
    storage.write_bytes(path, tostring(root, "utf-8", xml_declaration=True))


def _counts(cases: Sequence[Element]) -> dict[str, str]:
    def having(tag: str) -> str:
        return str(sum(case.find(tag) is not None for case in cases))

    return {
        "tests": str(len(cases)),
        "failures": having("failure"),
        "errors": "0",
        "skipped": having("skipped"),
    }
