"""Knowledge, through twin games that run beside the real one.

That something is not known is shown by one twin in which it is otherwise; what is known must hold
in those twins that look the same. Where the twins run out, nothing is asked. So the signal for a
formula is true whenever the formula is, with some choice of twins, but not only then: if it can
never be true, neither can the formula. Without knowledge it is exact.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from khfs_verify.claims import past_ltl as signals
from khfs_verify.claims.encoding import PossibleWorld, SymbolicGame
from khfs_verify.claims.past_ltl import (
    ALWAYS,
    Circuitry,
    Meanings,
    Signal,
    every,
    most_questions,
    some,
    steady,
)
from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import Common, Epistemic, Formula, Solved, is_epistemic
from khfs_verify.mc.system import System
from khfs_verify.model.sight import OUTSIDE
from khfs_verify.solvers.terms import Bool, and_, any_of, count, eq, not_, same

Twins = tuple[PossibleWorld, ...]


class Link(NamedTuple):
    """At every step, one of the viewers has seen the same in both worlds. To a spectator's link
    belongs that ``other`` is a legal game."""

    viewers: tuple[int, ...]
    one: PossibleWorld
    other: PossibleWorld


class Tableau:
    """The system whose goal is ``formula``, over the games that keep ``house``.

    With ``probing``, each thing known in the real world is also an input. The system's probes pair
    it with what the game's probe, whatever its deal, must then bear out.
    """

    def __init__(
        self,
        game: SymbolicGame,
        house: Formula,
        formula: Formula,
        twins: int = 0,
        *,
        probing: bool = False,
    ) -> None:
        self.game, self.circuitry, self.house = game, Circuitry(game), house
        self.formula, self._probing = formula, probing
        self._probes: list[tuple[Bool, Bool]] = []
        self.links: dict[Link, Bool] = {}  # whether each has held so far
        self.twins = tuple(map(game.twin, range(twins)))
        self.most_questions = most_questions((house, formula))
        self._real = Meanings(self.circuitry, game.real, self.most_questions)
        self.meanings, self._may_be = cache(self._meanings_in), cache(self._signal)
        self._is_epistemic = cache(is_epistemic)
        for twin in self.twins:
            self.circuitry.add_world(twin)
        self.circuitry.conditions.append(self._real.of(house))

    def system(self, goal: Bool = None) -> System:
        """``goal`` may stand in place of the formula."""
        game = self.game
        if goal is None:
            goal = self._may_be(self.formula, True, game.real, self.twins).now
        system = self.circuitry.system(goal)
        if not self._probes:
            return system
        probe, derived = game.probe.dealing, {**system.derived, **game.probe.dealing.derived}
        return replace(system, derived=derived, probed=probe.variables, probes=self._probes)

    def _meanings_in(self, world: PossibleWorld) -> Meanings:
        if world is self.game.real:
            return self._real
        return Meanings(self.circuitry, world, self.most_questions, public=self._real)

    def _signal(self, formula: Formula, value: bool, world: PossibleWorld, spare: Twins) -> Signal:
        """True whenever the formula has that value. The ``spare`` twins are its own to choose."""
        if not self._is_epistemic(formula):
            signal = self.meanings(world).of(formula)
            return signal if value else ~signal
        if isinstance(formula, Epistemic):
            return (self._known if value else self._doubted)(formula, world, spare)
        parts = [
            self._may_be(part, needed, world, spare[first : first + twins_needed(part, needed)])
            for part, needed, first in _shares(formula, value)
        ]
        key = formula, value, world, spare
        match formula:
            case syntax.And() | syntax.Or():
                return (every if isinstance(formula, syntax.And) == value else some)(parts)
            case syntax.AtLeast(number):
                return signals.at_least(number if value else len(parts) - number + 1, parts)
            case syntax.Previously():
                before = self.circuitry.previously(key, parts[0] if value else ~parts[0])
                return before if value else ~before
            case syntax.Since(kept, began):
                # One twin serves one moment, so what must hold at many has none but for the last.
                always = self._may_be(kept if value else began, value, world, ())
                if value:
                    return self.circuitry.since(key, always, parts[0])
                return every((~self.circuitry.since(key, ~parts[0], ~always), parts[1]))
        return parts[0]

    def _doubted(self, formula: Epistemic, world: PossibleWorld, spare: Twins) -> Signal:
        if not spare:
            return ALWAYS
        twin, is_chain = spare[0], isinstance(formula, Common) and len(formula.seats) > 1
        linked = self.linked(formula.seats, world, twin, is_chain=is_chain)
        return every((linked, self._is_there(formula, False, world, twin, spare[1:])))

    def _known(self, formula: Epistemic, world: PossibleWorld, spare: Twins) -> Signal:
        def bears_out(other: PossibleWorld) -> Signal:
            is_common = isinstance(formula, Common)
            groups = [(seat,) for seat in formula.seats] if is_common else [formula.seats]
            linked = some(self.linked(seats, world, other) for seats in groups)
            if is_common and len(groups) == self.game.seats and self._twins_are_chained(other):
                linked = ALWAYS
            return some((~linked, self._is_there(formula, True, world, other, ())))

        others = [other for other in (self.game.real, *self.twins) if other is not world]
        parts = [self._is_there(formula, True, world, world, spare), *map(bears_out, others)]
        if self._probing and world is self.game.real:
            chosen = self.circuitry.free().term
            parts.append(self.circuitry.event(chosen.decl().name(), chosen, chosen))
            self._probes.append((parts[-1].now, bears_out(self.game.probe).now))
        return every(parts)

    def _twins_are_chained(self, twin: PossibleWorld) -> bool:
        """Whether each twin is a seat's doubt of the last moment, or may copy the real game."""
        return twin in (self.game.real, *self.twins) and not any(
            (isinstance(part, syntax.Previously | syntax.Since) and self._is_epistemic(part))
            or (isinstance(part, Epistemic) and not part.seats)
            for part in syntax.subformulas(self.formula)
        )

    def _is_there(
        self,
        known: Epistemic,
        value: bool,
        world: PossibleWorld,
        there: PossibleWorld,
        spare: Twins,
    ) -> Signal:
        if not isinstance(known, Solved):
            return self._may_be(known.part, value, there, spare)
        agrees = same(world.deal.solution, there.deal.solution)
        return steady(agrees if value else not_(agrees))

    def linked(
        self, seats: Sequence[int], one: PossibleWorld, other: PossibleWorld, is_chain: bool = False
    ) -> Signal:
        """``other`` is a game with the same public history that looks like ``one`` to all these
        seats. Along a chain of doubts, only what every one of them sees stays the same."""
        first, second = sorted((one, other), key=self._order)
        sights = [self.game.same_sight(seat, first, second) for seat in seats]
        if is_chain:
            seen = any_of(seen for _, seen in sights)
            looks = [self._so_far(Link(tuple(seats), first, second), True, seen)]
        else:
            pairs = zip(seats, sights, strict=True)
            looks = [self._so_far(Link((seat,), first, second), *sight) for seat, sight in pairs]
        return every((self.is_alive(other), *looks))

    def _order(self, world: PossibleWorld) -> int:
        return (self.game.real, *self.twins, world).index(world)

    def is_alive(self, world: PossibleWorld) -> Signal:
        if world is self.game.real:
            return ALWAYS
        dealt, seen = self.game.same_sight(OUTSIDE, self.game.real, world)
        if world not in self.twins:  # its cards are the real game's, shuffled at will
            centre = world.dealing.derived.values()
            dealt = and_(dealt, *(eq(count(cards.values()), 1) for cards in centre))
        kept = self.meanings(world).of(self.house)
        follows = and_(world.step.legal, seen, kept.after)
        return self._so_far(
            Link((OUTSIDE,), self.game.real, world), and_(dealt, kept.at_start), follows
        )

    def _so_far(self, link: Link, at_start: Bool, after: Bool) -> Signal:
        signal = self.circuitry.so_far(link, Signal(at_start, after, True))
        self.links[link] = signal.now
        return signal


