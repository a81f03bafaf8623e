"""Running the checks, and grouping their failures by cause."""

import shlex
from collections.abc import Callable, Collection, Sequence
from functools import partial
from random import Random
from time import monotonic
from typing import Any

from khfs_ref import BadInput
from khfs_ref.errors import quote, suggestion
from khfs_verify.conformance.blame import blame
from khfs_verify.conformance.checks import Check, Context, Unsupported, all_checks, select
from khfs_verify.conformance.connection import Breakdown, Connection, InProcess, Outcome
from khfs_verify.conformance.leaks import Leak, shrink_leak
from khfs_verify.conformance.process import Process
from khfs_verify.conformance.report import ConformanceReport, Failure
from khfs_verify.conformance.reproducing import SHRINK_SECONDS, Played, reproduce
from khfs_verify.conformance.shuffles import BadDeal
from khfs_verify.conformance.subject import Difference, Subject
from khfs_verify.conformance.support import Support

Implementation = Sequence[str] | Callable[[], Callable[[Any], object]]
DEFAULT_SEED = 1
DEFAULT_TIMEOUT = 2.0
MAX_TIMEOUTS = 2
MAX_SECONDS_LOST = 20.0  # to restarts and shrinking, after which the rest is not run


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
    run = Run(implementation, select(cases, rules), known_failures, seed, timeout)
    run.complete()
    return run.report


class Run:
    """``report`` holds the results so far, also if the run is interrupted."""

    def __init__(
        self,
        implementation: Implementation,
        checks: list[Check],
        known_failures: Collection[str],
        seed: int,
        timeout: float,
    ) -> None:
        ids = [check.id for check in all_checks()]
        for case in known_failures:
            if case not in ids:
                raise BadInput(f"known failure {quote(case)} is no case{suggestion(case, ids)}")
        self.report = ConformanceReport(outcomes={check.id: "not run" for check in checks})
        self._checks, self._known, self._seed = checks, known_failures, seed
        self._command = [] if callable(implementation) else list(implementation)
        self._subject = Subject(partial(_connect, implementation), timeout)
        self._by_symptom: dict[object, Failure] = {}
        self._by_cause: dict[object, Failure] = {}
        self._seconds_lost = 0.0

    def complete(
        self,
        on_failure: Callable[[Failure], None] = lambda _: None,
        progress: Callable[[str], None] = lambda _: None,
    ) -> None:
        report, began = self.report, monotonic()
        self._on_failure = on_failure
        try:
            with self._subject:
                support = self._greet()
                for count, check in enumerate(self._checks if support else [], start=1):
                    progress(f"[{count}/{len(self._checks)}] {check.id}")
                    assert support
                    report.outcomes[check.id] = self._run(check, support)
                    if count < len(self._checks) and (reason := self._reason_to_stop()):
                        report.stopped = reason
                        break
        finally:
            report.seconds = round(monotonic() - began, 2)
        if set(report.outcomes.values()) == {"unsupported"}:
            raise BadInput("nothing was tested: the implementation supports no selected case")

    def _greet(self) -> Support | None:
        try:
            support = self._subject.start()
        except Breakdown as error:
            failure = Failure("hello", error.outcome, (), f"on hello, {error}", stderr=error.log)
            self.report.outcomes = {"hello": error.outcome, **self.report.outcomes}
            self.report.stopped = "the implementation did not answer hello"
            self._add("hello", failure, []).cases.append("hello")
            return None
        self.report.name = support.name
        return support

    def _reason_to_stop(self) -> str:
        hangs = [case for case, outcome in self.report.outcomes.items() if outcome == "timeout"]
        if sum(case not in self._known for case in hangs) >= MAX_TIMEOUTS:
            return f"{MAX_TIMEOUTS} cases timed out"
        if self._seconds_lost > MAX_SECONDS_LOST:
            return "there are too many failures to follow up; mend these first"
        return ""

    def _run(self, check: Check, support: Support) -> Outcome:
        began, subject = monotonic(), self._subject
        subject.label = check.id
        found: Difference | Leak | Breakdown | BadDeal | None
        try:
            found = check.run(Context(subject, support, Random(f"{self._seed} {check.id}")))
        except Unsupported:
            return "unsupported"
        except (Breakdown, BadDeal) as error:
            found = error
        if found is None:
            if check.id in self._known:
                self.report.unexpected_passes.append(check.id)
            return "pass"
        if check.id in self._known:
            self.report.known_failures.append(check.id)
        else:
            self._cause_of(check, found).cases.append(check.id)
            self._seconds_lost += monotonic() - began
        return found.outcome if isinstance(found, Difference | Breakdown) else "fail"

    def _cause_of(self, check: Check, found: Difference | Leak | Breakdown | BadDeal) -> Failure:
        if isinstance(found, BadDeal):
            failure = Failure(check.id, "fail", (found.rule,), str(found))
            return self._add(("deal", found.rule), failure, [check.id])
        if isinstance(found, Breakdown):
            summary = f"on deal, {found}"
            failure = Failure(check.id, found.outcome, check.covers[:1], summary, stderr=found.log)
            return self._add(("deal", found.outcome), failure, [check.id])
        symptom = found.key if isinstance(found, Leak) else (found.symptom, blame(found)[0])
        if symptom not in self._by_symptom:
            self._by_symptom[symptom] = self._investigate(check.id, found)
        return self._by_symptom[symptom]

    def _investigate(self, case: str, found: Difference | Leak) -> Failure:
        # Describing needs the model, and so Z3, which a run with no failure never loads.
        from khfs_verify.conformance.describing import difference_failure, leak_failure

        if isinstance(found, Leak):
            with self._subject.another() as subject:
                leak = shrink_leak(subject, found, monotonic() + SHRINK_SECONDS)
            return self._add(("leak", leak.key), leak_failure(case, leak), [case])
        history: list[Played] = self._subject.history[:-1]
        again = reproduce(self._subject, found, history)
        earlier = again.earlier or ()
        failure = difference_failure(case, again.difference, [game for _, game in earlier])
        if again.earlier is None:
            failure.hints = ["it did not happen again, so it depends on chance or on time"]
        cause: object = (failure.outcome, failure.rules[0], again.difference.aspect)
        if again.earlier != ():
            cause = "left over" if earlier else "by chance"
        needed = [*dict.fromkeys([*(name for name, _ in earlier), case])]
        return self._add(cause, failure, needed if len(needed) <= 8 else [])

    def _add(self, cause: object, failure: Failure, rerun_cases: list[str]) -> Failure:
        if cause not in self._by_cause:
            words = [word for case in rerun_cases for word in ("--case", case)]
            if self._seed != DEFAULT_SEED:
                words += ["--seed", str(self._seed)]
            if self._subject.seconds != DEFAULT_TIMEOUT:
                words += ["--timeout", f"{self._subject.seconds:g}"]
            if self._command:
                failure.rerun = shlex.join(["khfs", "conform", *words, "--", *self._command])
            self._by_cause[cause] = failure
            self.report.failures.append(failure)
            self._on_failure(failure)
        return self._by_cause[cause]


def _connect(implementation: Implementation) -> Connection:
    if callable(implementation):
        return InProcess(implementation())
    if isinstance(implementation, str) or not implementation:
        raise BadInput("give the command as a list of words, such as ['node', 'engine.js']")
    return Process(implementation)
