"""A proof obligation: formulas that must be impossible together.

The one shape of every induction.
"""

from dataclasses import dataclass
from functools import cached_property

import z3

from khfs_verify.solvers.smt import TIMEOUT_SECONDS, Solver
from khfs_verify.solvers.terms import Bool, Implication, not_, term


@dataclass(frozen=True)
class Obligation:
    name: str
    formulas: tuple[Bool, ...]

    def holds(self, seconds: float = TIMEOUT_SECONDS) -> bool:
        """Raises :class:`Undecided` if the solver gives up."""
        return not Solver(*self.formulas, seconds=seconds).is_possible()

    @cached_property
    def smtlib(self) -> str:
        solver = z3.Solver()
        solver.add(*map(term, self.formulas))
        script: str = solver.to_smt2()
        body = script[script.index("(set-info :status unknown)") :].partition("\n")[2]
        return f"; {self.name}\n(set-logic ALL)\n(set-info :status unsat)\n{body}"


@dataclass(frozen=True)
class Induction:
    """An invariant holds at the ``start``, and every ``step`` keeps it. Both go to the solver.

    Each is a hypothesis and what must follow from it. ``given`` holds throughout.
    """

    name: str
    given: Bool
    start: Implication
    step: Implication

    @property
    def obligations(self) -> list[Obligation]:
        return [
            Obligation(f"{self.name}.{part}", (self.given, hypothesis, not_(claim)))
            for part, (hypothesis, claim) in (("start", self.start), ("step", self.step))
        ]

    def is_empty(self, seconds: float = TIMEOUT_SECONDS) -> bool:
        """Whether there is no start or no step, so that the obligations hold for nothing."""
        solver = Solver(self.given, seconds=seconds)
        return not all(solver.is_possible(hypothesis) for hypothesis, _ in (self.start, self.step))
