"""What the suite makes of one specimen."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from khfs_verify.conformance.cases import fixed_cases
from khfs_verify.conformance.report import Failure
from khfs_verify.conformance.runner import (
    DEFAULT_SEED,
    Implementation,
    Run,
    conform,
    connect,
)
from khfs_verify.conformance.selection import select
from khfs_verify.conformance.subject import Subject
from tools.suite.zoo.specimen import Specimen

_SECONDS = 30.0  # for a reply; no specimen hangs, and a busy machine must not look as if one did


class Trial(NamedTuple):
    """``killers`` are the rules with a fixed case that fails. ``first`` is the first failure."""

    specimen: Specimen
    killers: frozenset[str]
    first: Failure | None

    @property
    def named(self) -> str | None:
        return self.first.rules[0] if self.first and self.first.rules else None


class _Enough(Exception):
    pass


def try_wrong(specimen: Specimen, cases: Sequence[str] = ()) -> Trial:
    with specimen.implementation() as implementation:
        with Subject(partial(connect, implementation), _SECONDS) as subject:
            failed = [case for case in fixed_cases() if subject.play(case.script, case.replies)]
        first = first_failure(implementation, cases)
    return Trial(specimen, frozenset(case.covers[0] for case in failed), first)


def first_failure(implementation: Implementation, cases: Sequence[str] = ()) -> Failure | None:
    def stop(_: Failure) -> None:
        raise _Enough

    run = Run(implementation, select(cases, ()), (), DEFAULT_SEED, _SECONDS)
    with suppress(_Enough):
        run.complete(stop)
    return next(iter(run.report.failures), None)


def raises_alarm(specimen: Specimen) -> bool:
    with specimen.implementation() as implementation:
        return not conform(implementation, timeout=_SECONDS).ok
