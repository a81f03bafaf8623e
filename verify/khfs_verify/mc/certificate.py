"""A certificate that a system never reaches its goal: an inductive invariant, as three obligations.

The invariant holds initially (``start``), every step keeps it (``step``), and it excludes the goal
(``suffices``). The obligations are made of the system's own terms. A solver that accepts them needs
to trust neither the circuits, nor the BDDs, nor whatever search came up with the invariant.

Solvers are slow at counting, and few proofs need it, so the constraints that count the parameters
can be left out of the hypotheses. That only makes the obligations stronger.
"""

import z3

from khfs_verify.mc.system import System, Transition, Variable
from khfs_verify.solvers.obligations import Induction, Obligation
from khfs_verify.solvers.terms import Bool, all_of, and_, any_of, eq, iff, term


def certificate(system: System, invariant: Bool) -> list[Obligation]:
    """The obligations for an invariant that is known to be right. They count only if need be."""
    induction = induction_for(system, invariant, counting=False)
    start, _ = induction.obligations
    if not start.holds():
        induction = induction_for(system, invariant, counting=True)
    return _obligations(system, invariant, induction)


def checked_certificate(
    system: System, invariant: Bool, seconds: float, *, counting: bool
) -> list[Obligation] | None:
    """The obligations for a conjectured invariant, if Z3 proves them and they are not vacuous."""
    induction = induction_for(system, invariant, counting=counting)
    obligations = _obligations(system, invariant, induction)
    if not all(obligation.holds(seconds) for obligation in reversed(obligations)):
        return None
    return None if induction.is_empty(seconds) else obligations


def induction_for(system: System, invariant: Bool, *, counting: bool) -> Induction:
    """The induction for an invariant, which also shows that the state stays within its ranges."""
    if _reads_inputs(system, invariant):  # they are new at each step, so no step could keep it
        raise ValueError("an invariant may read only the state and the parameters")
    kept = and_(invariant, _in_range(system.state))
    exactly_one, counts = system.parameter_constraints()
    definitions = (
        iff(eq(constant, value), condition)
        for constant, conditions in system.derived.items()
        for value, condition in conditions.items()
    )
    return Induction(
        "invariant",
        given=and_(_in_range([*system.parameters, *system.inputs]), exactly_one, *definitions),
        start=(
            and_(counts if counting else True, system.initial.guard),
            after(system.initial, kept),
        ),
        step=(and_(kept, _in_some_case(system), system.step.guard), after(system.step, kept)),
    )


def after(transition: Transition, formula: Bool) -> z3.BoolRef:
    """That ``formula`` is true in the next state."""
    updates = ((variable.term, term(value)) for variable, value in transition.updates.items())
    return z3.substitute(term(formula), *updates)


def _obligations(system: System, invariant: Bool, induction: Induction) -> list[Obligation]:
    in_a_state = induction.given, invariant, _in_range(system.state), _in_some_case(system)
    return [*induction.obligations, Obligation("invariant.suffices", (*in_a_state, system.goal))]


def _reads_inputs(system: System, formula: Bool) -> bool:
    constants = ((variable.term, term(variable.values[0])) for variable in system.inputs)
    return not z3.substitute(term(formula), *constants).eq(term(formula))


def _in_some_case(system: System) -> Bool:
    return any_of(
        all_of(variable.is_among([value]) for variable, value in case.items())
        for case in system.input_cases
    )


def _in_range(variables: list[Variable]) -> Bool:
    return all_of(variable.is_among(variable.values) for variable in variables)
