"""A run of the suite against one program.

The program's reply to ``hello`` gives its capabilities, and those give the checks. Each check that
is selected runs in turn, and whatever it finds goes through triage into the report. Every limit is
a count, so a deterministic program gets the same report from the same seed on any machine.
"""

import shlex
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from functools import partial
from random import Random
from time import monotonic
from typing import Any

from khfs_ref import BadInput
from khfs_verify.conformance.checks.catalogue import NEW_SEED, all_checks, checks_for
from khfs_verify.conformance.checks.check import (
    Check,
    CheckContext,
    Finding,
    Unsupported,
    Violation,
)
from khfs_verify.conformance.diagnosis.detect import Detection, detect_rules
from khfs_verify.conformance.diagnosis.triage import Triage
from khfs_verify.conformance.known_failures import unexpected_passes
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.protocol.connection import (
    CaseOutcome,
    Connection,
    InProcess,
    Process,
    ReplyError,
)
from khfs_verify.conformance.protocol.program import Counterexample, Program, Trace
from khfs_verify.conformance.report import ConformanceReport, Failure
from khfs_verify.conformance.selection import (
    Selection,
    check_patterns,
    matches,
    outcomes_by_rule,
    untested_rules,
)

Implementation = Sequence[str] | Callable[[], Callable[[Any], object]]
DEFAULT_SEED = 1
DEFAULT_TIMEOUT = 2.0
MAX_TIMEOUTS = 2
MAX_RESTARTS = 150
MAX_SYMPTOMS = 60


def conform(
    implementation: Implementation,
    *,
    cases: Sequence[str] = (),
    rules: Sequence[str] = (),
    known_failures: Collection[str] = (),
    seed: int = DEFAULT_SEED,
    timeout: float = DEFAULT_TIMEOUT,
    skip: Sequence[str] = (),
    fail_fast: bool = False,
) -> ConformanceReport:
    """Test an implementation of the protocol.

    ``implementation`` is a command as a list of words, or a function that makes a new handler
    from request to reply. ``cases`` and ``known_failures`` are IDs or patterns such as
    ``"turn-3.*"``; ``skip`` takes those, and rules too. ``fail_fast`` stops at the first failure.
    """
    run = SuiteRun(implementation, Selection(cases, rules, skip), known_failures, seed, timeout)
    for _ in run.failures(fail_fast=fail_fast):
        pass
    return run.report


def detect(
    implementation: Implementation,
    *,
    seed: int = DEFAULT_SEED,
    timeout: float = DEFAULT_TIMEOUT,
    trace: Trace | None = None,
) -> Detection:
    """Find the options that an implementation really plays, whatever its ``hello`` says."""
    with Program(partial(connect, implementation), timeout, trace) as program:
        return detect_rules(program, Random(seed))


def capabilities_of(
    implementation: Implementation, timeout: float = DEFAULT_TIMEOUT
) -> Capabilities:
    """Start the program just to ask for them."""
    with Program(partial(connect, implementation), timeout) as program:
        try:
            return program.capabilities
        except ReplyError as error:
            raise BadInput(f"the implementation did not answer hello: {error}") from None


