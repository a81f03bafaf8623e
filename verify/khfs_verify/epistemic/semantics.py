"""The worlds in which a value of the monitor is true.

Formulas at any moment of any world of one public history.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import cycle
from typing import NamedTuple

from oxidd.util import BooleanOperator

from khfs_verify.epistemic.history import PublicHistory
from khfs_verify.epistemic.monotonicity import trend_of, values_at
from khfs_verify.epistemic.structure import Choices, Worlds
from khfs_verify.epistemic.witnesses import World, pick
from khfs_verify.formulas import syntax
from khfs_verify.formulas.monitor import Monitor, needed_again
from khfs_verify.formulas.syntax import Dated, Epistemic, Formula, leaves
from khfs_verify.formulas.to_bdd import to_bdd
from khfs_verify.solvers.bdd import Diagrams, Set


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

        return to_bdd(self._diagrams, value, leaf, care)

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


class DoubtedWorld(NamedTuple):
    """These seats together cannot tell this world from the one before it in a chain."""

    seats: tuple[int, ...]
    world: World


class Inquiry:
    """The monitor deals with time, and leaves knowledge to the sets of worlds."""

    def __init__(self, history: PublicHistory, diagrams: Diagrams) -> None:
        self.history, self.diagrams = history, diagrams
        self._monitors: dict[Formula, list[Monitor]] = {}
        self._known: dict[tuple[Dated, World], bool] = {}
        self._recent: deque[tuple[int, Evaluation]] = deque(maxlen=2)

    def value(self, formula: Formula, moment: int) -> Formula:
        """What is left of the formula at that moment, once all that is public is filled in."""
        moments, formula = self.history.moments, trend_of(formula).simpler
        if not needed_again((formula,)):
            return Monitor((formula,), moments[moment]).values[0]
        monitors = self._monitors.setdefault(formula, [Monitor((formula,), moments[0])])
        while len(monitors) <= moment:
            self.diagrams.checkpoint()
            monitors.append(monitors[-1].at(moments[len(monitors)]))
        return monitors[moment].values[0]

    def holds(self, formula: Formula, moment: int, world: World) -> bool:
        value, together = self.value(formula, moment), defaultdict(list)
        for part in leaves(value):
            if isinstance(part, Dated):
                together[part.moment].append(part)

        def leaf(part: Formula) -> Set:
            if not isinstance(part, Dated):
                return self.diagrams.constant(world.says(part))
            if (part, world) not in self._known:
                evaluation = self._evaluation(together[part.moment], part.moment)
                here = world.as_set(evaluation.worlds, evaluation.worlds.needs[part])
                self._known[part, world] = evaluation.holds(part, here)
            return self.diagrams.constant(self._known[part, world])

        return to_bdd(self.diagrams, value, leaf).valid()

    def values(self, formula: Formula, world: World) -> Iterator[bool]:
        """At every moment in turn."""
        return values_at(formula, range(self.history.last + 1), partial(self.holds, world=world))

    def _evaluation(self, values: Sequence[Formula], moment: int) -> Evaluation:
        for its_moment, evaluation in self._recent:
            if its_moment == moment and evaluation.worlds.needs.keys() >= set(values):
                return evaluation
        evaluation = Evaluation(Worlds(self.history, self.diagrams, values, moment))
        self._recent.append((moment, evaluation))
        return evaluation

    def failing_world(self, formula: Formula) -> World | None:
        """A world at whose end the formula is false."""
        last = self.history.last
        if (value := self.value(formula, last)) is syntax.TRUE:
            return None
        evaluation = self._evaluation((value,), last)
        worlds = evaluation.worlds
        choices = worlds.needs[value] | worlds.ruled(last)
        failing = evaluation.failing(value, last, choices)
        return pick(worlds, failing, last, choices) if failing.satisfiable() else None

    def doubts(self, missing: Epistemic, moment: int, world: World) -> list[DoubtedWorld]:
        """A shortest chain from a world in which the knowledge is missing to one in which its
        object is otherwise. It is empty if that object is false where it starts."""
        if not isinstance(knowledge := self.value(missing, moment), Dated):
            return []
        evaluation, what = self._evaluation((knowledge,), moment), knowledge.part
        worlds, choices = evaluation.worlds, evaluation.worlds.needs[knowledge]
        here = world.as_set(worlds, choices)
        if not isinstance(what, syntax.Solved) and not evaluation.holds(what.part, here):
            return []
        if isinstance(what, syntax.Common):
            return self._chain(evaluation, knowledge, what.part, world)
        possible = evaluation.alike(what.seats, knowledge, here)
        if isinstance(what, syntax.Knows):
            true = evaluation.truth(what.part, possible)
        else:
            true = self.diagrams.cube(worlds.at[card][worlds.centre] for card in world.solution)
        return [DoubtedWorld(what.seats, pick(worlds, possible & ~true, moment, choices, world))]

    def _chain(
        self, evaluation: Evaluation, common: Dated, part: Formula, at: World
    ) -> list[DoubtedWorld]:
        worlds, seats, chain = evaluation.worlds, common.part.seats, []
        choices = worlds.needs[common]
        within = [evaluation.failing(part, common.moment, choices)]  # so many steps of failure

        def step(world: World) -> DoubtedWorld | None:
            for seat in seats:
                next_ones = within[-1] & evaluation.alike(
                    (seat,), common, world.as_set(worlds, choices)
                )
                if next_ones.satisfiable():
                    return DoubtedWorld(
                        (seat,), pick(worlds, next_ones, common.moment, choices, world)
                    )
            return None

        while within:
            if doubt := step(at):
                chain.append(doubt)
                at = doubt.world
                within.pop()
            else:
                wider = (evaluation.widened(seat, common, within[-1]) for seat in seats)
                within.append(self.diagrams.any_of(wider))
                assert within[-1] != within[-2], "the knowledge is common after all"
        return chain
