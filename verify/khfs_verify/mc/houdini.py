"""Houdini (Flanagan and Leino, 2001): the largest inductive subset of some candidate invariants.

Assume all the candidates, ask Z3 for a step that breaks one, drop every candidate that the step
breaks, and repeat. A candidate that is dropped belongs to no inductive subset, so what is left is
the largest. It is not trusted: a proof that uses it is checked afresh by ``certificate``.
"""

from collections.abc import Iterator
from typing import NamedTuple

import z3

from khfs_verify.mc.certificate import after, induction_for
from khfs_verify.mc.system import System
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import Bool, all_of, implies, not_, term


class _Candidate(NamedTuple):
    now: Bool
    next: Bool
    switch: Bool  # the solver assumes ``now`` while it assumes this


def houdini(
    system: System, known: Bool, candidates: list[Bool], seconds: float
) -> Iterator[list[Bool]]:
    """Yields the candidates that are left, after each round. The last list is the result.

    They are inductive relative to ``known``: it may be assumed before each step. ``seconds`` is
    the time for each round.
    """
    induction = induction_for(system, known, counting=False)
    survivors: list[Bool] = [term(each) for each in candidates if each is not False]
    yield survivors
    phases = (induction.start, system.initial), (induction.step, system.step)
    for (hypothesis, _), transition in phases:
        solver = Solver(induction.given, hypothesis, seconds=seconds)
        # One substitution serves all, since z3.And keeps its two or more parts apart.
        later = after(transition, z3.And(*survivors, True, True)).children()
        left = [_Candidate(*pair, z3.FreshBool()) for pair in zip(survivors, later, strict=False)]
        if transition is system.step:
            solver.add(*(implies(each.switch, each.now) for each in left))
        while True:
            one_breaks = not_(all_of(each.next for each in left))
            counterexample = solver.example(*(each.switch for each in left), one_breaks)
            if counterexample is None:
                break
            left = [each for each in left if counterexample(each.next)]
            survivors = [each.now for each in left]
            yield survivors