def twins_needed(formula: Formula, value: bool = True) -> int:
    needs: dict[tuple[Formula, bool], int] = {}
    for part in syntax.subformulas(formula):
        for each in (True, False):
            if isinstance(part, Epistemic):
                inner = 0 if isinstance(part, Solved) else needs[part.part, each]
                needs[part, each] = inner + (not each)
            else:
                needed = [needs[pair] for pair in _parts_to_choose_for(part, each)]
                needs[part, each] = (
                    max(needed, default=0) if _is_choice(part, each) else sum(needed)
                )
    return needs[formula, value]


def _shares(formula: Formula, value: bool) -> Iterator[tuple[Formula, bool, int]]:
    """Each part with the value it must have and its first twin. Alternatives share their twins."""
    parts = _parts_to_choose_for(formula, value)
    sizes = (0 if _is_choice(formula, value) else twins_needed(*part) for part in parts)
    for (part, needed), first in zip(parts, accumulate(sizes, initial=0), strict=False):
        yield part, needed, first


def _parts_to_choose_for(formula: Formula, value: bool) -> list[tuple[Formula, bool]]:
    if isinstance(formula, syntax.Since) and value:
        return [(formula.began, True)]
    return [(part, value != isinstance(formula, syntax.Not)) for part in syntax.parts_of(formula)]


def _is_choice(formula: Formula, value: bool) -> bool:
    return isinstance(formula, syntax.Or if value else syntax.And)
