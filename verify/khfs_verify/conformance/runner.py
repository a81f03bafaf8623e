"""A run of the suite against one program.

The program's reply to ``hello`` gives its capabilities, and those give the checks. Each check that
is selected runs in turn, and whatever it finds goes through triage into the report. Every limit is
a count, so a deterministic program gets the same report from the same seed on any machine.
"""

import shlex
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import suppress
from functools import partial
from random import Random
from time import monotonic
from typing import Any

from khfs_ref import BadInput
from khfs_ref.records.files import StrPath
from khfs_verify.conformance.checks.catalogue import NEW_SEED, all_checks, checks_for
from khfs_verify.conformance.checks.check import (
    Check,
    CheckContext,
    Finding,
    Unsupported,
    Violation,
)
from khfs_verify.conformance.diagnosis.detect import Detection, detect_rules, other_rules_played
from khfs_verify.conformance.diagnosis.masking import Unmasking
from khfs_verify.conformance.diagnosis.triage import Cause, Triage
from khfs_verify.conformance.known_failures import KnownFailures, cause_line
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.protocol.connection import (
    CaseOutcome,
    Connection,
    InProcess,
    Process,
    ReplyError,
)
from khfs_verify.conformance.protocol.program import Counterexample, HeldBack, Program, Trace
from khfs_verify.conformance.report import ConformanceReport, Failure
from khfs_verify.conformance.selection import (
    Selection,
    outcomes_by_rule,
    untested_rules,
)

Implementation = Sequence[str] | Callable[[], Callable[[Any], object]]
DEFAULT_SEED = 1
DEFAULT_TIMEOUT = 2.0
MAX_TIMEOUTS = 50  # that are waited for in full
MAX_SYMPTOMS = 200
MAX_RERUNS = 12  # of one case
RETRIES_ALONE = 60  # games in a new process each, if state is left over between games


