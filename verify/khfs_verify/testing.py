"""The conformance suite as pytest tests. Importing this module needs pytest."""

from collections.abc import Callable, Collection, Sequence
from functools import cache

import pytest

from khfs_ref import BadInput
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
    known_failures: Collection[str] = (),
    skip: Sequence[str] = (),
) -> Callable[[str], None]:
    """A test with one parameter for each case. Bind it to a name that starts with ``test_``.

    The arguments are those of :func:`khfs_verify.conform`. The suite runs once, so that state
    left over from one game shows in the next. Its cases depend on the reply to ``hello``, so the
    implementation is also started when the tests are collected.
    """

    @cache
    def report() -> ConformanceReport:
        return conform(
            implementation, cases=cases, rules=rules, known_failures=known_failures, skip=skip
        )

    selection = Selection(cases, rules, skip)
    try:
        planned = plan_for(implementation, capabilities_of(implementation))
        ids = [check.id for check in selection.among(planned)]
    except BadInput:  # the run says why, as a test that fails
        ids = []

    @pytest.mark.parametrize("case", ids or ["hello"])
    def test(case: str) -> None:
        found = report()
        outcome = found.outcomes[case]
        for failure in found.failures:
            if case in failure.cases or outcome == "not run":
                pytest.fail(failure_text(failure), pytrace=False)
        if case in found.unexpected_passes:
            pytest.fail("this case is a known failure, but passes", pytrace=False)
        if case in found.known_failures:
            pytest.xfail("a known failure")
        if outcome == "unsupported":
            pytest.skip("the implementation does not support this")

    return test
