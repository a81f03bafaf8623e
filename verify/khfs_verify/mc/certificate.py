"""That a system never reaches its goal, as an induction in the system's own terms.

A solver that accepts it trusts neither the circuits, nor the BDDs, nor the search.
"""

from collections.abc import Iterator

import z3

from khfs_verify.mc.system import System, Transition, Variable
from khfs_verify.solvers.obligations import Induction, Obligation
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import Bool, all_of, and_, any_of, eq, iff, implies, not_, term


def obligations(system: System, invariant: Bool) -> list[Obligation]:
    """The invariant holds at the start, is kept by every move, and leaves no room for the goal."""
    induction = _induction(system, invariant, counting=False)
    if not induction.obligations[0].holds():  # solvers are slow at counting, which is seldom needed
        induction = _induction(system, invariant)
    return _obligations(system, invariant, induction)


def proof_by(
    system: System, invariant: Bool, seconds: float, *, counting: bool
) -> list[Obligation] | None:
    """The obligations, if Z3 finds that they hold and are about something."""
    induction = _induction(system, invariant, counting=counting)
    proof = _obligations(system, invariant, induction)
    holds = all(obligation.holds(seconds) for obligation in reversed(proof))
    return proof if holds and not induction.is_empty(seconds) else None


def _obligations(system: System, invariant: Bool, induction: Induction) -> list[Obligation]:
    met = induction.given, invariant, _in_range(system.state), _is_of_a_kind(system), system.goal
    return [*induction.obligations, Obligation("invariant.suffices", met)]


def weeding(
    system: System, known: Bool, guesses: list[Bool], seconds: float
) -> Iterator[list[Bool]]:
    """Ever fewer of the guesses, down to all that are inductive together beside ``known``."""
    induction = _induction(system, known, counting=False)
    kept = [term(guess) for guess in guesses if guess is not False]
    yield kept
    for (hypothesis, _), move in ((induction.start, system.opening), (induction.step, system.move)):
        solver = Solver(induction.given, hypothesis, seconds=seconds)
        # One substitution for all: z3.And keeps its parts apart.
        later = _after(move, z3.And(*kept, True, True)).children()
        names = [z3.FreshBool() for _ in kept]
        if move is system.move:
            solver.add(*map(implies, names, kept))
        alive = list(zip(kept, names, later, strict=False))
        while value := solver.example(*(a[1] for a in alive), not_(all_of(a[2] for a in alive))):
            alive = [each for each in alive if value(each[2])]
            kept = [guess for guess, _, _ in alive]
            yield kept


def _induction(system: System, invariant: Bool, *, counting: bool = True) -> Induction:
    kept, (placed, counted) = and_(invariant, _in_range(system.state)), system.setting()
    derived = (
        iff(eq(number, value), condition)
        for number, conditions in system.derived.items()
        for value, condition in conditions.items()
    )
    return Induction(
        "invariant",
        and_(_in_range([*system.fixed, *system.inputs]), placed, *derived),
        start=(and_(not counting or counted, system.opening.allowed), _after(system.opening, kept)),
        step=(and_(kept, _is_of_a_kind(system), system.move.allowed), _after(system.move, kept)),
    )


def _after(transition: Transition, formula: Bool) -> Bool:
    results = ((variable.term, term(value)) for variable, value in transition.results.items())
    return z3.substitute(term(formula), *results)


def _is_of_a_kind(system: System) -> Bool:
    return any_of(
        all_of(eq(variable.term, value) for variable, value in kind.items())
        for kind in system.kinds
    )


def _in_range(variables: list[Variable]) -> Bool:
    return all_of(variable.is_among(variable.term, variable.values) for variable in variables)
