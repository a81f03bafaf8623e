"""The worlds in which a formula is true."""

from collections.abc import Iterator
from functools import cache

from oxidd.util import BooleanOperator

from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import Formula, PublicStatus
from khfs_verify.knowledge.nested.space import Set
from khfs_verify.knowledge.nested.worlds import Worlds


class Evaluation:
    def __init__(self, worlds: Worlds, status: PublicStatus) -> None:
        self.worlds, self._status, self._space = worlds, status, worlds.space
        self.alike = cache(worlds.alike)
        self._known: dict[tuple[Formula, Set], Set] = {}

    def truth(self, formula: Formula, care: Set) -> Set:
        """A set that is right about the worlds in ``care``, and may say anything of the others.

        So a seat's knowledge is only worked out for the worlds that the query can lead to.
        """
        space = self._space
        match formula:
            case syntax.At(card, seat):
                return space.at[card][space.seats if seat is None else seat]
            case syntax.Public():
                return space.everything if self._status.says(formula) else space.nothing
            case syntax.Not(part):
                return ~self.truth(part, care)
            case syntax.And(parts) | syntax.Or(parts):
                is_and, undecided = isinstance(formula, syntax.And), space.everything
                for part in parts:
                    space.check_time()
                    undecided &= self.truth(part, care) if is_and else ~self.truth(part, care)
                    if len(parts) > 2:  # a long chain of atoms can grow large outside the worlds
                        undecided &= care
                    if not undecided.satisfiable():
                        break
                return undecided if is_and else ~undecided
        if (formula, care) not in self._known:
            self._known[formula, care] = ~self._ignorance(formula, care)
        return self._known[formula, care]

    def _ignorance(self, formula: syntax.Epistemic, care: Set) -> Set:
        if isinstance(formula, syntax.Common):
            return [doubts for _, doubts in self.spread(formula.part, care)][-1]
        worlds, seat = self.worlds, formula.seat
        possible = self.alike(seat, care)
        if isinstance(formula, syntax.Knows):
            false = ~self.truth(formula.part, possible)
            return possible.apply_exists(BooleanOperator.AND, false, worlds.unobserved(seat))
        with_centre = possible.exists(worlds.unobserved(seat, keep_centre=True))
        rest = worlds.unobserved(seat)
        return self._space.any_of(
            (with_centre & hidden).exists(rest) & (with_centre & ~hidden).exists(rest)
            for hidden in worlds.centre
        )

    def spread(self, formula: Formula, care: Set) -> Iterator[tuple[int | None, Set]]:
        """The worlds where the formula fails, then ever more in which a seat doubts it, or doubts
        that another knows it, and so on; each with the seat that added them."""
        worlds = self.worlds
        doubts = worlds.all & ~self.truth(formula, worlds.all)
        yield None, doubts
        seat = unchanged = 0
        while unchanged < self._space.seats and (care & ~doubts).satisfiable():
            more = worlds.alike(seat, doubts)
            unchanged = unchanged + 1 if more == doubts else 1
            if more != doubts:
                doubts = more
                yield seat, doubts
            seat = (seat + 1) % self._space.seats
