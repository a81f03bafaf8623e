"""Houdini (Flanagan and Leino, 2001): the largest inductive subset of some candidate invariants.

Assume all the candidates, ask Z3 for a step that breaks one, drop every candidate that the step
breaks, and repeat. A candidate that is dropped belongs to no inductive subset, so what is left is
the largest. It is not trusted: a proof that uses it is checked afresh by ``certificate``.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import z3

from khfs_verify.mc.certificate import after, induction_for
from khfs_verify.mc.system import System
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import OutOfTime
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import Bool, all_of, iff, implies, not_, term

_SECONDS_FOR_A_ROUND = 1.0


class _Candidate(NamedTuple):
    now: Bool
    is_kept: Bool  # a name for its next value, which is quick to read off a counterexample
    switch: Bool  # the solver assumes ``now`` while it assumes this


def houdini(
    system: System, known: Bool, candidates: Sequence[Bool], deadline: Deadline
) -> Iterator[list[Bool]]:
    """Yields the candidates that are left, after each round. The last list is the result.

    They are inductive relative to ``known``: it may be assumed before each step. A slow round is
    broken off, and resumed for twice as long, so that the caller gets its turn.
    """
    induction = induction_for(system, known)
    survivors: list[Bool] = [term(each) for each in candidates if each is not False]
    yield survivors
    phases = (induction.start, system.initial), (induction.step, system.step)
    for (hypothesis, _), transition in phases:
        solver, seconds = Solver(), _SECONDS_FOR_A_ROUND
        solver.expect_little_arithmetic()
        solver.add(induction.given, hypothesis)
        # One substitution serves all, since z3.And keeps its two or more parts apart.
        later = after(transition, z3.And(*survivors, True, True)).children()
        left = [_Candidate(each, z3.FreshBool(), z3.FreshBool()) for each in survivors]
        solver.add(*(iff(each.is_kept, value) for each, value in zip(left, later, strict=False)))
        if transition is system.step:
            solver.add(*(implies(each.switch, each.now) for each in left))
        while True:
            one_breaks = not_(all_of(each.is_kept for each in left))
            solver.allow(min(seconds, deadline.left))
            try:
                counterexample = solver.example(*(each.switch for each in left), one_breaks)
            except OutOfTime:
                deadline.check()
                seconds *= 2
                yield survivors
                continue
            if counterexample is None:
                break
            left = [each for each in left if counterexample(each.is_kept)]
            survivors = [each.now for each in left]
            yield survivors
