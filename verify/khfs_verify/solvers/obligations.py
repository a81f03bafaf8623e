"""Proof obligations, and the two that make an induction.

Every proof in khfs that can be exported is a list of obligations. Z3 discharges them here, and
their SMT-LIB text lets another solver do so again.
"""

from dataclasses import dataclass
from functools import cached_property

import z3

from khfs_verify.solvers.smt import TIMEOUT_SECONDS, Solver
from khfs_verify.solvers.terms import Bool, Implication, not_, term


@dataclass(frozen=True)
class Obligation:
    """Formulas whose conjunction must be unsatisfiable."""

    name: str
    formulas: tuple[Bool, ...]

    def holds(self, seconds: float = TIMEOUT_SECONDS) -> bool:
        """Raises :class:`Undecided` if the solver gives up."""
        return not Solver(*self.formulas, seconds=seconds).is_possible()

    @cached_property
    def smtlib(self) -> str:
        return self.script("ALL")

    def script(self, logic: str) -> str:
        """An SMT-LIB script in that logic, to which the right answer is ``unsat``."""
        solver = z3.Solver()
        solver.add(*map(term, self.formulas))
        script = solver.to_smt2()
        body = script[script.index("(set-info :status unknown)") :].partition("\n")[2]
        return f"; {self.name}\n(set-logic {logic})\n(set-info :status unsat)\n{body}"


@dataclass(frozen=True)
class Induction:
    """The base case (``start``) and the inductive ``step`` of an invariant.

    Each is a hypothesis and what must follow from it. ``given`` is assumed in both.
    """

    name: str
    given: Bool
    start: Implication
    step: Implication

    @property
    def obligations(self) -> list[Obligation]:
        return [
            Obligation(f"{self.name}.{part}", (self.given, hypothesis, not_(conclusion)))
            for part, (hypothesis, conclusion) in (("start", self.start), ("step", self.step))
        ]

    def is_empty(self, seconds: float = TIMEOUT_SECONDS) -> bool:
        """The vacuity check: whether the hypothesis of the start or of the step cannot be met."""
        solver = Solver(self.given, seconds=seconds)
        return not all(solver.is_possible(hypothesis) for hypothesis, _ in (self.start, self.step))
