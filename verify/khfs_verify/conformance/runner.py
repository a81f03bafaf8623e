"""Running the checks against one implementation."""

import shlex
from collections.abc import Callable, Collection, Sequence
from functools import partial
from random import Random
from time import monotonic
from typing import Any

from khfs_ref import BadInput
from khfs_verify.conformance.checks.catalogue import Check, CheckContext, Unsupported
from khfs_verify.conformance.diagnosis.causes import Causes, Finding
from khfs_verify.conformance.report import ConformanceReport, Failure
from khfs_verify.conformance.selection import check_known, select
from khfs_verify.conformance.transport.connection import (
    Breakdown,
    CaseOutcome,
    Connection,
    InProcess,
)
from khfs_verify.conformance.transport.offer import Offer
from khfs_verify.conformance.transport.process import Process
from khfs_verify.conformance.transport.program import Complaint, Difference, Program

Implementation = Sequence[str] | Callable[[], Callable[[Any], object]]
DEFAULT_SEED = 1
DEFAULT_TIMEOUT = 2.0
MAX_TIMEOUTS = 2
MAX_SECONDS_LOST = 15.0  # to restarts and shrinking, after which the rest is not run


def conform(
    implementation: Implementation,
    *,
    cases: Sequence[str] = (),
    rules: Sequence[str] = (),
    known_failures: Collection[str] = (),
    seed: int = DEFAULT_SEED,
    timeout: float = DEFAULT_TIMEOUT,
) -> ConformanceReport:
    """Test an implementation of the protocol.

    ``implementation`` is a command as a list of words, or a function that makes a new handler
    from request to reply. ``cases`` are IDs or patterns such as ``"turn-3.*"``.
    """
    run = SuiteRun(implementation, select(cases, rules), known_failures, seed, timeout)
    run.complete()
    return run.report


class SuiteRun:
    """``report`` holds the results so far, also if the run is interrupted."""

    def __init__(
        self,
        implementation: Implementation,
        checks: list[Check],
        known_failures: Collection[str],
        seed: int,
        timeout: float,
    ) -> None:
        check_known(known_failures)
        self.report = ConformanceReport(outcomes={check.id: "not run" for check in checks})
        self._checks, self._known, self._seed = checks, known_failures, seed
        self._command = [] if callable(implementation) else list(implementation)
        self._program = Program(partial(connect, implementation), timeout)
        self._causes = Causes(self._program)
        self._leaking_keys: set[str] = set()
        self._seconds_lost = 0.0

    def complete(
        self,
        on_failure: Callable[[Failure], None] = lambda _: None,
        progress: Callable[[str], None] = lambda _: None,
    ) -> None:
        report, began = self.report, monotonic()
        self._on_failure = on_failure
        try:
            with self._program:
                if not (offer := self._greet()):
                    return
                for count, check in enumerate(self._checks, start=1):
                    progress(f"[{count}/{len(self._checks)}] {check.id}")
                    report.outcomes[check.id] = self._run(check, offer)
                    if count < len(self._checks) and (reason := self._reason_to_stop()):
                        report.stopped = reason
                        break
        finally:
            report.seconds = round(monotonic() - began, 2)
        if set(report.outcomes.values()) == {"unsupported"}:
            raise BadInput("nothing was tested: the implementation supports no selected case")

    def _greet(self) -> Offer | None:
        try:
            offer = self._program.start()
        except Breakdown as error:
            self.report.outcomes = {"hello": error.outcome, **self.report.outcomes}
            self.report.stopped = "the implementation did not answer hello"
            self._note("hello", error)
            return None
        self.report.name = offer.name
        return offer

    def _reason_to_stop(self) -> str:
        hangs = [case for case, outcome in self.report.outcomes.items() if outcome == "timeout"]
        if sum(case not in self._known for case in hangs) >= MAX_TIMEOUTS:
            return f"{MAX_TIMEOUTS} cases timed out"
        if self._seconds_lost > MAX_SECONDS_LOST:
            return "there are too many failures to follow up; mend these first"
        return ""

    def _run(self, check: Check, offer: Offer) -> CaseOutcome:
        began, program = monotonic(), self._program
        program.label = check.id
        found: Finding | None
        try:
            random = Random(f"{self._seed} {check.id}")
            found = check.run(CheckContext(program, offer, random, self._leaking_keys))
        except Unsupported:
            return "unsupported"
        except (Breakdown, Complaint) as error:
            found = error
        if found is None:
            if check.id in self._known:
                self.report.unexpected_passes.append(check.id)
            return "pass"
        if check.id in self._known:
            self.report.known_failures.append(check.id)
        else:
            self._note(check.id, found)
            self._seconds_lost += monotonic() - began
        return found.outcome if isinstance(found, Difference | Breakdown) else "fail"

    def _note(self, case: str, found: Finding) -> None:
        failure, needed = self._causes.explain(case, found)
        failure.cases.append(case)
        if failure.cases == [case]:
            failure.rerun = self._rerun(needed)
            self.report.failures.append(failure)
            self._on_failure(failure)

    def _rerun(self, cases: Sequence[str]) -> str:
        settings = {"seed": self._seed, "timeout": self._program.seconds}
        defaults = {"seed": DEFAULT_SEED, "timeout": DEFAULT_TIMEOUT}
        changed = {name: value for name, value in settings.items() if value != defaults[name]}
        if not self._command:
            arguments = "".join(f", {name}={value}" for name, value in changed.items())
            return f"conform(implementation, cases={list(cases)}{arguments})"
        options = [*(("case", case) for case in cases), *changed.items()]
        words = [word for name, value in options for word in (f"--{name}", str(value))]
        return shlex.join(["khfs", "conform", *words, "--", *self._command])


def connect(implementation: Implementation) -> Connection:
    if callable(implementation):
        return InProcess(implementation)
    if isinstance(implementation, str) or not implementation:
        raise BadInput("give the command as a list of words, such as ['node', 'engine.js']")
    return Process(implementation)


Run = SuiteRun  # the former name
