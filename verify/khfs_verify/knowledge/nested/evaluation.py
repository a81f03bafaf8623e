"""The worlds in which a value of the monitor is true."""

from functools import cache
from itertools import cycle

from oxidd.util import BooleanOperator

from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import Dated, Formula
from khfs_verify.knowledge.diagrams import Set
from khfs_verify.knowledge.nested.worlds import Choices, Worlds


class Evaluation:
    def __init__(self, worlds: Worlds) -> None:
        self.worlds, self._diagrams = worlds, worlds.diagrams
        self._alike, self._ignorance = cache(self._find_alike), cache(self._find_ignorance)
        self.failing = cache(self._find_failing)
        self._first_care: dict[Dated, Set] = {}
        self._everywhere: set[tuple[int, Set]] = set()  # all the worlds of a moment

    def truth(self, value: Formula, care: Set) -> Set:
        """A set that is right about the worlds in ``care``, and may say anything of the others.

        So a seat's knowledge is only worked out for the worlds that the query can lead to.
        """

        def leaf(part: Formula) -> Set:
            if not isinstance(part, Dated):
                return self.worlds.atom(part)
            if not self.worlds.is_narrow(care) and self._first_care.setdefault(part, care) != care:
                # It is asked for from many sides, as under E, so work it out once for all.
                return ~self._ignorance(part, self._all(part.moment, self.worlds.needs[part]))
            return ~self._ignorance(part, care)

        return self._diagrams.of(value, leaf, care)

    def holds(self, value: Formula, world: Set) -> bool:
        return (world & self.truth(value, world)).satisfiable()

    def alike(self, seats: tuple[int, ...], knowledge: Dated, some: Set) -> Set:
        """The worlds that the seats together cannot tell from one of these, for that knowledge."""
        return self._alike(seats, knowledge.moment, self.worlds.needs[knowledge], some)

    def _find_alike(self, seats: tuple[int, ...], moment: int, choices: Choices, some: Set) -> Set:
        if (moment, some) in self._everywhere:
            return self._all(moment, choices)
        views = some.exists(self.worlds.unobserved(seats, moment, choices))
        return self.worlds.among(views, moment, choices)

    def _all(self, moment: int, choices: Choices) -> Set:
        self._everywhere.add((moment, worlds := self.worlds.all(moment, choices)))
        return worlds

    def _find_ignorance(self, knowledge: Dated, care: Set) -> Set:
        worlds, what = self.worlds, knowledge.part
        if isinstance(what, syntax.Common):
            is_quick = worlds.is_narrow(care) and not syntax.is_epistemic(what.part)
            if is_quick and self._someone_doubts(knowledge, what.part, care):
                return care
            return self._spread(knowledge, what.part, care)
        viewpoint = what.seats, knowledge.moment, worlds.needs[knowledge]
        possible, unobserved = self._alike(*viewpoint, care), worlds.unobserved(*viewpoint)
        if isinstance(what, syntax.Knows):
            false = ~self.truth(what.part, possible)
            return possible.apply_exists(BooleanOperator.AND, false, unobserved)
        with_centre = possible.exists(worlds.unobserved(*viewpoint, keep_centre=True))
        return self._diagrams.any_of(
            with_centre.apply_exists(BooleanOperator.AND, hidden, unobserved)
            & with_centre.apply_exists(BooleanOperator.AND, ~hidden, unobserved)
            for hidden in (card[worlds.centre] for card in worlds.at)
        )

    def _find_failing(self, value: Formula, moment: int, choices: Choices) -> Set:
        """All the worlds of that moment in which the value is false."""
        worlds = self._all(moment, choices)
        return worlds & ~self.truth(value, worlds)

    def widened(self, seat: int, common: Dated, some: Set) -> Set:
        """These worlds, and those in which the seat cannot rule one of them out."""
        self._diagrams.checkpoint()
        moment, choices = common.moment, self.worlds.needs[common]
        views = some.exists(self.worlds.unobserved((seat,), moment, choices))
        return views & self.worlds.all(moment, choices)

    def _someone_doubts(self, common: Dated, part: Formula, care: Set) -> bool:
        """Whether one seat doubts it throughout. This is usual, and needs few of the worlds."""
        for seat in common.part.seats:
            possible = self.alike((seat,), common, care)
            failing = possible & ~self.truth(part, possible)
            unobserved = self.worlds.unobserved((seat,), common.moment, self.worlds.needs[common])
            if care.imp(failing.exists(unobserved)).valid():
                return True
        return False

    def _spread(self, common: Dated, part: Formula, care: Set) -> Set:
        """The worlds where the part fails, those in which a seat doubts it, or doubts that another
        knows it, and so on."""
        doubts = self.failing(part, common.moment, self.worlds.needs[common])
        seats, unchanged = cycle(common.part.seats), 0
        while unchanged < len(common.part.seats) and (care & ~doubts).satisfiable():
            more = self.widened(next(seats), common, doubts)
            doubts, unchanged = more, unchanged + 1 if more == doubts else 1
        return doubts
