"""Test an implementation of the rules: khfs conform [OPTIONS] -- COMMAND..."""

import argparse
import re
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from typing import BinaryIO, NamedTuple
from zipfile import BadZipFile, ZipFile

from khfs_ref import BadInput
from khfs_verify.cli.arguments import add_json, add_rules, rules_given, seconds, whole_number
from khfs_verify.cli.terminal import FAILS, HOLDS, INTERRUPTED, print_json, progress
from khfs_verify.conformance import known_failures, rendering
from khfs_verify.conformance.checks.catalogue import checks_for
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.protocol.program import Trace
from khfs_verify.conformance.runner import (
    DEFAULT_SEED,
    DEFAULT_TIMEOUT,
    SuiteRun,
    capabilities_of,
    detect,
)
from khfs_verify.conformance.selection import Selection
from khfs_verify.runtime.files import OutputFile, Outputs, Recogniser, is_same_file, starts_with
from khfs_verify.runtime.signals import winding_up

_TRACE_HEADING = "# khfs conform: > is a line sent, < a line received"
_JUNIT_START = r'<\?xml [^>]*>\s*<testsuite name="khfs conform: '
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
    add("--known-failures", metavar="FILE", help='lines such as "rule SHOW-2", which must fail')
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
    files = _output_files(arguments)
    if files.archive:
        return _export(arguments, files.archive)
    if rules_given(arguments):
        raise BadInput(_NOT_ITS_RULES)
    if not arguments.command:
        raise BadInput("say what to test, as in: khfs conform -- node engine.js")
    if arguments.detect:
        return _detect(arguments, files)
    return _test(arguments, selection, files)


class _Files(NamedTuple):
    archive: OutputFile | None
    junit: OutputFile | None
    trace: OutputFile | None
    known_failures: OutputFile | None


def _output_files(arguments: argparse.Namespace) -> _Files:
    old_list = arguments.known_failures
    new_list = arguments.write_known_failures
    # --write-known-failures updates its file, so --known-failures may name that one too.
    is_updated = old_list and new_list and is_same_file(old_list, new_list)
    outputs = Outputs(inputs=[] if is_updated else [old_list])

    def output(name: str | None, ours: Recogniser) -> OutputFile | None:
        return outputs.add(name, ours) if name else None

    return _Files(
        archive=output(arguments.export, _is_case_archive),
        junit=output(arguments.junit, starts_with(_JUNIT_START)),
        trace=output(arguments.trace, starts_with(re.escape(_TRACE_HEADING))),
        known_failures=output(new_list, starts_with(re.escape(known_failures.HEADING))),
    )


def _is_case_archive(file: BinaryIO) -> bool:
    try:
        names = ZipFile(file).namelist()
    except (BadZipFile, NotImplementedError, ValueError):
        return False
    return "khfs-cases/cases.md" in names and all(name.startswith("khfs-cases/") for name in names)


def _capabilities(arguments: argparse.Namespace) -> Capabilities:
    """What the cases are for: the program's capabilities, or else the rules given, or all."""
    rules = rules_given(arguments)
    if rules and arguments.command:
        raise BadInput(_NOT_ITS_RULES)
    if arguments.command:
        return capabilities_of(arguments.command, arguments.timeout)
    return Capabilities.of_everything(rules)


def _list(arguments: argparse.Namespace, selection: Selection) -> int:
    checks = selection.among(checks_for(_capabilities(arguments)))
    if not checks:
        raise BadInput("no case is selected: none fits all of --case, --rule and --skip")
    if arguments.json:
        print_json([{"case": check.id, "covers": check.covers} for check in checks])
    else:
        print("\n".join(f"{check.id:52} {' '.join(check.covers)}".rstrip() for check in checks))
    return HOLDS


def _export(arguments: argparse.Namespace, archive: OutputFile) -> int:
    from khfs_verify.conformance.archive import archive_for

    if arguments.case or arguments.rule or arguments.skip:
        raise BadInput("--export writes every case, so it takes no --case, --rule or --skip")
    capabilities = _capabilities(arguments)
    if not (capabilities.plays or capabilities.deduces):
        raise BadInput("it only deals, and a shuffle has no cases that could be exported")
    archive.write(archive_for(capabilities, arguments.seed))
    return HOLDS


def _detect(arguments: argparse.Namespace, files: _Files) -> int:
    with _tracing(files.trace) as trace:
        found = detect(
            arguments.command, seed=arguments.seed, timeout=arguments.timeout, trace=trace
        )
    if arguments.json:
        print_json(found.to_json())
    else:
        print(rendering.detection_text(found))
    return FAILS if found.rules is None else HOLDS


def _test(arguments: argparse.Namespace, selection: Selection, files: _Files) -> int:
    new_list = files.known_failures
    old_list = new_list.name if new_list and new_list.path.is_file() else arguments.known_failures
    known = replace(known_failures.KnownFailures.of(old_list or ()), takes_all=bool(new_list))
    with _tracing(files.trace) as trace:
        suite = SuiteRun(
            arguments.command, selection, known, arguments.seed, arguments.timeout, trace
        )
        was_interrupted = _run_suite(suite, arguments)
    report = suite.report
    if new_list:
        new_list.write(known.text_after(report, suite.planned))
    if files.junit:
        files.junit.write(rendering.junit_xml(report))
    if arguments.json:
        print_json(report.to_json())
    else:
        if table := rendering.reasoning_table(report):
            print(f"\n{table}", end="")
        for failure in report.failures:
            print(f"\n{rendering.failure_text(failure, after_lead=True)}", end="")
        if report.failures:
            print()
        print(rendering.summary_text(report))
    if was_interrupted:
        return INTERRUPTED
    return HOLDS if report.ok else FAILS


def _run_suite(suite: SuiteRun, arguments: argparse.Namespace) -> bool:
    """Run it, with a line for each broken rule as it is found. True if it was interrupted."""
    printed: set[str] = set()
    try:
        with (
            winding_up(),
            progress() as show,
            closing(suite.failures(show, fail_fast=arguments.fail_fast)) as failures,
        ):
            for failure in failures:
                lead = rendering.lead(suite.report, failure)
                lines = [line for line in lead if line not in printed]
                printed.update(lines)
                if lines and not arguments.json:
                    show("")
                    print("\n".join(lines), flush=True)
    except KeyboardInterrupt:
        suite.report.stopped = "interrupted"
        return True
    return False


def _tracing(file: OutputFile | None) -> AbstractContextManager[Trace | None]:
    """Each line is written at once, so the last one sent to a program that hangs can be read."""
    return file.log(_TRACE_HEADING) if file else nullcontext()
