"""A report as JUnit XML. What the implementation said is only ever text in it."""

from xml.etree import ElementTree

from khfs_ref.errors import printable
from khfs_verify.conformance.report import ConformanceReport
from khfs_verify.conformance.reports.text import failure_text


def junit_xml(report: ConformanceReport) -> str:
    cause_of = {case: failure for failure in report.failures for case in failure.cases}
    suite = ElementTree.Element("testsuite", name=printable(f"khfs conform: {report.name[:80]}"))
    for case, outcome in report.outcomes.items():
        element = ElementTree.SubElement(suite, "testcase", classname="khfs", name=case)
        if failure := cause_of.get(case):
            tag = "failure" if outcome == "fail" else "error"
            message = printable(f"{' '.join(failure.rules)}: {failure.summary}")
            problem = ElementTree.SubElement(element, tag, type=outcome, message=message)
            problem.text = failure_text(failure)
        elif case in report.unexpected_passes:
            ElementTree.SubElement(element, "failure", message="a known failure passes")
        elif outcome == "not run":
            ElementTree.SubElement(
                element, "error", type=outcome, message=printable(report.stopped)
            )
        elif outcome != "pass":
            reason = "known failure" if outcome == "fail" else outcome
            ElementTree.SubElement(element, "skipped", message=reason)
    suite.set("tests", str(len(report.outcomes)))
    for tag, total in (("failure", "failures"), ("error", "errors"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    suite.set("time", str(report.seconds))
    ElementTree.indent(suite)
    body = ElementTree.tostring(suite, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'
