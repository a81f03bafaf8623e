"""Satisfiability by Z3. A timeout or ``unknown`` raises, and is never taken for an answer.

Z3 is called through its C interface, which is several times quicker than its Python classes. Code
that uses this module runs on the solver thread (``runtime/solver_thread.py``).
"""

from typing import overload

import z3

from khfs_verify.runtime.errors import OutOfTime, Undecided
from khfs_verify.runtime.solver_thread import interruptible
from khfs_verify.solvers.terms import Bool, Int, term

TIMEOUT_SECONDS = 60.0
_NO_TIMEOUT = 2**32 - 1  # in milliseconds, the most that Z3 takes
_REASONS_FOR_A_TIMEOUT = ("timeout", "canceled")

# Python's garbage collector frees terms on whichever thread it happens to run.
z3.Z3_enable_concurrent_dec_ref(z3.main_ctx().ref())


class Solver:
    """An incremental Z3 solver that takes plain truth values as well as terms.

    With a ``context`` of its own, once it has its formulas, another thread may ask whether they are
    possible, with no assumptions.
    """

    def __init__(
        self, *formulas: Bool, seconds: float = TIMEOUT_SECONDS, context: z3.Context | None = None
    ) -> None:
        self._context = context
        self.z3 = z3.SimpleSolver(context)
        self.z3.set("ctrl_c", False)  # or Z3 would replace the process's signal handler
        self.allow(seconds)
        self.add(*formulas)

    def expect_little_arithmetic(self) -> None:
        """For formulas whose numbers only name things. It makes those several times as quick."""
        self.z3.set("arith.solver", 2)
        self.z3.set("relevancy", 0)

    def allow(self, seconds: float) -> None:
        """Set the time limit of each later query."""
        self.z3.set("timeout", int(max(1, min(seconds * 1000, _NO_TIMEOUT))))

    def add(self, *formulas: Bool) -> None:
        for formula in formulas:
            kept_alive = term(formula).translate(self._context) if self._context else term(formula)
            z3.Z3_solver_assert(self.z3.ctx.ref(), self.z3.solver, kept_alive.ast)

    def is_possible(self, *assumptions: Bool) -> bool:
        """Whether the formulas and ``assumptions`` are satisfiable. Raises :class:`Undecided`."""
        terms = [term(assumption) for assumption in assumptions]
        array = (z3.Ast * len(terms))(*(each.ast for each in terms))
        context, solver = self.z3.ctx.ref(), self.z3.solver
        with interruptible(self.z3.interrupt):
            answer = z3.Z3_solver_check_assumptions(context, solver, len(terms), array)
        if answer == z3.Z3_L_UNDEF:
            reason = self.z3.reason_unknown()
            failure = OutOfTime if reason in _REASONS_FOR_A_TIMEOUT else Undecided
            raise failure(f"the solver gave up: {reason}")
        return bool(answer == z3.Z3_L_TRUE)

    def example(self, *assumptions: Bool) -> "Example | None":
        """A satisfying assignment, or None if there is none."""
        return Example(self.z3.model()) if self.is_possible(*assumptions) else None


class Example:
    """A satisfying assignment: what Z3 calls a model. Call it on a term to get its value."""

    def __init__(self, model: z3.ModelRef) -> None:
        self._model = model

    @overload
    def __call__(self, value: Bool) -> bool: ...
    @overload
    def __call__(self, value: Int) -> int: ...
    def __call__(self, value: Bool | Int) -> int:
        if isinstance(value, int):
            return value
        context = value.ctx.ref()
        found = (z3.Ast * 1)()
        z3.Z3_model_eval(context, self._model.model, value.ast, True, found)
        if isinstance(value, z3.BoolRef):
            return bool(z3.Z3_get_bool_value(context, found[0]) == z3.Z3_L_TRUE)
        return int(z3.Z3_get_numeral_string(context, found[0]))
