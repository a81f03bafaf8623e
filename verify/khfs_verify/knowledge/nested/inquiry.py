"""Formulas at any moment of any world of one public history."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from khfs_verify.formulas import syntax
from khfs_verify.formulas.monitor import Monitor, needed_again
from khfs_verify.formulas.syntax import Dated, Epistemic, Formula, leaves
from khfs_verify.knowledge.diagrams import Diagrams, Set
from khfs_verify.knowledge.nested.evaluation import Evaluation
from khfs_verify.knowledge.nested.example_games import World, pick
from khfs_verify.knowledge.nested.history import PublicHistory
from khfs_verify.knowledge.nested.lasting import trend_of, values_at
from khfs_verify.knowledge.nested.worlds import Worlds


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

        return self.diagrams.of(value, leaf).valid()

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