class SuiteRun:
    """One run. ``report`` holds the results so far, also if the run is interrupted."""

    def __init__(
        self,
        implementation: Implementation,
        selection: Selection,
        known_failures: Collection[str],
        seed: int,
        timeout: float,
        trace: Trace | None = None,
    ) -> None:
        check_patterns(known_failures, "known failures: there is no case")
        self.report = ConformanceReport(seed=seed)
        self._implementation = implementation
        self._selection = selection
        self._seed = seed
        self._known = known_failures
        self._program = Program(partial(connect, implementation), timeout, trace)
        self._triage = Triage(self._program)
        self._leaking_keys: set[str | None] = set()
        self._has_detected = False

    def failures(
        self, progress: Callable[[str], None] = lambda _: None, *, fail_fast: bool = False
    ) -> Generator[Failure, None, None]:
        """Run the suite, giving each failure as it is found."""
        report = self.report
        began = monotonic()
        capabilities = None
        planned = None
        try:
            with self._program:
                try:
                    capabilities = self._program.start()
                except ReplyError as error:
                    report.stopped = "the implementation did not answer hello"
                    yield from self._record("hello", error)
                    return
                report.hello = capabilities.hello
                report.name = capabilities.hello["name"]
                report.rules = capabilities.hello.get("rules")
                planned = plan_for(self._implementation, capabilities)
                yield from self._run_all(self._selection.among(planned), progress, fail_fast)
        finally:
            self._sum_up(capabilities, all_checks() if planned is None else planned)
            report.seconds = round(monotonic() - began, 2)
        if not report.outcomes:
            raise BadInput("no case is selected: none of those for this program fits the selection")
        if set(report.outcomes.values()) == {"unsupported"}:
            raise BadInput("nothing was tested: the implementation supports no selected case")

    def _run_all(
        self, checks: list[Check], progress: Callable[[str], None], fail_fast: bool
    ) -> Iterator[Failure]:
        for count, check in enumerate(checks, start=1):
            progress(f"[{count}/{len(checks)}] {check.id}")
            if findings := self._run(check):
                for found in findings[:1] if fail_fast else findings:
                    yield from self._record(check.id, found)
                reason = "at the first failure" if fail_fast else self._reason_to_stop()
                if reason and count < len(checks):
                    self.report.stopped = reason
                    return

    def _run(self, check: Check) -> list[Finding]:
        """Run one check, and return what it finds, unless that is a known failure."""
        program = self._program
        outcomes = self.report.outcomes
        program.begin_case(check.id)
        context = CheckContext(
            program, program.capabilities, check.random(self._seed), self._leaking_keys
        )
        found: Finding | None
        try:
            found = check.run(context)
        except Unsupported:
            outcomes[check.id] = "unsupported"
            return []
        except (ReplyError, Violation) as error:
            found = error
        if found is None:
            outcomes[check.id] = "pass"
            return []
        findings = [found, *context.also_found]
        if {*map(_outcome_of, findings)} == {"fail"} and matches(check.id, self._known):
            outcomes[check.id] = "fail"
            self.report.known_failures.append(check.id)
            return []
        return findings

    def _record(self, case: str, found: Finding) -> Iterator[Failure]:
        """Enter a finding in the report, and yield its failure if that has a new cause."""
        if isinstance(found, Counterexample) and found.outcome == "fail" and not self._has_detected:
            self._has_detected = True
            with self._program.another() as spare:
                other = detect_rules(spare, Random(self._seed), unless_declared=True)
            self.report.plays_as = None if other.rules is None else other.hello
        failure, cases_to_rerun = self._triage.cause_of(case, found)
        self.report.outcomes[case] = _outcome_of(found)
        is_new = not failure.cases
        if case not in failure.cases:
            failure.cases.append(case)
        if is_new:
            failure.rerun = self._rerun_command(cases_to_rerun)
            self.report.failures.append(failure)
            yield failure

    def _reason_to_stop(self) -> str:
        counts = self.report.counts
        if counts.get("timeout", 0) >= MAX_TIMEOUTS:
            return f"{MAX_TIMEOUTS} cases timed out"
        if counts.get("crash", 0) + counts.get("protocol error", 0) >= MAX_RESTARTS:
            return f"it had to be started again {MAX_RESTARTS} times"
        if self._triage.symptoms >= MAX_SYMPTOMS:
            return "there are too many failures to follow up; mend these first"
        return ""

    def _sum_up(self, capabilities: Capabilities | None, planned: Sequence[Check]) -> None:
        from importlib.metadata import version  # too slow to load before the first failure

        report = self.report
        checks = self._selection.among(planned)
        report.version = version("khfs")
        for check in checks:
            report.outcomes.setdefault(check.id, "not run")
        if capabilities is None and not checks:
            report.outcomes.setdefault("hello", "not run")
        report.unexpected_passes = unexpected_passes(self._known, report.outcomes)
        report.by_rule = outcomes_by_rule(report, checks)
        report.untested = untested_rules(report, capabilities, planned, self._selection)

    def _rerun_command(self, cases: Sequence[str]) -> str:
        settings = {"seed": self._seed, "timeout": self._program.timeout}
        defaults = {"seed": DEFAULT_SEED, "timeout": DEFAULT_TIMEOUT}
        changed = {name: value for name, value in settings.items() if value != defaults[name]}
        if callable(self._implementation):
            arguments = "".join(f", {name}={value}" for name, value in changed.items())
            return f"conform(implementation, cases={list(cases)}{arguments})"
        words = [word for case in cases for word in ("--case", case)]
        for name, value in changed.items():
            words += f"--{name}", f"{value:.12g}"
        return shlex.join(["khfs", "conform", *words, "--", *self._implementation])


def plan_for(implementation: Implementation, capabilities: Capabilities) -> list[Check]:
    """All the checks for a program. A Python handler has no process, so its seed is not tested."""
    checks = checks_for(capabilities)
    return [check for check in checks if not (check.id == NEW_SEED and callable(implementation))]


def _outcome_of(found: Finding) -> CaseOutcome:
    return found.outcome if isinstance(found, Counterexample | ReplyError) else "fail"


def connect(implementation: Implementation) -> Connection:
    if callable(implementation):
        return InProcess(implementation)
    if isinstance(implementation, str) or not implementation:
        raise BadInput("give the command as a list of words, such as ['node', 'engine.js']")
    return Process(implementation)
