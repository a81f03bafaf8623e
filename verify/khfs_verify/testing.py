"""The conformance suite as pytest tests. Importing this module needs pytest."""

from collections.abc import Callable, Collection, Sequence
from functools import cache

import pytest

from khfs_ref import BadInput
from khfs_ref.records.files import StrPath
from khfs_verify.conformance.known_failures import KnownFailures
from khfs_verify.conformance.rendering import failure_text
from khfs_verify.conformance.report import ConformanceReport
from khfs_verify.conformance.runner import Implementation, capabilities_of, conform, plan_for
from khfs_verify.conformance.selection import Selection

__all__ = ["conformance_tests"]


def conformance_tests(
    implementation: Implementation,
    *,
    cases: Sequence[str] = (),
    rules: Sequence[str] = (),
    known_failures: StrPath | Collection[str] = (),
    skip: Sequence[str] = (),
) -> Callable[[str], None]:
    """A test with one parameter for each case. Bind it to a name that starts with ``test_``.

    The arguments are those of :func:`khfs_verify.conform`. The suite runs once, so that state
    left over from one game shows in the next. Its cases depend on the reply to ``hello``, so the
    implementation is also started when the tests are collected. Each known cause has a test too,
    which fails once that cause is mended.
    """
    known = KnownFailures.of(known_failures)

    @cache
    def report() -> ConformanceReport:
        lines = [*known.cases, *known.causes]
        return conform(implementation, cases=cases, rules=rules, known_failures=lines, skip=skip)

    selection = Selection(cases, rules, skip)
    try:
        planned = plan_for(implementation, capabilities_of(implementation))
        ids = [check.id for check in selection.among(planned)]
    except BadInput:  # the run says why, as a test that fails
        ids = []

    @pytest.mark.parametrize("case", [*(ids or ["hello"]), *known.causes])
    def test(case: str) -> None:
        found = report()
        outcome = found.outcomes.get(case, "unsupported")
        for failure in found.failures:
            if case in failure.cases or outcome == "not run":
                pytest.fail(failure_text(failure), pytrace=False)
        if case in found.unexpected_passes:
            pytest.fail(f"{case} is a known failure, but passes", pytrace=False)
        if case in found.known_failures or case in found.known_causes:
            pytest.xfail("a known failure")
        if outcome == "unsupported":
            pytest.skip("the implementation does not support this, or it was not selected")

    return test
