"""The one shape of every induction."""

from dataclasses import dataclass

from khfs_verify.model.logic import Bool, not_
from khfs_verify.proofs.obligation import Obligation
from khfs_verify.solving import TIMEOUT_SECONDS, Solver
from khfs_verify.theorems.statement import Implication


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
