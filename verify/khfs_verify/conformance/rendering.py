"""A report in words and as JUnit XML. What the program said is only ever text in either."""

import json
import textwrap
from xml.etree import ElementTree

from khfs_ref import rule_book
from khfs_ref.core.rules import setting
from khfs_ref.errors import listed, printable
from khfs_verify.conformance.diagnosis.detect import Detection
from khfs_verify.conformance.notepads.reference import REASONING
from khfs_verify.conformance.protocol.connection import to_line
from khfs_verify.conformance.protocol.stderr import excerpt
from khfs_verify.conformance.report import ConformanceReport, Failure
from khfs_verify.conformance.scripts import JsonObject

_LOG_LINES = 9
_MOST_RULES = 30  # to name in one line of rules that were not tried


def lead(report: ConformanceReport, failure: Failure) -> list[str]:
    """What is said of a failure at once. Its game can wait until the run is over."""
    return ([_other_rules(report.plays_as)] if report.plays_as else []) + [_headline(failure)]


def _headline(failure: Failure) -> str:
    title = f" {rule_book()[failure.rules[0]].title}" if failure.rules else ""
    return f"{failure.outcome.upper()}: {_subject(failure)}{title}"


def failure_text(failure: Failure, *, after_lead: bool = False) -> str:
    more = f" and {len(failure.cases) - 1} more" if failure.cases[1:] else ""
    heading = _subject(failure) if after_lead else _headline(failure)
    heading += f", {failure.reasoning}" if failure.reasoning else ""
    lines = [f"{heading}  (case {failure.case}{more})" if failure.cases else heading]
    if failure.rules:
        lines += _wrapped(rule_book()[failure.rules[0]].statement)
    if failure.rules[1:]:
        lines.append(f"  See also {', '.join(failure.rules[1:])}.")
    if failure.game:
        lines += ["", *(f"    {line}".rstrip() for line in failure.game.splitlines())]
    lines += ["", *_wrapped(f"{failure.summary[0].upper()}{failure.summary[1:]}.")]
    if (failure.expected, failure.actual) != (None, None):
        labels = ("game", "twin") if failure.twin else ("expected", "actual")
        for label, value in zip(labels, (failure.expected, failure.actual), strict=True):
            lines.append(f"    {label + ':':9} {json.dumps(value)}")
    for hint in failure.hints:
        # A game's failure comes with a guess at its cause, and a notepad's with the reasons.
        lines += _wrapped(f"Likely cause: {hint}." if failure.deal else hint)
    if failure.stderr.strip():
        lines.append("  From its standard error:")
        lines += (f"    | {line}" for line in excerpt(failure.stderr, _LOG_LINES).split("\n"))
    if failure.rerun:
        lines.append(f"  Rerun: {failure.rerun}")
    return "\n".join(map(printable, lines)) + "\n"


def reasoning_table(report: ConformanceReport) -> str:
    """For a notepad that has failed, how it fared on each kind of reasoning; otherwise nothing."""
    if not any(failure.case.startswith("notepad.") for failure in report.failures):
        return ""
    rows = []
    for kind, words in REASONING.items():
        if verdict := _verdict_on(kind, report):
            rows.append(f"  {kind:15} {verdict:18} {words}")
    return "\n".join(["Kinds of reasoning:", *rows]) + "\n"


def _verdict_on(kind: str, report: ConformanceReport) -> str:
    if any(failure.reasoning == kind for failure in report.failures):
        return "MISSING"
    own = {case: o for case, o in report.outcomes.items() if case.startswith(f"notepad.{kind}.")}
    for failure in report.failures:
        if own.keys() & failure.cases:
            is_wrong = failure.outcome == "fail"
            return f"see {failure.reasoning or _subject(failure)}" if is_wrong else failure.outcome
    if own.keys() & report.known_failures:
        return "known to fail"
    return "passes" if "pass" in own.values() else "not tried" if own else ""


