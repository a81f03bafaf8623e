"""A report in words. Nothing that the implementation said can act on a terminal."""

import json
import textwrap

from khfs_ref import rule_book
from khfs_ref.errors import printable
from khfs_verify.conformance.report import ConformanceReport, Failure

_LOG_LINES = 8


def failure_text(failure: Failure) -> str:
    rule = rule_book()[failure.rules[0]] if failure.rules else None
    heading = f"{rule.id} {rule.title}" if rule else "the protocol"
    lines = [f"{failure.outcome.upper()}: {heading}  (case {failure.case})"]
    if rule:
        lines += _wrapped(rule.statement)
    if failure.rules[1:]:
        lines.append(f"  See also {', '.join(failure.rules[1:])}.")
    if failure.game:
        lines += ["", *(f"    {line}".rstrip() for line in failure.game.splitlines())]
    lines += ["", *_wrapped(f"{failure.summary[0].upper()}{failure.summary[1:]}.")]
    if (failure.expected, failure.actual) != (None, None):
        labels = ("expected", "actual") if failure.rules != ("VIEW-7",) else ("game", "twin")
        for label, value in zip(labels, (failure.expected, failure.actual), strict=True):
            lines.append(f"    {label + ':':9} {json.dumps(value)}")
    for hint in failure.hints:
        lines += _wrapped(f"Likely cause: {hint}.")
    if failure.stderr.strip():
        lines.append("  The end of its standard error:")
        lines += (f"    | {line[:200]}" for line in failure.stderr.splitlines()[-_LOG_LINES:])
    if failure.rerun:
        lines.append(f"  Rerun: {failure.rerun}")
    return "\n".join(map(printable, lines)) + "\n"


def summary_text(report: ConformanceReport) -> str:
    lines = [
        f"{failure.outcome:14} {(*failure.rules, 'protocol')[0]:9} {len(failure.cases):3} "
        f"{'case' if len(failure.cases) == 1 else 'cases'}, first {failure.case}"
        for failure in report.failures
    ]
    lines += (f"{case} is a known failure, but passes" for case in report.unexpected_passes)
    if report.stopped:
        lines.append(f"Stopped early: {report.stopped}.")
    counts = ", ".join(f"{count} {outcome}" for outcome, count in report.counts.items())
    known = f" ({len(report.known_failures)} known to fail)" if report.known_failures else ""
    verdict = "passed" if report.ok else "FAILED"
    name = report.name[:80] or "The implementation"
    lines.append(f"{name} {verdict}: {counts}{known} in {report.seconds:.1f} s")
    return "\n".join(map(printable, lines))


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(printable(text), 96, initial_indent="  ", subsequent_indent="  ")
