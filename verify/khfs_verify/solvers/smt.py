"""Asking Z3. A timeout or ``unknown`` is never taken for an answer."""

import signal
from typing import Any

import z3

from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.terms import Bool, term

TIMEOUT_SECONDS = 60.0
_NO_TIMEOUT = 2**32 - 1  # in milliseconds, the most that Z3 takes


class Solver:
    """A Z3 solver that takes plain truth values too, and raises when it cannot decide."""

    def __init__(self, *formulas: Bool, seconds: float = TIMEOUT_SECONDS) -> None:
        self.z3 = z3.SimpleSolver()
        if signal.getsignal(signal.SIGINT) is signal.SIG_DFL:  # then Ctrl-C ends the process
            self.z3.set("ctrl_c", False)
        self.allow(seconds)
        self.add(*formulas)

    def allow(self, seconds: float) -> None:
        """The time for each question from now on."""
        self.z3.set("timeout", int(max(1, min(seconds * 1000, _NO_TIMEOUT))))

    def add(self, *formulas: Bool) -> None:
        for formula in formulas:
            held = term(formula)
            z3.Z3_solver_assert(self.z3.ctx.ref(), self.z3.solver, held.ast)

    def is_possible(self, *assumptions: Bool) -> bool:
        """Whether all that was added can be true together with ``assumptions``."""
        terms = [term(assumption) for assumption in assumptions]
        array = (z3.Ast * len(terms))(*(each.ast for each in terms))
        answer = z3.Z3_solver_check_assumptions(
            self.z3.ctx.ref(), self.z3.solver, len(terms), array
        )
        if answer == z3.Z3_L_UNDEF:
            reason = self.z3.reason_unknown()
            if "interrupted" in reason:
                raise KeyboardInterrupt
            raise Undecided(f"the solver gave up: {reason}")
        return bool(answer == z3.Z3_L_TRUE)

    def example(self, *assumptions: Bool) -> "Example | None":
        return Example(self.z3.model()) if self.is_possible(*assumptions) else None


class Example:
    """One way to make a solver's formulas true."""

    def __init__(self, model: Any) -> None:
        self._model = model

    def __call__(self, value: Any) -> Any:
        """The Python value of a truth value or a number."""
        if isinstance(value, int):
            return value
        context, found = value.ctx.ref(), (z3.Ast * 1)()
        z3.Z3_model_eval(context, self._model.model, value.ast, True, found)
        if isinstance(value, z3.BoolRef):
            return z3.Z3_get_bool_value(context, found[0]) == z3.Z3_L_TRUE
        return int(z3.Z3_get_numeral_string(context, found[0]))
