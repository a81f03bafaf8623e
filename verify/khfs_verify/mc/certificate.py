"""Certificates that a system never reaches its goal, as obligations for an SMT solver.

The usual one is an inductive invariant. It holds initially (``start``), every step keeps it
(``step``), and it excludes the goal (``suffices``). The obligations are made of the system's own
terms. A solver that accepts them needs to trust neither the circuits, nor the BDDs, nor whatever
search came up with the invariant.

Solvers are slow at counting, and few proofs need it. So each obligation comes first without the
constraints that count the parameters, which only makes it stronger. Its alternative has them, and
linear lemmas that let a solver add up where it would enumerate. The lemmas are obligations too.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Literal, TypeAlias, TypeVar

import z3

from khfs_verify.mc.system import System, Transition, Updates, Variable
from khfs_verify.solvers.obligations import Alternatives, Induction, Obligation
from khfs_verify.solvers.terms import Bool, all_of, and_, eq, iff, le, not_, or_, term

_Term = TypeVar("_Term", bound=z3.ExprRef)

# Where to count from the first. A sum in an obligation is slow without the lemmas.
Counting: TypeAlias = Literal["never", "if need be", "at the goal", "always"]


def certificate(
    system: System, invariant: Bool, *, counting: Counting = "if need be", lemmas: Bool = True
) -> list[Alternatives]:
    """The three obligations. The linear ``lemmas`` must follow from the invariant."""
    induction = induction_for(system, invariant)
    start, step = induction.obligations
    in_a_state = induction.given, invariant, in_range(system.state), system.is_in_some_case
    suffices = Obligation("invariant.suffices", (*in_a_state, system.goal))

    def alternatives(obligation: Obligation, its_lemmas: Bool, how: Counting) -> Alternatives:
        if how == "never":
            return (obligation,)
        counted = with_counts(system, obligation)
        if lemmas is not True:
            *hypotheses, _ = obligation.formulas
            implied = Obligation(f"{obligation.name}.lemmas", (*hypotheses, not_(its_lemmas)))
            counted = counted.assuming(its_lemmas, by=implied)
        return (counted,) if how == "always" else (obligation, counted)

    return [
        alternatives(suffices, lemmas, "always" if counting == "at the goal" else counting),
        alternatives(start, after(system.initial, lemmas), counting),
        alternatives(step, after(system.step, lemmas), counting),
    ]


def with_counts(system: System, obligation: Obligation) -> Obligation:
    """The obligation, which may now assume all that is true of the parameters."""
    _, counts, sums = system.parameter_constraints()
    given = of_parameters(system)
    implied = Obligation(f"sums-of-{len(system.parameters)}-parameters", (given, not_(sums)))
    return replace(obligation, counts=True).assuming(and_(given, counts)).assuming(sums, by=implied)


def of_parameters(system: System) -> Bool:
    """All that is true of the parameters, but for the constraints that count."""
    definitions = (
        iff(eq(constant, value), condition)
        for constant, conditions in system.derived.items()
        for value, condition in conditions.items()
    )
    exactly_one = system.parameter_constraints().exactly_one
    return and_(in_range(system.parameters), exactly_one, *definitions)


def induction_for(system: System, invariant: Bool) -> Induction:
    """The induction for an invariant, which also shows that the state stays within its ranges."""
    if _reads_inputs(system, invariant):  # they are new at each step, so no step could keep it
        raise ValueError("an invariant may read only the state and the parameters")
    if _indexes_the_state(system, invariant):  # ``after`` would leave such a term as it is
        raise ValueError("an invariant may apply a function of the state only to numerals")
    kept = and_(invariant, in_range(system.state))
    return Induction(
        "invariant",
        given=and_(of_parameters(system), in_range(system.inputs)),
        start=(system.initial.guard, after(system.initial, kept)),
        step=(and_(kept, system.is_in_some_case, system.step.guard), after(system.step, kept)),
    )


def after(transition: Transition, formula: Bool) -> z3.BoolRef:
    """That ``formula`` is true in the next state."""
    updates = ((variable.term, term(value)) for variable, value in transition.updates.items())
    return z3.substitute(term(formula), *updates)


def no_step(system: System, will_do: Bool, among: Sequence[Updates] | None = None) -> Bool:
    """That no inputs meet both the guard and ``will_do``: a quantified formula about the state.

    Or the weaker formula, with no quantifier, that none ``among`` these do. Each gives the inputs
    as terms over the state and the parameters.
    """
    free = [variable for variable in system.inputs if variable not in system.tied_inputs]
    body = term(
        and_(*map(_within_bounds, free), system.is_in_some_case, system.step.guard, will_do)
    )
    for variable, value in reversed(system.tied_inputs.items()):
        body = z3.substitute(body, (variable.term, term(value)))
    if among is None:
        return z3.ForAll([variable.term for variable in free], not_(body))
    instances = ([(v.term, term(each[v])) for v in free] for each in among)
    return all_of(not_(z3.substitute(body, *instance)) for instance in instances)


class Runs:
    """The system unrolled in its own terms, for obligations about the runs of one length.

    Time n has the state after n steps, and the inputs of the next.
    """

    def __init__(self, system: System) -> None:
        self.system = system
        self._symbols = list({v.term.decl(): None for v in (*system.state, *system.inputs)})
        self._step_to = cache(self._transition_to)

    def at(self, value: _Term, time: int) -> _Term:
        """The term with a copy of each symbol of the state and of the inputs, for that time."""
        copies = []
        for symbol in self._symbols:
            sorts = list(map(symbol.domain, range(symbol.arity())))
            copy = z3.Function(f"{symbol.name()}_at_{time + 1}", *sorts, symbol.range())
            copies.append((symbol, copy(*(z3.Var(*each) for each in enumerate(sorts)))))
        return z3.substitute_funs(value, *copies)

    def ending_in(self, states: Bool, steps: int) -> Bool:
        """That a run takes just so many steps into these states. The parameters are left free."""
        return and_(*map(self._step_to, range(steps + 1)), self.at(term(states), steps))

    def _transition_to(self, time: int) -> Bool:
        system = self.system
        transition = system.step if time else system.initial
        guard = and_(transition.guard, system.is_in_some_case if time else True)
        before = self.at(z3.And(guard, *map(_within_bounds, system.inputs)), time - 1)
        # One substitution serves all the variables, which stay apart as the arguments of a call.
        values = [term(value) for value in transition.updates.values()]
        bundle: Any = z3.Function("bundle", *(value.sort() for value in values), z3.BoolSort())
        updates = self.at(bundle(*values), time - 1).children()
        variables = self.at(bundle(*(v.term for v in transition.updates)), time).children()
        return and_(before, *map(eq, variables, updates))


def _reads_inputs(system: System, formula: Bool) -> bool:
    constants = ((variable.term, term(variable.values[0])) for variable in system.inputs)
    return not z3.substitute(term(formula), *constants).eq(term(formula))


def _indexes_the_state(system: System, formula: Bool) -> bool:
    constants = [(v.term, term(v.values[0])) for v in system.state]
    rest = z3.substitute(term(formula), *constants)
    functions = {variable.decl(): value for variable, value in constants if variable.children()}
    return bool(functions) and not z3.substitute_funs(rest, *functions.items()).eq(rest)


def in_range(variables: list[Variable]) -> Bool:
    return all_of(variable.is_among(variable.values) for variable in variables)


def _within_bounds(variable: Variable) -> Bool:
    """Its range, in a form that does not make a solver try each of the values in turn."""
    first, *others = variable.values
    if len(others) < 2 or len(others) != max(others) - min(others) + 1:
        return variable.is_among(variable.values)
    number = variable.number
    return or_(eq(number, first), and_(le(min(others), number), le(number, max(others))))