def conform(
    implementation: Implementation,
    *,
    cases: Sequence[str] = (),
    rules: Sequence[str] = (),
    known_failures: StrPath | Collection[str] = (),
    seed: int = DEFAULT_SEED,
    timeout: float = DEFAULT_TIMEOUT,
    skip: Sequence[str] = (),
    fail_fast: bool = False,
) -> ConformanceReport:
    """Test an implementation of the protocol.

    ``implementation`` is a command as a list of words, or a function that makes a new handler
    from request to reply. ``cases`` are IDs or patterns such as ``"turn-3.*"``; ``skip`` takes
    those, and rules too. ``known_failures`` is the path of a file, or a list of its lines, such as
    ``"rule SHOW-2"``. ``fail_fast`` stops at the first failure.
    """
    known = KnownFailures.of(known_failures)
    run = SuiteRun(implementation, Selection(cases, rules, skip), known, seed, timeout)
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
    """One run. ``report`` holds the results so far, also if the run is interrupted.

    Afterwards ``planned`` has all the checks for this program, selected or not.
    """

    def __init__(
        self,
        implementation: Implementation,
        selection: Selection,
        known_failures: KnownFailures,
        seed: int,
        timeout: float,
        trace: Trace | None = None,
    ) -> None:
        self.report = ConformanceReport(seed=seed)
        self._implementation = implementation
        self._selection = selection
        self._seed = seed
        self._known = known_failures
        self._program = Program(partial(connect, implementation), timeout, trace)
        self._triage = Triage(self._program)
        self._leaks: set[str | None] = set()
        self._has_detected = False
        self.planned: Sequence[Check] = ()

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
                    yield from self._record("hello", self._triage.cause_of("hello", error))
                    return
                report.hello = capabilities.hello
                report.name = capabilities.hello["name"]
                report.rules = capabilities.hello.get("rules")
                planned = plan_for(self._implementation, capabilities)
                yield from self._run_all(self._selection.among(planned), progress, fail_fast)
                self._seek_stale_causes(planned, progress)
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
        families = {check.id.partition(".")[0] for check in checks}
        self._triage.retries = max(1, RETRIES_ALONE // max(1, len(families)))
        for count, check in enumerate(checks, start=1):
            progress(f"[{count}/{len(checks)}] {check.id}")
            try:
                for cause in self._causes_in(check):
                    yield from self._record(check.id, cause)
                    if fail_fast and self.report.failures:
                        break
            except Unsupported:
                self.report.outcomes.setdefault(check.id, "unsupported")
            self.report.outcomes.setdefault(check.id, "pass")
            is_enough = fail_fast and self.report.failures
            reason = "at the first failure" if is_enough else self._reason_to_stop()
            if reason and count < len(checks):
                self.report.stopped = reason
                return

    def _seek_stale_causes(self, planned: list[Check], progress: Callable[[str], None]) -> None:
        """A cause may show only in cases that were not asked for. Try those before it is stale."""
        report = self.report
        sought = set(self._known.gone(report, planned))
        for check in Selection(skip=self._selection.skip).among(planned):
            if sought and check.id not in report.outcomes:
                progress(f"looking for {min(sought)} in {check.id}")
                with suppress(Unsupported):
                    found = sought & {cause_line(c.failure) for c in self._causes_in(check)}
                    report.known_causes += sorted(found)
                    sought -= found

    def _causes_in(self, check: Check) -> Iterator[Cause]:
        """Run one check. After each failure that the rest of it can do without, run it again."""
        program = self._program
        program.begin_case(check.id)
        unmasking = Unmasking(program)
        for _ in range(MAX_RERUNS + 1):
            found = self._finding_of(check)
            if found is None:
                break
            if self._known.lists(check.id, _outcome_of(found)) and not self._known.causes:
                self._excuse(check.id, "fail")  # with no need to find the cause
                break
            if unmasking.is_a_consequence(found):
                if unmasking.look_past_consequence(found):
                    continue
                break
            request = program.last_request
            cause = self._triage.cause_of(check.id, found, partial(self._finding_of, check))
            yield cause
            if not unmasking.look_past(found, cause, request):
                break
        for hazard in list(program.avoided):
            assert isinstance(hazard.cause, Cause)
            yield hazard.cause

    def _finding_of(self, check: Check) -> Finding | None:
        program = self._program
        random = check.random(self._seed)
        try:
            return check.run(CheckContext(program, program.capabilities, random, self._leaks))
        except HeldBack:
            return None
        except (ReplyError, Violation) as error:
            return error

    def _excuse(self, case: str, outcome: CaseOutcome) -> None:
        report = self.report
        if case not in report.outcomes:
            report.known_failures.append(case)
        if report.known_failures[-1:] == [case] and report.outcomes.get(case, "fail") == "fail":
            report.outcomes[case] = outcome

    def _record(self, case: str, cause: Cause) -> Iterator[Failure]:
        """Enter a case under its cause, and yield the failure if that is new and not known."""
        report = self.report
        failure = cause.failure
        is_known = self._known.excuses(failure)
        line = cause_line(failure) or case
        if is_known and line not in report.known_causes:
            report.known_causes.append(line)
        if is_known or self._known.lists(case, failure.outcome):
            self._excuse(case, failure.outcome)
            return
        if report.known_failures[-1:] == [case]:
            report.known_failures.pop()
            del report.outcomes[case]
        if report.outcomes.get(case, "fail") == "fail":
            report.outcomes[case] = failure.outcome
        is_new = not failure.cases
        if failure.cases[-1:] != [case]:
            failure.cases.append(case)
        if is_new:
            self._look_for_other_rules(failure)
            failure.rerun = self._rerun_command(cause.cases_to_rerun)
            report.failures.append(failure)
            yield failure

    def _look_for_other_rules(self, failure: Failure) -> None:
        is_wrong_play = failure.outcome == "fail" and failure.deal and not failure.twin
        if is_wrong_play and not self._has_detected:
            self._has_detected = True
            with self._program.another() as spare:
                self.report.plays_as = other_rules_played(spare, Random(self._seed))

    def _reason_to_stop(self) -> str:
        if self._program.hazards.long_waits >= MAX_TIMEOUTS:
            return f"it timed out {MAX_TIMEOUTS} times, with no pattern to be found"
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
        self.planned = planned
        report.unexpected_passes = self._known.stale(report, planned)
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
