"""The exact value of a formula in a game of the engine, as ``query`` has it.

This is the other way to a formula's meaning. It works on the engine's games and on BDDs of their
worlds, and shares nothing with the translation into the model but the parsed formula.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from khfs_ref import Record
from khfs_verify.claims.problem import Budget
from khfs_verify.epistemic.history import World
from khfs_verify.epistemic.monotonicity import lasting_part, monotonicity_of
from khfs_verify.epistemic.query import public_and_real
from khfs_verify.epistemic.semantics import Evaluator
from khfs_verify.epistemic.witnesses import falsifying_world
from khfs_verify.formulas.syntax import TRUE, Formula, junction, negation
from khfs_verify.runtime.errors import CheckFailed, Undecided
from khfs_verify.solvers.bdd import BddManager

T = TypeVar("T")


class Judge:
    """Each method takes a full record and a time limit, and raises :class:`Undecided` past it."""

    def __init__(self, formula: Formula, budget: Budget) -> None:
        self._formula = formula
        self._budget = budget
        self._lasting = lasting_part(formula)
        # If all the rest stays false once it is, then only the first chance can be taken.
        is_conjunction, parts = junction(formula)
        changes = map(monotonicity_of, parts if is_conjunction and parts else [formula])
        self.has_one_chance = all(each.stays_true or each.stays_false for each in changes)
        self._diagrams: BddManager | None = None

    def if_true(self, game: Record, seconds: float) -> Record | None:
        """The game, if the formula is true at its end."""

        def judged(evaluator: Evaluator, real: World) -> Record | None:
            return game if evaluator.holds(self._formula, evaluator.history.last, real) else None

        return self._run(judged, game, seconds)

    def like(self, game: Record, seconds: float) -> Record | None:
        """A game with the same public history at whose end the formula is true, if there is one."""

        def judged(evaluator: Evaluator, _: World) -> Record | None:
            world = falsifying_world(evaluator, negation(self._formula))
            if world is not None:
                return world.record(evaluator.history)
            # The game itself is a world, so the formula cannot be neither true nor false in all.
            if falsifying_world(evaluator, self._formula) is None:
                raise CheckFailed("the evaluator finds no world at all for a legal game")
            return None

        return self._run(judged, game, seconds)

    def first_chance(self, game: Record, seconds: float) -> int:
        """A moment before which the formula is false, by bisection. It may be past the last."""
        lasting = self._lasting

        def judged(evaluator: Evaluator, real: World) -> int:
            moments = range(evaluator.history.last + 1)
            has_begun = partial(evaluator.holds, lasting, world=real)
            if not has_begun(moments[-1]):
                return len(moments)
            return bisect_left(moments, True, key=has_begun)

        return 0 if lasting is TRUE else self._run(judged, game, seconds)

    def _run(self, work: Callable[[Evaluator, World], T], game: Record, seconds: float) -> T:
        history, real = public_and_real(game)
        diagrams = self._diagrams = self._diagrams or self._budget.diagrams(tables=2)
        diagrams.allow(seconds)
        try:
            return diagrams.run(lambda: work(Evaluator(history, diagrams), real))
        except Undecided:
            self._diagrams = None  # it is full, or its last operation is still running
            raise
