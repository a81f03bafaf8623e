"""Test an implementation of the rules: khfs conform [OPTIONS] -- COMMAND..."""

import argparse
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from khfs_ref import BadInput
from khfs_verify.cli.arguments import add_json, add_rules, rules_given, seconds, whole_number
from khfs_verify.cli.terminal import (
    FAILS,
    HOLDS,
    INTERRUPTED,
    check_writable,
    print_json,
    progress,
    write_file,
)
from khfs_verify.conformance import known_failures
from khfs_verify.conformance.checks.catalogue import checks_for
from khfs_verify.conformance.protocol.capabilities import Offer
from khfs_verify.conformance.protocol.program import Trace
from khfs_verify.conformance.reports import text
from khfs_verify.conformance.reports.junit import junit_xml
from khfs_verify.conformance.runner import DEFAULT_SEED, DEFAULT_TIMEOUT, SuiteRun, detect, offer_of
from khfs_verify.conformance.selection import Selection
from khfs_verify.runtime.signals import winding_up

_TRACE_HEADING = "# khfs conform: > is a line sent, < a line received"
_NOT_ITS_RULES = (
    '--rules goes with --list or --export and no command; a program gives its "rules" in its reply '
    "to hello, and --detect finds them"
)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("command", nargs="*", metavar="COMMAND", help="how to start the implementation")
    add("--case", action="append", default=[], metavar="ID", help="run only these; * is a wildcard")
    add("--rule", action="append", default=[], metavar="ID", help="run only the cases of this rule")
    add("--skip", action="append", default=[], metavar="ID", help="leave out a case or a rule")
    add("--fail-fast", action="store_true", help="stop at the first failure")
    add("--known-failures", metavar="FILE", help="cases that must fail, one ID or pattern a line")
    add("--write-known-failures", metavar="FILE", help="take what fails as known, and list it here")
    add("--seed", type=whole_number(0), default=DEFAULT_SEED, help="for the generated games")
    add("--timeout", type=seconds, default=DEFAULT_TIMEOUT, help="seconds for a reply (default 2)")
    add("--junit", metavar="FILE", help="also write a JUnit XML report")
    add("--trace", metavar="FILE", help="also write every line that is sent and received")
    add_json(parser)
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--detect", action="store_true", help="find the options that it really plays")
    instead("--list", action="store_true", help="list the selected cases and run nothing")
    instead("--export", metavar="FILE", help="write a zip of all its cases, or those of --rules")
    add_rules(parser, default=None)


def run(arguments: argparse.Namespace) -> int:
    selection = Selection(arguments.case, arguments.rule, arguments.skip)
    if arguments.list:
        return _list(arguments, selection)
    if arguments.export:
        return _export(arguments)
    if rules_given(arguments):
        raise BadInput(_NOT_ITS_RULES)
    if not arguments.command:
        raise BadInput("say what to test, as in: khfs conform -- node engine.js")
    return _detect(arguments) if arguments.detect else _test(arguments, selection)


def _offer(arguments: argparse.Namespace) -> Offer:
    rules = rules_given(arguments)
    if rules and arguments.command:
        raise BadInput(_NOT_ITS_RULES)
    if arguments.command:
        return offer_of(arguments.command, arguments.timeout)
    return Offer.of_everything(rules)


def _list(arguments: argparse.Namespace, selection: Selection) -> int:
    if not (checks := selection.among(checks_for(_offer(arguments)))):
        raise BadInput("no case is selected: none fits all of --case, --rule and --skip")
    if arguments.json:
        print_json([{"case": check.id, "covers": check.covers} for check in checks])
    else:
        print("\n".join(f"{check.id:52} {' '.join(check.covers)}".rstrip() for check in checks))
    return HOLDS


def _export(arguments: argparse.Namespace) -> int:
    from khfs_verify.conformance.reports.archive import archive_for

    if arguments.case or arguments.rule or arguments.skip:
        raise BadInput("--export writes every case, so it takes no --case, --rule or --skip")
    check_writable(arguments.export, starts_with="PK")
    write_file(arguments.export, archive_for(_offer(arguments), arguments.seed), overwrite=True)
    return HOLDS


def _detect(arguments: argparse.Namespace) -> int:
    with _tracing(arguments.trace) as trace:
        found = detect(
            arguments.command, seed=arguments.seed, timeout=arguments.timeout, trace=trace
        )
    if arguments.json:
        print_json(found.to_json())
    else:
        print(text.detection_text(found))
    return FAILS if found.rules is None else HOLDS


def _test(arguments: argparse.Namespace, selection: Selection) -> int:
    new_list = arguments.write_known_failures
    if arguments.junit:
        check_writable(arguments.junit, starts_with="<")
    if new_list:
        check_writable(new_list, starts_with=known_failures.HEADING)
    old_list = new_list if new_list and Path(new_list).is_file() else arguments.known_failures
    listed = known_failures.read_known_failures(old_list) if old_list else []
    known = ["*"] if new_list else listed
    with _tracing(arguments.trace) as trace:
        suite = SuiteRun(
            arguments.command, selection, known, arguments.seed, arguments.timeout, trace
        )
        is_interrupted = _complete(suite, arguments)
    report = suite.report
    if new_list:
        report.unexpected_passes = []
        write_file(new_list, known_failures.known_failures_text(report, listed), overwrite=True)
    if arguments.junit:
        write_file(arguments.junit, junit_xml(report), overwrite=True)
    if arguments.json:
        print_json(report.to_json())
    else:
        details = [
            f"\n{text.failure_text(failure, after_lead=True)}" for failure in report.failures
        ]
        print("".join(details), text.summary_text(report), sep="\n" * bool(details))
    return INTERRUPTED if is_interrupted else HOLDS if report.ok else FAILS


def _complete(suite: SuiteRun, arguments: argparse.Namespace) -> bool:
    """Run it, with a line for each broken rule as it is found. True if it was interrupted."""
    said: set[str] = set()
    try:
        with (
            winding_up(),
            progress() as show,
            closing(suite.failures(show, fail_fast=arguments.fail_fast)) as failures,
        ):
            for failure in failures:
                lines = [line for line in text.lead(suite.report, failure) if line not in said]
                said.update(lines)
                if lines and not arguments.json:
                    show("")
                    print("\n".join(lines), flush=True)
    except KeyboardInterrupt:
        suite.report.stopped = "interrupted"
        return True
    return False


@contextmanager
def _tracing(path: str | None) -> Iterator[Trace | None]:
    if path is None:
        yield None
        return
    check_writable(path, starts_with=_TRACE_HEADING)
    write_file(path, f"{_TRACE_HEADING}\n", overwrite=True)
    # Unbuffered, so that the last line sent to a program that hangs can be read at once.
    with open(path, "ab", buffering=0) as file:

        def note(line: str) -> None:
            try:
                file.write(f"{line}\n".encode(errors="backslashreplace"))
            except OSError as error:
                raise BadInput(f"{path}: cannot write the file: {error.strerror}") from None

        yield note
