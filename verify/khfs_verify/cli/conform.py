"""Test an implementation of the rules: khfs conform [OPTIONS] -- COMMAND..."""

import argparse
import signal

from khfs_ref import BadInput
from khfs_verify.cli.arguments import add_json, seconds, whole_number
from khfs_verify.cli.terminal import (
    FAILS,
    HOLDS,
    INTERRUPTED,
    check_writable,
    print_json,
    progress,
    write_file,
)
from khfs_verify.conformance.report import Failure
from khfs_verify.conformance.reports.junit import junit_xml
from khfs_verify.conformance.reports.text import failure_text, summary_text
from khfs_verify.conformance.runner import DEFAULT_SEED, DEFAULT_TIMEOUT, SuiteRun
from khfs_verify.conformance.selection import read_known_failures, select


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("command", nargs="*", metavar="COMMAND", help="how to start the implementation")
    add("--case", action="append", default=[], metavar="ID", help="run only these; * is a wildcard")
    add("--rule", action="append", default=[], metavar="ID", help="run only the cases of this rule")
    add("--list", action="store_true", help="list the selected cases and run nothing")
    add("--known-failures", metavar="FILE", help="IDs of cases that must fail, one on each line")
    add("--seed", type=whole_number(0), default=DEFAULT_SEED, help="for the generated games")
    add("--timeout", type=seconds, default=DEFAULT_TIMEOUT, help="seconds for a reply (default 2)")
    add("--junit", metavar="FILE", help="also write a JUnit XML report")
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    checks = select(arguments.case, arguments.rule)
    if arguments.list:
        if arguments.json:
            print_json([{"case": check.id, "covers": check.covers} for check in checks])
        else:
            print("\n".join(f"{check.id:52} {' '.join(check.covers)}".rstrip() for check in checks))
        return HOLDS
    if not arguments.command:
        raise BadInput("say what to test, as in: khfs conform -- node engine.js")
    if arguments.junit:
        check_writable(arguments.junit, starts_with="<")
    known = read_known_failures(arguments.known_failures) if arguments.known_failures else []
    suite = SuiteRun(arguments.command, checks, known, arguments.seed, arguments.timeout)
    status = _complete(suite, is_quiet=arguments.json)
    if arguments.json:
        print_json(suite.report.to_json())
    else:
        print(summary_text(suite.report))
    if arguments.junit:
        write_file(arguments.junit, junit_xml(suite.report), overwrite=True)
    return status


def _complete(suite: SuiteRun, *, is_quiet: bool) -> int:
    # Being told to stop must still end the implementation's processes and keep the results.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with progress() as show:

        def on_failure(failure: Failure) -> None:
            if not is_quiet:
                show("")
                print(failure_text(failure), flush=True)

        try:
            suite.complete(on_failure, show)
        except KeyboardInterrupt:
            suite.report.stopped = "interrupted"
            return INTERRUPTED
    return HOLDS if suite.report.ok else FAILS
