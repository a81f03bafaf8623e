"""That a system never reaches its goal, as an induction in the system's own terms.

A solver that accepts it trusts neither the circuits, nor the BDDs, nor the search.
"""

import z3

from khfs_verify.claims.checker.system import System, Transition, Variable
from khfs_verify.model.logic import Bool, all_of, and_, any_of, eq, iff, not_, term
from khfs_verify.proofs.induction import Induction
from khfs_verify.proofs.obligation import Obligation
from khfs_verify.solving import TIMEOUT_SECONDS, Solver


def obligations(system: System, invariant: Bool) -> list[Obligation]:
    """The invariant holds at the start, is kept by every move, and leaves no room for the goal."""
    return _obligations(system, invariant, _plainest(system, invariant, TIMEOUT_SECONDS))


def proof_by(system: System, invariant: Bool, seconds: float) -> list[Obligation] | None:
    """The obligations, if Z3 finds that they hold and are about something."""
    induction = _plainest(system, invariant, seconds)
    proof = _obligations(system, invariant, induction)
    holds = all(obligation.holds(seconds) for obligation in reversed(proof))
    return proof if holds and not induction.is_empty(seconds) else None


def _obligations(system: System, invariant: Bool, induction: Induction) -> list[Obligation]:
    met = induction.given, invariant, _in_range(system.state), _is_of_a_kind(system), system.goal
    return [*induction.obligations, Obligation("invariant.suffices", met)]


def _plainest(system: System, invariant: Bool, seconds: float) -> Induction:
    """Solvers are slow at counting, and the start mostly holds without it."""
    uncounted = _induction(system, invariant, counting=False)
    return uncounted if uncounted.obligations[0].holds(seconds) else _induction(system, invariant)


def survivors(
    system: System, known: Bool, guesses: list[Bool], seconds: float
) -> list[Bool] | None:
    """The guesses without some that a start or a move breaks. None if they are inductive."""
    induction = _induction(system, and_(known, *guesses), counting=False)
    for (hypothesis, _), transition in (
        (induction.start, system.opening),
        (induction.step, system.move),
    ):
        later = [_after(transition, guess) for guess in guesses]
        solver = Solver(induction.given, hypothesis, not_(all_of(later)), seconds=seconds)
        if value := solver.example():
            return [guess for guess, kept in zip(guesses, later, strict=True) if value(kept)]
    return None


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
