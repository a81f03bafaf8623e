"""A proof obligation: formulas that must be impossible together."""

from dataclasses import dataclass
from functools import cached_property

import z3

from khfs_verify.model.logic import Bool, term
from khfs_verify.solving import TIMEOUT_SECONDS, Solver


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
