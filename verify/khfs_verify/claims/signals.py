"""Truth values along a game, and the transition system that follows them."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import z3

from khfs_verify.claims.checker.system import ON_TOP, System, Transition, Values, Variable
from khfs_verify.claims.symbolic import PossibleWorld, SymbolicGame
from khfs_verify.model.logic import Bool, all_of, and_, eq, iff, not_, or_
from khfs_verify.model.play import ASK, NOTHING


class Signal(NamedTuple):
    """A truth value at the start of a game, after a step, and as the state tells it now. It is
    about these ``cards``."""

    at_start: Bool
    after: Bool
    now: Bool
    cards: frozenset[int] = frozenset()

    def __invert__(self) -> "Signal":
        return Signal(not_(self.at_start), not_(self.after), not_(self.now), self.cards)


def steady(value: Bool, cards: frozenset[int] = frozenset()) -> Signal:
    return Signal(value, value, value, cards)


ALWAYS, NEVER = steady(True), steady(False)


def every(signals: Iterable[Signal]) -> Signal:
    at_start, after, now, cards = zip(ALWAYS, *signals, strict=True)
    return Signal(all_of(at_start), all_of(after), all_of(now), frozenset().union(*cards))


def some(signals: Iterable[Signal]) -> Signal:
    return ~every(~signal for signal in signals)


def at_least(number: int, signals: Sequence[Signal]) -> Signal:
    reached = [ALWAYS, *[NEVER] * number]
    for signal in signals:
        pairs = pairwise(reached)
        reached[1:] = [some((already, every((signal, nearly)))) for nearly, already in pairs]
    return reached[number]


class Circuitry:
    """Gathers the bits of memory, the inputs and the conditions of one system."""

    def __init__(self, game: SymbolicGame) -> None:
        self.game, self.worlds = game, [game.real]
        self.inputs = list(game.choice.variables)
        self.conditions = [Signal(True, game.is_move, True)]
        self.opening = game.control.values_in(game.real.start)
        self.move = game.control.values_in(game.real.step.after)
        self._memory: dict[Hashable, Variable] = {}
        self._names: dict[Hashable, Signal] = {}

    def add_world(self, world: PossibleWorld) -> None:
        if world not in self.worlds:
            self.worlds.append(world)
            self.inputs += world.secrets.hidden if world.secrets else ()

    def memory(self, key: Hashable, cards: frozenset[int] = frozenset()) -> Variable:
        """A bit of state. It stands with the last of its cards, if those are few."""
        if key not in self._memory:
            is_local = 0 < len(cards) <= len(self.game.table.kinds)
            name = z3.Bool(f"memory_{len(self._memory)}")
            self._memory[key] = Variable(name, rank=max(cards) if is_local else ON_TOP)
        return self._memory[key]

    def previously(self, key: Hashable, signal: Signal) -> Signal:
        return self.event(key, False, signal.now, signal.cards)

    def event(
        self, key: Hashable, at_start: Bool, after: Bool, cards: frozenset[int] = frozenset()
    ) -> Signal:
        """A signal that the state tells only because a bit remembers it: the bit of the signal
        that first came with this key."""
        bit = self.memory(key, cards)
        self.opening.setdefault(bit, at_start)
        self.move.setdefault(bit, after)
        return Signal(at_start, after, bit.term, cards)

    def since(self, key: Hashable, kept: Signal, began: Signal) -> Signal:
        cards = kept.cards | began.cards
        before = self.memory(key, cards).term
        return self.event(key, began.at_start, or_(began.after, and_(kept.after, before)), cards)

    def so_far(self, key: Hashable, signal: Signal) -> Signal:
        return ~self.since(key, ALWAYS, ~signal)

    def free(self) -> Variable:
        self.inputs.append(Variable(z3.Bool(f"input_{len(self.inputs)}")))
        return self.inputs[-1]

    def named(self, key: Hashable, signal: Signal) -> Signal:
        """The signal as an input. A BDD then asks once what would otherwise hang on every card."""
        if key not in self._names:
            name = self.free().term
            self.conditions.append(Signal(True, iff(name, signal.after), True))
            self._names[key] = signal._replace(after=name)
        return self._names[key]

    def system(self, goal: Bool) -> System:
        game, allowed, worlds = self.game, every(self.conditions), list(self.worlds)
        return System(
            fixed=[variable for world in worlds for variable in world.dealing.variables],
            inputs=list(self.inputs),
            opening=Transition(allowed.at_start, dict(self.opening)),
            move=Transition(allowed.after, dict(self.move)),
            goal=goal,
            kinds=[self._settled_by(kind) for kind in game.choice.kind.values],
            quotas=[quota for world in worlds for quota in world.dealing.quotas],
            setting=lambda: self._are_dealt(worlds),
            derived={k: v for world in worlds for k, v in world.dealing.derived.items()},
        )

    def _settled_by(self, kind: int) -> Values:
        choice = self.game.choice
        secrets = (world.secrets for world in self.worlds if world.secrets)
        idle = [v for own in secrets for v in own.hidden if kind == ASK or v in own.unused_by(kind)]
        return {choice.kind: kind, **dict.fromkeys([*choice.unused_by(kind), *idle], NOTHING)}

    def _are_dealt(self, worlds: list[PossibleWorld]) -> tuple[Bool, Bool]:
        model, real = self.game.model, self.game.real
        misplaced = (model.placement_breaks(world.deal, model.table.cards) for world in worlds)
        miscounted = (model.size_breaks(world.deal) for world in worlds)
        same_sizes = all_of(
            eq(model.hand_size(twin.deal, seat), model.hand_size(real.deal, seat))
            for twin in worlds[1:]
            for seat in range(self.game.seats)
        )
        return _none_of(misplaced), and_(_none_of(miscounted), same_sizes)


def _none_of(breaks: Iterable[dict[str, Bool]]) -> Bool:
    return all_of(not_(is_broken) for each in breaks for is_broken in each.values())