def summary_text(report: ConformanceReport) -> str:
    lines = [f"{case} is a known failure, but passes" for case in report.unexpected_passes]
    by_reason: dict[str, list[str]] = {}
    for rule, reason in report.untested.items():
        by_reason.setdefault(reason, []).append(rule)
    for reason, rules in by_reason.items():
        named = " ".join(rules) if len(rules) <= _MOST_RULES else f"{len(rules)} rules"
        lines += _wrapped(f"Not tried: {named} ({reason}).", first="")
    if broken := dict.fromkeys(_subject(failure) for failure in report.failures):
        lines += _wrapped(f"Broken: {', '.join(broken)}.", first="")
    if report.plays_as:
        lines.append("Another rule set explains its play; the hello for it is at the top.")
    if report.stopped:
        lines.append(f"Stopped early: {report.stopped}.")
    counts = ", ".join(f"{count} {outcome}" for outcome, count in report.counts.items())
    known = f" ({len(report.known_failures)} known to fail)" if report.known_failures else ""
    verdict = "passed" if report.ok else "FAILED"
    name = report.name[:80] or "The implementation"
    lines.append(f"{name} {verdict}: {counts}{known} in {report.seconds:.1f} s")
    return "\n".join(map(printable, lines))


def _other_rules(hello: JsonObject) -> str:
    return (
        f"It plays another rule set than it was asked to: {_in_words(hello['rules'])}.\n"
        "If those are the rules that you mean, give this reply to hello, and run again:\n"
        f"{to_line(hello)}\n"
    )


def detection_text(found: Detection) -> str:
    lines = []
    if found.rules is not None:
        lines.append(f"It plays {_in_words(found.rules)}.")
    elif found.closest is not None:
        lines.append(f"No rule set fits. The closest is {_in_words(found.closest)}.")
    else:
        lines += _wrapped(f"No rule set fits: {found.misfit}.", first="")
    if found.undetermined:
        lines.append(f"Its replies do not show {listed(found.undetermined, 'or')}.")
    if found.hello:
        lines += ["To be tested on those rules, give this reply to hello:", to_line(found.hello)]
    text = "\n".join(map(printable, lines))
    if found.failure:
        text += f"\n\nUnder those rules, it fails this game.\n{failure_text(found.failure)}"
    return text.rstrip()


def _in_words(rules: JsonObject) -> str:
    settings = (
        setting(option, "its own" if isinstance(value, dict) else value)
        for option, value in rules.items()
    )
    return ", ".join(settings) or "the standard rules"


def _subject(failure: Failure) -> str:
    return failure.rules[0] if failure.rules else "the protocol"


def _wrapped(text: str, first: str = "  ") -> list[str]:
    return textwrap.wrap(
        printable(text), 96, initial_indent=first, subsequent_indent="  ", break_on_hyphens=False
    )


def junit_xml(report: ConformanceReport) -> str:
    causes: dict[str, list[Failure]] = {}
    for failure in report.failures:
        for case in failure.cases:
            causes.setdefault(case, []).append(failure)
    suite = ElementTree.Element("testsuite", name=printable(f"khfs conform: {report.name[:80]}"))
    for case, outcome in report.outcomes.items():
        element = ElementTree.SubElement(suite, "testcase", classname="khfs", name=case)
        if case in causes:
            failure = next(each for each in causes[case] if each.outcome == outcome)
            tag = "failure" if outcome == "fail" else "error"
            message = printable(f"{' '.join(failure.rules)}: {failure.summary}")
            problem = ElementTree.SubElement(element, tag, type=outcome, message=message)
            problem.text = "\n".join(map(failure_text, causes[case]))
        elif case in report.unexpected_passes:
            ElementTree.SubElement(element, "failure", message="a known failure passes")
        elif outcome == "not run":
            ElementTree.SubElement(
                element, "error", type=outcome, message=printable(report.stopped)
            )
        elif outcome != "pass":
            reason = outcome if outcome == "unsupported" else "known failure"
            ElementTree.SubElement(element, "skipped", message=reason)
    for cause in report.unexpected_passes:
        if cause not in report.outcomes:
            element = ElementTree.SubElement(suite, "testcase", classname="khfs", name=cause)
            ElementTree.SubElement(element, "failure", message="a known failure passes")
    suite.set("tests", str(len(suite)))
    for tag, total in (("failure", "failures"), ("error", "errors"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    suite.set("time", str(report.seconds))
    ElementTree.indent(suite)
    body = ElementTree.tostring(suite, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'
